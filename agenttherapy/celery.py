"""Background work with a broker: `celery -A agenttherapy.celery worker`, and one `beat` beside it."""

import os
import ssl
import sys
from typing import Any

import django
from celery import Celery, signals
from django.conf import settings
from django.core.management import CommandError

from agenttherapy.config.environment import PREFIX

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "agenttherapy.settings")

app = Celery("agenttherapy", include=["agenttherapy.server.celery_tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.update(
    task_ignore_result=True,
    worker_hijack_root_logger=False,
    broker_connection_max_retries=None,
    broker_transport_options={"socket_timeout": 10, "socket_connect_timeout": 5, "socket_keepalive": True},
    # Left alone, Celery would check no certificate.
    broker_use_ssl=str(settings.REDIS_URL).startswith("rediss:") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
    # The schedule is fixed, so beat needs no file.
    beat_scheduler="celery.beat:Scheduler",
)


@signals.worker_init.connect
@signals.beat_init.connect
def require_broker(**_: Any) -> None:
    if not settings.REDIS_URL:
        sys.exit(f"Set {PREFIX}REDIS_URL. Without it Celery is not needed: the server does the background work.")


@signals.worker_init.connect
def prepare_database(**_: Any) -> None:
    django.setup()
    from agenttherapy.server.startup import prepared_database

    # Celery logs any other exception from a signal, and carries on.
    try:
        with prepared_database():
            pass
    except CommandError as error:
        sys.exit(str(error))


@app.on_after_finalize.connect
def schedule_jobs(sender: Celery, **_: Any) -> None:
    from counselling.services.background import JOBS, POLL_SECONDS

    # The work waits in the database, so a message that is lost or expires loses nothing.
    for job in JOBS:
        signature = sender.signature("agenttherapy.run_due", args=(job,))
        sender.add_periodic_task(POLL_SECONDS, signature, name=job, expires=5 * POLL_SECONDS)

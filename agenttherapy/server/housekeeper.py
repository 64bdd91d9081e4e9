"""One thread in the server does every background job that no Celery worker is doing."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.cache import cache
from django.db import connection

from counselling.services.background import JOBS, POLL_SECONDS

CELERY_PATIENCE_SECONDS = 5 * POLL_SECONDS

logger = logging.getLogger(__name__)


@contextmanager
def keeping_house() -> Iterator[None]:
    stop = threading.Event()
    thread = threading.Thread(target=_work, args=(stop,), name="housekeeper", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(timeout=5)


def leave_to_celery(job: str) -> None:
    """For a while. It is said through Redis, so it also lapses when Celery's broker is away."""
    cache.set(f"celery-runs-{job}", 1, CELERY_PATIENCE_SECONDS)


def _work(stop: threading.Event) -> None:
    while not stop.is_set():
        for name, run_due in JOBS.items():
            try:
                if not cache.get(f"celery-runs-{name}"):
                    run_due()
            except Exception:
                logger.exception("background job failed", extra={"fields": {"job": name}})
        connection.close()
        stop.wait(POLL_SECONDS)

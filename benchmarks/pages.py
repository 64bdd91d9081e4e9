"""Every page's queries and time, with the demo's data and again with 100,000 sessions, all from the last 30 days."""

import io
import logging
import os
import random
import statistics
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from copy import copy
from datetime import timedelta
from functools import partial
from typing import Any

import django
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

SESSIONS = 100_000
KEYS = 1000
BATCH = 2000
LIMIT_SECONDS = 0.5

Pages = Mapping[str, Callable[[], Any]]


def grow() -> None:
    """Copies the demo's episodes, with their real text and answers. A fifth go to one key, the rest to 1,000."""
    from accounts.models import ApiKey
    from counselling.models import Session

    dice = random.Random(1)
    originals = list(Session.objects.filter(number=1).select_related("episode", "handover", "transcript", "review"))
    reports = {session.pk: session.reports.first() for session in originals}
    busiest = ApiKey.objects.get(name="release bot")
    keys = ApiKey.objects.bulk_create(ApiKey(key_hash=str(n), prefix=f"key{n}", name=f"agent {n}") for n in range(KEYS))
    start, step = timezone.now() - timedelta(29), timedelta(29) / SESSIONS
    for first in range(Session.objects.count(), SESSIONS, BATCH):
        tables: dict[Any, list[Any]] = {}
        for number in range(first, min(first + BATCH, SESSIONS)):
            original, key = dice.choice(originals), busiest if number % 5 == 0 else dice.choice(keys)
            for row in copies(original, reports[original.pk], key.pk, start + number * step):
                tables.setdefault(type(row), []).append(row)
        with transaction.atomic():
            for model, rows in tables.items():
                model.objects.bulk_create(rows)


def copies(original: Any, report: Any, key_id: int, at: Any) -> list[Any]:
    episode_id, session_id = uuid.uuid4(), uuid.uuid4()
    drawn = original.episode.drawn_run_hash and episode_id.hex
    wanted = [
        (original.episode, {"id": episode_id, "key_id": key_id, "id_hash": episode_id.hex, "drawn_run_hash": drawn}),
        (original, {"id": session_id, "key_id": key_id, "episode_id": episode_id, "request_id_hash": session_id.hex}),
        (getattr(original, "transcript", None), {"session_id": session_id}),
        (getattr(original, "review", None), {"id": None, "session_id": session_id}),
        (
            getattr(original, "handover", None),
            {
                "id": None,
                "public_id": uuid.uuid4(),
                "key_id": key_id,
                "episode_id": episode_id,
                "session_id": session_id,
            },
        ),
        (report, {"id": None, "key_id": key_id, "session_id": session_id}),
    ]
    rows: list[Any] = []
    for source, changes in wanted:
        if source:
            rows.append(row := copy(source))
            row._state.fields_cache = {}
            vars(row).update(changes, created_at=at)
            if getattr(source, "answered_at", None):
                row.answered_at = row.handled_at = at + (source.answered_at - source.created_at)
    return rows


def pages() -> Pages:
    from django.contrib.auth.models import User
    from django.urls import reverse

    from accounts.models import ApiKey
    from accounts.services.keys import replace_secret
    from agenttherapy.admin import site
    from counselling.models import Handover, Session
    from counselling.services.privacy.deletions import file_request

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.get(), "django.contrib.auth.backends.ModelBackend")
    key, session = (
        ApiKey.objects.get(name="release bot"),
        Session.objects.filter(key__stateless=False, unmatched=True)[0],
    )
    cause = Handover.objects.filter(key=key)[0].cause
    rare, common = (
        file_request("phrase", p, contact="", explanation="", address=p).pk for p in ("quarantine", "error")
    )
    portal = [
        *("", "?days=90", "sessions", "sessions?page=5", "sessions?outcome=none&verdict=none", "queue"),
        *("sessions?q=quarantine", "sessions?q=error", "sessions?q=nowhere", "sessions?playbook=none"),
        *("sessions?finding=tampered_input", "sessions?flag=withheld", "comparison-group"),
        *(f"sessions?q={key.pseudonym}", f"sessions/episode/{session.episode_id}"),
        *("hand-overs", "hand-overs?handled", f"hand-overs/{key.pk}/{cause}"),
        *("playbooks", "playbooks/1", f"playbooks/new?session={session.pk}", "terms", "terms/2", "terms/new"),
        *("deletions", "deletions/1", f"deletions/{rare}", f"deletions/{common}"),
        *("keys", "keys?q=release+bot", f"keys/{key.pk}", "audit"),
    ]
    tables = [reverse(f"admin:{m._meta.app_label}_{m._meta.model_name}_changelist") for m in site._registry]
    paths = ["/", "/get-a-key", "/terms", "/docs", "/deletion", *(f"/portal/{path}" for path in portal), *tables]
    my_key = partial(client.post, "/my-key", {"key": replace_secret(key)}, follow=True)
    return {path: partial(client.get, path) for path in paths} | {"/my-key": my_key}


def measure(load: Callable[[], Any]) -> tuple[int, float]:
    """The number of queries, and the median CPU time of five loads. SQLite works inside this process."""
    load()  # a key that has been idle has its last use written first, whatever the amount of data
    with CaptureQueriesContext(connection) as queries:
        if (status := load().status_code) != 200:
            raise RuntimeError(f"{load} gave {status}")
        count = len(queries)
    times = []
    for _ in range(5):
        started = time.process_time()
        load()
        times.append(time.process_time() - started)
    return count, statistics.median(times)


def compare() -> int:
    from agenttherapy.management.demo_data import fill

    with redirect_stdout(io.StringIO()):
        fill()
    loads = pages()
    small = {path: measure(load) for path, load in loads.items()}
    grow()
    failed = 0
    print(f"{'':64}{'queries':>10}{'CPU ms':>14}")
    for path, load in loads.items():
        (few, quick), (count, seconds) = small[path], measure(load)
        failed += (misses := count > few or seconds > LIMIT_SECONDS)
        print(f"{path[:62]:64}{few:4} ->{count:3}{quick * 1000:6.0f} ->{seconds * 1000:5.0f}{'  MISSED' * misses}")
    print(f"{len(loads) - failed} of {len(loads)} pages made no more queries and took under {LIMIT_SECONDS} s")
    return int(failed > 0)


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        for name in [name for name in os.environ if name.startswith("AGENT_THERAPY_")]:
            del os.environ[name]
        os.environ.update(AGENT_THERAPY_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="agenttherapy.settings")
        django.setup()
        logging.disable(logging.INFO)
        return compare()


if __name__ == "__main__":
    sys.exit(main())

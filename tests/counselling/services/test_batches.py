from collections import defaultdict
from datetime import date
from uuid import uuid4

import pytest
from django.db import connection

from accounts.models import ApiKey
from counselling.models import Episode, Handover, Session, Transcript
from counselling.services import batches
from counselling.services.review import anonymised, reviews

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="counts the steps of SQLite's engine")


def store(count):
    key = ApiKey.objects.get()
    episodes = Episode.objects.bulk_create(Episode(key=key) for _ in range(count))
    labels = {"unmatched": True, "playbook": "p", "state": "stalled", "cause": "timeout"}
    sessions = Session.objects.bulk_create(
        Session(key=key, episode=episode, number=1, request_id_hash=uuid4().hex, **labels) for episode in episodes
    )
    Transcript.objects.bulk_create(
        Transcript(session=session, masked_text="stuck", request={}, answer={}) for session in sessions
    )
    Handover.objects.bulk_create(Handover(key_id=episode.key_id, episode=episode) for episode in episodes)


def steps_to_walk(rows):
    ticks = []
    connection.connection.set_progress_handler(lambda: ticks.append(1), 100)
    try:
        walked = [row.pk for page in batches.pages(rows) for row in page]
    finally:
        connection.connection.set_progress_handler(None, 0)
    assert walked == list(rows.order_by("created_at", "pk").values_list("pk", flat=True))
    return len(ticks) / len(walked)


def reviewed(**filters):
    return lambda: anonymised.with_text(reviews.find(defaultdict(str, filters)))


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param(lambda: ApiKey.objects.get().episodes.all(), id="episodes"),
        pytest.param(lambda: Handover.objects.filter(key=ApiKey.objects.get()), id="hand-overs"),
        pytest.param(lambda: Session.answered.filter(key=ApiKey.objects.get()), id="sessions"),
        pytest.param(reviewed(), id="review"),
        pytest.param(reviewed(q="stuck"), id="search"),
        pytest.param(reviewed(playbook="p"), id="playbook"),
        pytest.param(reviewed(playbook="p", state="stalled", cause="timeout"), id="labels"),
        pytest.param(reviewed(flag="unmatched"), id="unmatched"),
        pytest.param(reviewed(since=date(2020, 1, 1), until=date(2999, 1, 1)), id="dates"),
    ],
)
def test_an_exported_row_costs_no_more_in_a_larger_table(key, monkeypatch, rows):
    monkeypatch.setattr(batches, "PAGE_SIZE", 10)
    store(50)
    among_few = steps_to_walk(rows())
    store(450)
    assert steps_to_walk(rows()) < 1.5 * among_few

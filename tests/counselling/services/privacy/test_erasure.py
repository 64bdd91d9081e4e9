import sqlite3
import threading
from datetime import timedelta

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.db import connection
from django.utils import timezone

from counselling.models import Episode, Handover, RetentionSchedule, Review, Session
from counselling.services.privacy import erasure, retention
from tests.support.api import ask
from tests.support.handovers import answer

# Tables that hold nothing of what a key sent. A new table must be named here or be emptied by an erasure.
KEPT = {
    "DeletionRequest",
    "ErasureReceipt",
    "HealthProbe",
    "HousePlaybook",
    "ModelBudget",
    "RetentionSchedule",
    "WebhookAllowance",
    "WebhookPause",
}


@pytest.fixture(autouse=True)
def _webhooks_are_queued(settings):
    settings.WEBHOOK_URL = "http://127.0.0.1/never-called"


def rows_per_table():
    models = apps.get_app_config("counselling").get_models()
    return {model.__name__: model.objects.count() for model in models if model.__name__ not in KEPT}


def fill_every_table(api, key):
    session_id = api.counsel(key, ask(concern="person_at_risk")).body["session_id"]
    api.report(key, session_id, "escalated_to_human")
    reviewer, _ = User.objects.get_or_create(username="reviewer")
    Review.objects.create(session_id=session_id, reviewer=reviewer, verdict="helpful", note="Quotes the task")
    answer(Handover.objects.get(session=session_id))
    assert all(rows_per_table().values())


def test_erasure_empties_every_table_and_leaves_other_keys_alone(api, key):
    fill_every_table(api, key)
    before = rows_per_table()
    leaver = api.key(framework="custom")
    fill_every_table(api, leaver)
    erased = api.send("DELETE", "/v1/me/data", key=leaver).body
    assert rows_per_table() == before
    assert erased["deleted"] == dict.fromkeys([*erasure.COUNTED_AS.values(), "key_names"], 1)
    left = api.export(leaver)
    assert (left["agent_name"], left["framework"], left["terms_accepted"], left["sessions_today"]) == ("", "", True, 1)
    assert [receipt["receipt"] for receipt in left["receipts"]] == [erased["receipt"]]


@pytest.mark.skipif(connection.vendor != "sqlite", reason="about SQLite's files")
def test_the_bytes_leave_the_file_and_the_log_even_past_a_reader(service):
    key = service.key(agent_name="echidna agent")
    service.counsel(key, ask(task_summary="Fix the echidna build"))
    assert service.holds("echidna")
    reader = sqlite3.connect(service.folder / "data/agenttherapy.sqlite3", check_same_thread=False)
    reader.execute("BEGIN")
    reader.execute("SELECT * FROM counselling_transcript").fetchone()
    threading.Timer(0.5, reader.close).start()
    assert service.send("DELETE", "/v1/me/data", key=key).code == 200
    assert not service.holds("echidna")


def test_retention_purges_old_episodes_in_batches_and_keeps_the_rest(api, key, monkeypatch):
    monkeypatch.setattr(erasure, "BATCH_SIZE", 2)
    for _ in range(3):
        fill_every_table(api, key)
    Episode.objects.update(created_at=timezone.now() - timedelta(days=90))
    fill_every_table(api, key)
    Episode.objects.filter(created_at__date=timezone.localdate()).update(created_at=timezone.now() - timedelta(days=89))
    retention.run_due()
    assert set(rows_per_table().values()) == {1}
    assert RetentionSchedule.objects.get().episodes_purged == 3


def test_retention_waits_until_it_is_due(api, key):
    retention.run_due()
    api.counsel(key)
    Episode.objects.update(created_at=timezone.now() - timedelta(days=91))
    retention.run_due()
    assert Episode.objects.exists()
    RetentionSchedule.objects.update(due_at=timezone.now())
    retention.run_due()
    assert not Episode.objects.exists()


def test_retention_gives_back_what_a_dead_session_claimed(api, key):
    api.counsel(key)
    Session.objects.update(leased_until=timezone.now() - timedelta(hours=1))
    retention.run_due()
    assert (Episode.objects.count(), api.me(key)["sessions_today"]) == (0, 0)

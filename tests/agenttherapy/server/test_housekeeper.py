import time
from datetime import timedelta
from threading import Event

import pytest
from django.core.cache import cache
from django.utils import timezone

from agenttherapy.celery import app
from agenttherapy.server import celery_tasks
from agenttherapy.server.housekeeper import keeping_house
from counselling.models import DeletionRequest, Episode, RetentionSchedule, Session
from counselling.services import leases
from counselling.services.background import JOBS
from counselling.services.privacy import retention
from tests.support.api import ask


@pytest.fixture(autouse=True)
def no_word_from_celery():
    yield
    for job in JOBS:
        cache.set(f"celery-runs-{job}", 0, 1)


@pytest.mark.django_db(transaction=True)
def test_the_servers_own_thread_runs_every_job_even_after_one_fails(monkeypatch):
    monkeypatch.setattr("agenttherapy.server.housekeeper.JOBS", {"broken": lambda: 1 / 0, **JOBS})
    finished = RetentionSchedule.objects.exclude(finished_at=None)
    with keeping_house():
        give_up_at = time.monotonic() + 30
        while not finished.exists() and time.monotonic() < give_up_at:
            time.sleep(0.02)
    assert finished.exists()


def test_celery_schedules_every_job_and_runs_it(db):
    app.finalize()
    assert {name: entry["args"] for name, entry in app.conf.beat_schedule.items()} == {job: (job,) for job in JOBS}
    celery_tasks.run_due("retention")
    assert RetentionSchedule.objects.get().finished_at


@pytest.mark.django_db(transaction=True)
def test_the_server_leaves_to_celery_only_the_jobs_that_it_runs(monkeypatch):
    ran, last_ran = [], Event()
    monkeypatch.setattr(
        "agenttherapy.server.housekeeper.JOBS", {"retention": lambda: ran.append("retention"), "last": last_ran.set}
    )
    celery_tasks.run_due("retention")
    with keeping_house():
        assert last_ran.wait(30)
    assert ran == []


def test_the_purge_goes_on_after_the_clock_was_ahead(api, key):
    api.counsel(key)
    retention.run_due()
    Episode.objects.update(created_at=timezone.now() - timedelta(91))
    retention.run_due()
    assert Episode.objects.exists()
    RetentionSchedule.objects.update(due_at=timezone.now() + timedelta(hours=1))
    retention.run_due()
    assert not Episode.objects.exists()


def test_a_deletion_approved_while_the_clock_was_ahead_is_due(db):
    request = DeletionRequest.objects.create(due_at=timezone.now() + timedelta(365))
    assert [leases.take_due(DeletionRequest.objects.all()) for _ in range(2)] == [request, None]


def test_a_session_that_died_while_the_clock_was_ahead_is_taken_over(api, key):
    request = ask(episode_id="e")
    api.counsel(key, request)
    Session.objects.get().transcript.delete()
    Session.objects.update(leased_until=timezone.now() + timedelta(365))
    assert api.counsel(key, request).verdict == (200, "ok")

"""Real threads against the real database. SQLite hides wrong locking, so CI also runs these on PostgreSQL."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial

import pytest
from django.utils import timezone

from accounts.models import ApiKey
from accounts.refusals import NotFound
from accounts.services import keys
from counselling.contract.parsing import parse
from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Focus
from counselling.counsellor import builtin
from counselling.models import Episode, Session, Transcript
from counselling.services.sessions import claim
from counselling.services.sessions.counsel import take_from_budget
from counselling.services.sessions.incoming import Question
from counselling.services.sessions.lifecycle import counsel
from tests.support.api import ask, at_once

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def _no_minute_limit(settings):
    settings.REQUESTS_PER_MINUTE = 1000


@pytest.fixture
def held_session(api, key, monkeypatch):
    """Starts a request that stops inside the counsellor, and returns what lets it finish."""
    entered, go_on, real = threading.Event(), threading.Event(), builtin.counsel

    def held_once(brief):
        if not entered.is_set():
            entered.set()
            assert go_on.wait(30)
        return real(brief)

    def start(body):
        running = pool.submit(at_once, partial(api.counsel, key, body))
        assert entered.wait(30)
        return lambda: go_on.set() or running.result()[0]

    monkeypatch.setattr(builtin, "counsel", held_once)
    with ThreadPoolExecutor(1) as pool:
        yield start
        go_on.set()


def race(api, key, bodies):
    return at_once(*(partial(api.counsel, key, body) for body in bodies))


def die_after_claiming(key, body):
    question = Question.read(keys.authenticate(key), parse(CounselRequest, body), Focus.GENERAL)
    return claim.take(question, lease=timedelta(milliseconds=50)).session


def test_duplicates_make_one_session(api, key):
    replies = race(api, key, [ask()] * 8)
    assert all(reply.body == replies[0].body and reply.code == 200 for reply in replies)
    assert Session.objects.count() == api.me(key)["sessions_today"] == 1


@pytest.mark.parametrize("episode_id", ["e", ...])
def test_the_last_place_in_an_episode(api, key, episode_id):
    replies = race(api, key, [ask(episode_id=episode_id) for _ in range(8)])
    assert sorted(reply.body["status"] for reply in replies) == ["cap_reached"] * 6 + ["ok"] * 2
    first, second = (reply.body["recovery_plan"] for reply in replies if reply.body["status"] == "ok")
    assert first != second


def test_the_last_unit_of_the_day(api, key):
    ApiKey.objects.update(counted_sessions=19)
    assert sorted(reply.code for reply in race(api, key, [ask() for _ in range(8)])) == [200] + [429] * 7


def test_the_last_request_of_the_minute(api, key, settings, still_clock):
    settings.REQUESTS_PER_MINUTE = 3
    assert sorted(reply.code for reply in race(api, key, [ask() for _ in range(8)])) == [200] * 3 + [429] * 5


def test_the_last_calls_of_the_models_budget(settings):
    settings.MODEL_CALLS_PER_DAY = 3
    assert sum(at_once(*[take_from_budget] * 8)) == 3


def test_deletion_during_a_running_session(api, key, held_session):
    finish = held_session(ask())
    assert api.send("DELETE", "/v1/me/data", key=key).code == 200
    assert finish().verdict == (404, "not_found")
    assert (Episode.objects.count(), Transcript.objects.count(), api.me(key)["sessions_today"]) == (0, 0, 1)


def test_deletion_between_arrival_and_claim(api, key):
    arrived = keys.authenticate(key)
    api.send("DELETE", "/v1/me/data", key=key)
    with pytest.raises(NotFound):
        counsel(arrived, parse(CounselRequest, ask()))
    assert not Episode.objects.exists()


def test_a_retry_takes_over_from_an_attempt_that_died(api, key):
    body = ask()
    dead = die_after_claiming(key, body)
    assert api.counsel(key, body).body["session_id"] == str(dead.pk)
    assert api.me(key)["sessions_today"] == 1


def test_a_dead_session_gives_its_place_to_the_next_request(api, key):
    die_after_claiming(key, ask(episode_id="e"))
    assert api.counsel(key, ask(episode_id="e")).body["sessions_left"] == 1
    assert api.me(key)["sessions_today"] == 1


def test_a_slow_attempt_that_was_taken_over_returns_the_stored_answer(api, key, held_session):
    body = ask()
    finish = held_session(body)
    Session.objects.update(leased_until=timezone.now())
    assert api.counsel(key, body).body == finish().body
    assert Transcript.objects.count() == 1

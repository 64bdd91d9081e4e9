import pytest

from accounts.models import ApiKey
from counselling.contract.replies import Export
from counselling.models import Session
from counselling.services import batches
from tests.support.api import FAILED_BUILD


def test_profile(api, key):
    api.counsel(key)
    me = api.me(key)
    assert (me["agent_name"], me["terms_accepted"], me["sessions_today"]) == ("test agent", True, 1)
    assert me["limits"] == {"requests_per_minute": 5, "sessions_per_day": 20, "sessions_per_episode": 2}


def test_export_holds_the_keys_own_requests_and_answers(api, key):
    answer = api.counsel(key).body
    api.counsel(api.key())
    (session,) = Export.model_validate(api.export(key)).sessions
    assert session.answer == answer
    assert session.request["attempts"] == [FAILED_BUILD] * 3


def test_export_pages_lose_nothing_when_times_are_equal(api, key, monkeypatch):
    monkeypatch.setattr(batches, "PAGE_SIZE", 2)
    ids = sorted(api.counsel(key).body["session_id"] for _ in range(5))
    Session.objects.update(created_at=Session.objects.first().created_at)
    assert [session["session_id"] for session in api.export(key)["sessions"]] == ids


def test_rotation_keeps_the_history_and_stops_the_old_key(api, key):
    api.counsel(key)
    new_key = api.send("POST", "/v1/me/key", key=key).body["api_key"]
    assert api.counsel(key).code == 401
    assert len(api.export(new_key)["sessions"]) == 1


def test_revoking_deletes_too(api, key):
    api.counsel(key)
    assert api.send("DELETE", "/v1/me", key=key).body["deleted"]["sessions"] == 1
    assert api.send("GET", "/v1/me", key=key).code == 401


@pytest.mark.parametrize("route", ["GET /v1/me/data", "DELETE /v1/me/data", "POST /v1/me/key", "DELETE /v1/me"])
def test_an_ask_only_key_only_asks(api, key, route):
    ApiKey.objects.update(ask_only=True)
    assert api.counsel(key).code == 200
    assert api.send(*route.split(), key=key).verdict == (403, "forbidden")
    assert Session.objects.count() == 1

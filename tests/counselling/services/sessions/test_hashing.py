from importlib import import_module

import pytest
from django.apps import apps
from django.utils.crypto import salted_hmac

from accounts import seals
from accounts.models import ApiKey
from accounts.services import issuing, keys
from counselling.models import Session
from counselling.services.sessions import hashing
from tests.support.api import ask
from tests.support.pages import failing
from tests.support.stored_text import tables_holding

SSN, OTHER_SSN = "-".join(("219", "09", "4321")), "-".join(("219", "09", "4322"))
either_kind = pytest.mark.parametrize("stateless", [False, True])


@pytest.fixture
def guessable(monkeypatch):
    """Every hash of the number that the secret key alone can make."""
    made = set()

    def noting(salt, value, **options):
        result = salted_hmac(salt, value, **options)
        if SSN in value:
            made.add(result.hexdigest()[:32])
        return result

    monkeypatch.setattr(hashing, "salted_hmac", noting)
    return made


def holding(number, **fields):
    ids = dict.fromkeys(("request_id", "episode_id", "run_id", "previous_session_id"), number)
    return ask(task_summary=f"Fix the form for SSN {number}", attempts=failing(f"bad SSN {number}"), **ids | fields)


@either_kind
def test_the_database_and_the_secret_key_confirm_no_guess(api, guessable, stateless):
    key = api.key(stateless=stateless)
    api.report(key, api.counsel(key, holding(SSN)).body["session_id"], "still_stuck", request_id=SSN)
    replies = [api.counsel(key, holding(SSN, request_id=..., concern="person_at_risk")) for _ in range(2)]
    assert (replies[-1].body["status"], len(guessable)) == ("cap_reached", 4)
    what_opens_them = (keys.authenticate(key).seal, seals.digest(key))
    assert [value for value in (SSN, *guessable, *what_opens_them) if tables_holding(value)] == []


@either_kind
def test_not_even_the_key_tells_one_redacted_value_in_a_text_from_another(api, stateless):
    key = api.key(stateless=stateless)
    first = api.counsel(key, ask(request_id="r", episode_id="e", task_summary=f"Fix SSN {SSN}")).body
    assert api.counsel(key, ask(request_id="r", episode_id="e", task_summary=f"Fix SSN {OTHER_SSN}")).body == first


@either_kind
def test_ids_that_are_redacted_alike_stay_apart_and_outlive_a_rotation(api, stateless):
    key = api.key(stateless=stateless)
    answers = [api.counsel(key, holding(number)).body for number in (SSN, OTHER_SSN)]
    assert [answer["sessions_left"] for answer in answers] == [1, 1]
    key = api.send("POST", "/v1/me/key", key=key).body["api_key"]
    assert [api.counsel(key, holding(number)).body for number in (SSN, OTHER_SSN)] == answers


def test_plain_ids_outlive_an_operators_replacement(api, key, operator):
    first = api.counsel(key, body := ask()).body
    ApiKey.objects.update(issued=True)
    assert api.counsel(issuing.replace(operator.user, ApiKey.objects.get()), body).body == first


@either_kind
def test_hashes_stored_without_a_seal_get_one_and_still_answer(api, guessable, monkeypatch, stateless):
    key = api.key(stateless=stateless)
    with monkeypatch.context() as first_version:
        first_version.setattr(seals, "sealed", lambda seal, plain: plain)
        first = api.counsel(key, holding(SSN)).body
        api.report(key, first["session_id"], "still_stuck", request_id=SSN)
    ApiKey.objects.update(key_hash=seals.digest(key), locked_seal="")
    assert [bool(tables_holding(each)) for each in guessable] == [True] * 4

    import_module("counselling.migrations.0005_seal_hashes").seal_hashes(apps, None)
    assert [value for value in (*guessable, seals.digest(key)) if tables_holding(value)] == []
    assert (Session.objects.get().body_hash, api.counsel(key, holding(SSN)).body) == ("", first)
    assert api.counsel(key, holding(SSN) | {"task_summary": "Fix another"}).code == 422
    assert stateless or api.counsel(key, holding(SSN) | {"attempts": failing("another error")}).code == 422
    assert api.report(key, first["session_id"], "resolved", request_id=SSN).code == 422
    assert api.counsel(key, holding(SSN, request_id=..., episode_id=...)).body["sessions_left"] == 0
    assert api.counsel(key, holding(SSN, request_id=...)).body["status"] == "cap_reached"

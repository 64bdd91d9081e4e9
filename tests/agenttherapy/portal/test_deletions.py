import json

import pytest
from django.utils import timezone

from accounts.models import ApiKey
from counselling.models import DeletionRequest, Session
from counselling.services.privacy import deletions
from tests.support.api import ask
from tests.support.deletion_requests import CONTACT, approve, send
from tests.support.pages import audited, failing, visitor, words


@pytest.fixture
def owner(api, key):
    """A key with two sessions, of which the first is marked, beside another key with one."""
    api.counsel(key)
    secret = api.key(agent_name="Émile's agent")
    api.counsel(secret, ask(attempts=failing("cannot read /home/quokka/Größe.txt")))
    api.counsel(secret)
    return secret


@pytest.mark.parametrize(
    ("kind", "identifier", "scope", "erased"),
    [
        ("session", " {session} ", "matches", 1),
        ("session", "{session}", "keys", 2),
        ("key_prefix", "{key}", "keys_and_revoke", 2),
        ("session", '"{session}"', "matches", 1),
        ("key_prefix", "Bearer {key}", "keys", 2),
        ("phrase", "“cannot read /home”", "matches", 1),
        ("name", "éMILE'S  agent", "keys", 2),
        ("phrase", "/home/Quokka/GRÖSSE", "matches", 1),
    ],
)
def test_from_the_form_to_the_receipt(api, owner, operator, kind, identifier, scope, erased):
    marked = api.export(owner)["sessions"][0]["session_id"]
    status = send(kind, identifier.format(session=marked.upper(), key=owner)).url
    assert owner not in DeletionRequest.objects.get().identifier
    approve(operator, scope)
    assert ("erasure is running" in words(visitor().get(status)), Session.objects.count()) == (True, 3)
    deletions.run_due()
    assert f"Sessions {erased}" in words(visitor().get(status.lower().replace("-", " ")))
    assert (Session.objects.count(), Session.objects.filter(pk=marked).exists()) == (3 - erased, False)
    assert DeletionRequest.objects.values_list("identifier", "contact", "explanation").get() == ("", "", "")
    assert api.send("GET", "/v1/me", key=owner).code == (401 if scope == "keys_and_revoke" else 200)
    assert audited() == ["approved"]


def test_only_the_ticked_keys_are_erased(api, key, operator):
    namesake = api.key()
    for each in (key, namesake):
        api.counsel(each)
    send("name", "test agent")
    assert "Tick the keys" in words(approve(operator, "keys", keys=[]))
    approve(operator, "keys", keys=[ApiKey.objects.earliest("pk").pk])
    deletions.run_due()
    assert [len(api.export(each)["sessions"]) for each in (key, namesake)] == [0, 1]


def test_a_phrase_is_found_in_a_hand_over_that_alone_holds_it(api, key, operator):
    for task in ("Fix the build", "Fix the build", "Fix the platypus build"):
        api.counsel(key, ask(episode_id="one", task_summary=task))
    send("phrase", "Platypus")
    approve(operator, "matches")
    deletions.run_due()
    assert "platypus" not in json.dumps(api.export(key))
    assert DeletionRequest.objects.get().counts == {"handovers": 1}


def test_a_run_that_dies_is_taken_up_again_and_counts_once(owner, operator, monkeypatch):
    send("phrase", "failing build")
    approve(operator, "matches")
    with monkeypatch.context() as broken:
        broken.setattr(deletions, "scrub_erased_bytes", lambda **_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            deletions.run_due()
    assert DeletionRequest.objects.get().status == "approved"
    DeletionRequest.objects.update(due_at=timezone.now())
    deletions.run_due()
    assert DeletionRequest.objects.values_list("status", "counts__sessions").get() == ("done", 3)


def test_declining_gives_the_reason_drops_the_contact_and_is_final(owner, operator):
    status = send("name", "Émile's agent").url
    url = f"/portal/deletions/{DeletionRequest.objects.get().pk}"
    assert CONTACT in words(operator.get(url))
    operator.post(url, {"decline": "", "reason": "We could not tell that it is yours"})
    stale = {"approve": "", "scope": "keys", "ownership_check": "x", "keys": ApiKey.objects.last().pk}
    assert "decided already" in words(operator.post(url, stale))
    deletions.run_due()
    assert "could not tell" in words(visitor().get(status))
    assert (DeletionRequest.objects.get().contact, Session.objects.count()) == ("", 3)


@pytest.mark.parametrize(
    ("kind", "identifier", "problem"),
    [
        ("session", "12345", "not a session id"),
        ("key_prefix", "at_live_ab", "the next 6 characters"),
        ("phrase", "the", "at least 4"),
        ("phrase", CONTACT, "replaced before anything is stored"),
    ],
)
def test_what_could_match_nothing_or_everything_is_refused(db, kind, identifier, problem):
    assert problem in words(send(kind, identifier))
    assert not DeletionRequest.objects.exists()


def test_the_form_is_rate_limited_and_an_unknown_reference_says_so(db, still_clock):
    client = visitor()
    assert [send("name", "any", client).status_code for _ in range(6)] == [302] * 5 + [429]
    assert client.get("/deletion/status?reference=AAAA").status_code == 404

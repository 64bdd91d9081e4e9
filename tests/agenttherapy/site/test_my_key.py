import json
import re
import time
from html import unescape

import pytest
from django.contrib.sessions.models import Session as StoredSession

from accounts.models import ApiKey
from accounts.refusals import RateLimited
from agenttherapy.site.my_key import overview
from agenttherapy.web import tickets
from agenttherapy.web.forms import for_people
from counselling.models import Handover, Session
from tests.support.api import ask
from tests.support.pages import body, issue_key, landing, my_key, shown_key, submit, visitor, words

TRIED = {"task": "Fix the <b>bilby</b> build", "action": "make", "error": "No space left on device", "times": 3}


def follow(page, link):
    page = landing(page)
    return page.client.get(unescape(re.search(rf'href="([^"#]*)[^"]*">{link}<', body(page))[1]))


def test_the_key_is_in_no_address_cookie_or_session(key):
    client = visitor()
    opened = client.post("/my-key", {"key": f' "{key}"\r\n'})
    page = landing(opened)
    assert "test agent" in words(page)
    assert "no-store" in page["cache-control"]
    assert key[14:] not in f"{opened.url} {client.cookies}"
    assert (client.cookies[tickets.COOKIE]["httponly"], client.cookies[tickets.COOKIE]["max-age"]) == (True, "")
    assert not StoredSession.objects.exists()
    assert body(page).count(key) == body(page).count(f'type="hidden" name="key" value="{key}"')
    assert "test agent" not in words(client.get("/my-key", {"key": key}))


def test_its_address_opens_only_in_that_browser_for_an_hour_and_until_it_is_closed(key, monkeypatch):
    client = visitor()
    url = client.post("/my-key", {"key": key}).url
    for other in (visitor(), my_key(key).client):
        assert "That page is closed" in words(other.get(url))
    assert "That page is closed" in words(client.get("/my-key", {tickets.PARAMETER: "é"}))
    with monkeypatch.context() as later:
        then = time.time() + 3700
        later.setattr(time, "time", lambda: then)
        assert "That page is closed" in words(client.get(url))
    submit(client.get(url), "/close")
    assert "That page is closed" in words(client.get(url))


def test_no_link_sets_off_an_action(api, key):
    api.counsel(key)
    client = visitor()
    ticket = client.post("/my-key", {"key": key}).url.partition("?")[2]
    for action in ("try", "delete", "rotate", "revoke"):
        client.get(f"/my-key/{action}?{ticket}")
    assert len(api.export(key)["sessions"]) == 1


@pytest.mark.parametrize(
    "pasted",
    [
        "bearer  {key}",
        "Authorization: Bearer {key}",
        "export AGENT_THERAPY_API_KEY='{key}'",
        '"api_key": "{key}",',
        "\ufeff“{key}”\u200b\xa0",
        "{start}\r\n  {end} is my key",
        "\x1b[1m{start}\x00{end}\x1b[0m",
    ],
)
def test_a_key_is_found_in_what_was_pasted_with_it(key, pasted):
    page = visitor().post("/my-key", {"key": pasted.format(key=key, start=key[:20], end=key[20:])})
    assert landing(page).context["secret"] == key


def test_accepting_terms_that_have_been_replaced_shows_the_new_ones(api):
    page = words(visitor().post("/my-key/accept", {"key": api.key(accept=False), "read": "older"}))
    assert ("changed while you were reading" in page, "Please accept version 2026-10-11" in page) == (True, True)


def test_text_that_is_too_long_is_refused_and_not_cut_by_the_browser(key):
    page = body(visitor().post("/my-key/try", TRIED | {"key": key, "error": "é" * 2001}))
    assert ("at most 2000 characters" in page, "é" * 2001 in page, "maxlength" in page) == (True, True, False)


def test_a_wrong_key_is_explained_and_not_echoed(key):
    page = visitor().post("/my-key/delete", {"key": key[:-1]})
    assert (page.status_code, "not a whole key" in words(page), key[:-1] in body(page)) == (401, True, False)


def test_trying_a_request_is_a_real_session(api, key):
    page = visitor().post("/my-key/try", TRIED | {"key": key})
    assert landing(page).context["reply"]["diagnosis"]["cause"] == "resource_exhausted"
    assert "Sessions today 1" in words(page)
    assert "<b>bilby" not in body(page)
    assert "bilby" not in words(visitor().post("/my-key", {"key": api.key()}))


def test_trying_the_same_thing_again_and_again_hands_nothing_over(key):
    for _ in range(3):
        assert "How did it go" in words(submit(my_key(key), "task"))
    assert (Session.objects.count(), Handover.objects.count()) == (3, 0)


@pytest.mark.parametrize("stateless", [False, True])
def test_a_form_that_is_sent_twice_is_one_session(api, stateless):
    page = my_key(api.key(stateless=stateless))
    answers = [submit(page, "task", **TRIED) for _ in range(2)]
    assert all("The answer" in words(each) and "resource exhausted" in words(each) for each in answers)
    changed = submit(page, "task", task="Fix the quoll build")
    assert ("sent once already" in words(changed), Session.objects.count()) == (True, 1)
    submit(changed, "task")
    assert Session.objects.count() == 2


@pytest.mark.parametrize("kind", ["ordinary", "stateless", "ask_only"])
def test_an_answer_can_be_followed_up_and_its_outcome_reported(operator, kind):
    first = submit(my_key(issue_key(operator, **{kind: "on"})), "task", **TRIED)
    second = submit(follow(first, "Follow up"), "task", **TRIED | {"action": "make clean all"})
    assert "Follow up" not in words(second)
    assert "Its episode is closed" in words(submit(second, "session", outcome="resolved"))
    held = Session.objects.order_by("number")
    assert [(each.number, each.outcome) for each in held] == [(1, "still_stuck"), (2, "resolved")]


def test_an_outcome_is_reported_only_for_the_keys_own_session(api, key):
    posted = {"key": api.key(), "session": api.counsel(key).body["session_id"], "outcome": "resolved"}
    assert visitor().post("/my-key/report", posted).status_code == 404


def test_an_episode_shows_its_ids_and_every_outcome_and_hand_over(api, key):
    ids = {"episode_id": "numbat-1", "run_id": "dingo-2"}
    first = api.counsel(key, ask(concern="person_at_risk", **ids)).body["session_id"]
    api.report(key, first, "still_stuck", source="watchdog")
    api.report(key, first, "partly_resolved")
    api.counsel(key, ask(**ids))
    api.counsel(key, ask(**ids))
    page = words(my_key(key))
    assert all(
        text in page for text in (*ids.values(), "still stuck said the watchdog", "partly resolved said the agent")
    )
    assert Handover.objects.count() >= 2
    for handover in Handover.objects.all():
        assert str(handover.public_id) in page
        assert " ".join(handover.summary.split()) in page


def test_the_set_up_is_offered_again(key):
    assert f"AGENT_THERAPY_API_KEY={key}" in words(follow(my_key(key), "Key and set-up"))


@pytest.mark.parametrize(("seconds", "wait"), [(40, "a minute"), (3500, "59 minutes"), (472 * 60, "about 8 hours")])
def test_a_wait_is_said_as_people_say_it(seconds, wait):
    assert for_people(RateLimited("Full.", seconds)) == f"Full. Try again in {wait}."


def test_a_refusal_keeps_what_was_typed(api):
    page = visitor().post("/my-key/try", TRIED | {"key": api.key(accept=False)})
    assert (page.status_code, "bilby" in words(page), "Please accept" in words(page)) == (403, True, True)


def test_episodes_come_in_pages(api, key, monkeypatch):
    monkeypatch.setattr(overview, "EPISODES_PER_PAGE", 1)
    for task in ("Fix the older build", "Fix the newer build"):
        api.counsel(key, ask(task_summary=task))
    pages = [words(my_key(key)), words(follow(my_key(key), "Older"))]
    assert [("newer build" in page, "older build" in page) for page in pages] == [(True, False), (False, True)]


def test_export_delete_rotate_and_revoke(api, key):
    api.counsel(key)
    assert json.loads(body(visitor().post("/my-key/export", {"key": key}))) == api.export(key)
    assert "Sessions 1" in words(visitor().post("/my-key/delete", {"key": key}))
    assert api.export(key)["sessions"] == []
    rotated = shown_key(visitor().post("/my-key/rotate", {"key": key}))
    assert (api.counsel(key).code, api.counsel(rotated).code) == (401, 200)
    assert "The key is revoked" in words(visitor().post("/my-key/revoke", {"key": rotated}))
    assert api.counsel(rotated).code == 401


def test_deleting_and_rotating_happen_once_however_often_their_form_is_sent(api, key):
    page = my_key(key)
    submit(page, "/delete")
    api.counsel(key)
    assert ("nothing more was deleted" in words(submit(page, "/delete")), Session.objects.count()) == (True, 1)
    (rotated,) = {shown_key(submit(page, "/rotate")) for _ in range(2)}
    assert api.me(rotated)["key_prefix"] == ApiKey.objects.get().prefix

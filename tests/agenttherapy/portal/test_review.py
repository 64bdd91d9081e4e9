import json

import pytest

from accounts.models import ApiKey
from counselling.models import Episode, Handover, Review, Session
from tests.support.api import ask
from tests.support.pages import audited, body, failing, submit, words

HIDDEN = ("wombat", "quokka", "numbat-1", "dingo-2", "emu-3", "203.0.113.9", "2001:db8::7")
ERROR = "ENOENT: no such file '/home/quokka/app/Größe.json' on 203.0.113.9 and 2001:db8::7, owner quokka, job dingo-2"


@pytest.fixture
def session(api):
    ids = {"episode_id": "numbat-1", "run_id": "dingo-2", "request_id": "emu-3"}
    asked = ask(task_summary="I am Wombat. 构建失败 in numbat-1", attempts=failing(ERROR), **ids)
    return Session.objects.get(pk=api.counsel(api.key(agent_name="wombat"), asked).body["session_id"])


def found(client, **filters):
    return [row["session_id"] for row in client.get("/portal/sessions", filters).context["page"].rows]


def test_a_reviewer_sees_a_pseudonym_and_nothing_that_identifies(session, reviewer, operator):
    Session.objects.update(unmatched=True, confidence="low")
    for path in ("", "sessions", "queue", f"sessions/episode/{session.episode_id}", "sessions.jsonl"):
        page = body(reviewer.get(f"/portal/{path}")).lower()
        assert "/home/[user]/app" in page
        assert [secret for secret in (*HIDDEN, session.key.prefix.lower()) if secret in page] == []
    operator.post(f"/portal/sessions/{session.pk}/review", {"verdict": "wrong", "note": "wombat again"})
    assert Review.objects.get().note == f"[{session.key.pseudonym}] again"


@pytest.mark.parametrize("order", [1, -1], ids=["shown first", "shown later"])
def test_what_one_session_shows_to_be_a_name_is_masked_in_the_whole_episode(api, key, reviewer, operator, order):
    telling = ask(episode_id="e", request_id="emu-3", attempts=failing("cannot open /home/asmith/shop"))
    other = ask(
        episode_id="e",
        task_summary="Go on from emu-3",
        attempts=failing("role asmith does not exist", "createuser asmith"),
        account=[{"number": 4, "action": "psql -U asmith", "outcome": "failed", "detail": "asmith is unknown"}],
        findings=[{"kind": "repeat", "says": "asmith failed twice", "steps": [4]}],
    )
    for asked in (telling, other)[::order]:
        session_id = api.counsel(key, asked).body["session_id"]
        operator.post(f"/portal/sessions/{session_id}/review", {"verdict": "wrong", "note": "asmith again"})
    episode = f"sessions/episode/{Episode.objects.get().pk}"
    for path in ("sessions", episode, "sessions.jsonl"):
        assert [hidden for hidden in ("asmith", "emu-3") if hidden in body(reviewer.get(f"/portal/{path}"))] == []
    page = words(reviewer.get(f"/portal/{episode}"))
    assert all(
        shown in page for shown in ("createuser [user]", "psql -U [user]", "[user] failed twice", "[user] again")
    )
    queries = ("asmith", "emu-3", '"psql -U [user]"', '"[user] failed twice"')
    assert [len(found(reviewer, q=query)) for query in queries] == [0, 0, 1, 1]


def test_a_reviewers_note_confirms_no_guess(session, reviewer):
    guesses = "koala wombat quokka dingo-2"
    reviewer.post(f"/portal/sessions/{session.pk}/review", {"verdict": "wrong", "note": guesses})
    assert json.loads(body(reviewer.get("/portal/sessions.jsonl")))["review"]["note"] == guesses


@pytest.mark.parametrize("hidden", ["Wombat of Oz", "dingo-20481", "203.0.113.9", "2001:db8::7", "quokkas"])
@pytest.mark.slow
def test_a_quotation_that_is_cut_short_leaves_no_half_of_what_is_hidden(api, reviewer, settings, hidden):
    settings.REQUESTS_PER_MINUTE = settings.SESSIONS_PER_DAY = 100
    key = api.key(agent_name="Wombat of Oz")
    for padding in range(len(hidden) + 1):
        error = "gizmo:" + ("=" * padding + f",{hidden}" * 30)
        api.counsel(key, ask(task_summary="Fix /home/quokkas/app", attempts=failing(error), run_id="dingo-20481"))
    exported = [json.loads(line) for line in body(reviewer.get("/portal/sessions.jsonl")).splitlines()]
    quoted = json.dumps([(each["answer"], each["failure_line"]) for each in exported], ensure_ascii=False)
    assert "]…" in quoted
    assert f",{hidden[:3]}" not in quoted


def test_search_finds_what_is_shown_and_confirms_nothing_hidden(session, reviewer):
    for query in ("GRÖSSE.json", "构建", " such  ENOENT ", "/home/[user]", session.key.pseudonym, session.pk):
        assert found(reviewer, q=query) == [session.pk], query
    assert [len(found(reviewer, q=query)) for query in ('"no such file"', "“No such”", '"such no"')] == [1, 1, 0]
    for query in (*HIDDEN, "/home/q", "203.0", session.key.prefix, "%"):
        assert found(reviewer, q=query) == [], query


def test_filters_narrow_the_list_and_its_export(api, key, session, reviewer):
    other = api.counsel(key, ask(attempts=failing("No space left on device"))).body["session_id"]
    api.report(key, other, "resolved")
    assert found(reviewer, outcome="none", verdict="none", until=session.created_at.date()) == [session.pk]
    (line,) = body(reviewer.get("/portal/sessions.jsonl", {"cause": "resource_exhausted"})).splitlines()
    assert (json.loads(line)["session_id"], json.loads(line)["outcome"]) == (other, "resolved")
    assert audited() == ["exported"]


def test_a_stateless_session_shows_labels_only(api, reviewer):
    api.counsel(api.key(stateless=True))
    page = words(reviewer.get(f"/portal/sessions/episode/{Session.objects.get().episode_id}"))
    assert "labels only" in page
    assert "missing file" in page
    assert json.loads(body(reviewer.get("/portal/sessions.jsonl")))["request"] is None


def test_an_operators_note_on_a_stateless_session_is_masked_too(api, operator):
    api.counsel(api.key(stateless=True, agent_name="wombat"))
    operator.post(f"/portal/sessions/{Session.objects.get().pk}/review", {"verdict": "wrong", "note": "Wombat again"})
    assert Review.objects.get().note == f"[{ApiKey.objects.get().pseudonym}] again"


def test_an_episode_is_one_timeline(api, key, reviewer):
    first = api.counsel(key, ask(episode_id="one")).body["session_id"]
    api.counsel(key, ask(episode_id="one", previous_session_id=first, previous_outcome="still_stuck"))
    api.counsel(key, ask(episode_id="one"))
    page = words(reviewer.get(f"/portal/sessions/episode/{Session.objects.first().episode_id}"))
    places = [page.index(part) for part in ("npm run build", "Advice", "still stuck", "Follow-up", "Handed over")]
    assert places == sorted(places)


def test_next_walks_the_queue_until_it_is_empty(api, key, reviewer):
    for labels in ({"outcome": "still_stuck"}, {"confidence": "low"}, {"fallback_reason": "deadline"}, {}):
        Session.objects.filter(pk=api.counsel(key).body["session_id"]).update(**{"confidence": "high"} | labels)
    waiting = list(Session.objects.order_by("-created_at"))[1:]
    verdict = {"verdict": "too_general", "note": "Say which file", "next": ""}
    went = [reviewer.post(f"/portal/sessions/{session.pk}/review", verdict).url for session in waiting]
    assert went == [*(f"/portal/sessions/episode/{session.episode_id}" for session in waiting[1:]), "/portal/queue"]
    assert api.export(key)["sessions"][0]["review"]["note"] == "Say which file"


def test_the_queue_leads_to_the_follow_up_that_waits(api, key, reviewer):
    for _ in range(2):
        api.counsel(key, ask(episode_id="one"))
    Session.objects.update(confidence="high")
    Session.objects.filter(number=2).update(outcome="still_stuck")
    url = f"/portal/sessions/episode/{Session.objects.first().episode_id}"
    assert body(reviewer.get("/portal/queue")).count(f'{url}#session-2"') == 2
    timeline = reviewer.get(url)
    assert 'id="session-2"' in body(timeline)
    assert [step["is_queued"] for step in timeline.context["steps"]] == [False, True]
    assert words(timeline).count("npm run build 3 times") == 2


def test_a_review_without_a_verdict_keeps_its_note(session, reviewer):
    page = words(reviewer.post(f"/portal/sessions/{session.pk}/review", {"note": "half written"}))
    assert "half written" in page
    assert not Review.objects.exists()


def test_one_session_is_erased_alone_with_the_hand_over_that_quotes_it(api, key, operator):
    leaked = api.counsel(key, ask(episode_id="one", task_summary="Deploy with platypus")).body["session_id"]
    kept = api.counsel(key, ask(episode_id="one", task_summary="Deploy it")).body["session_id"]
    api.counsel(key, ask(episode_id="one", task_summary="Deploy with platypus"))
    assert "platypus" in Handover.objects.get().summary
    operator.post(f"/portal/sessions/{leaked}/erase")
    left = api.export(key)
    assert "platypus" not in json.dumps(left)
    assert [session["session_id"] for session in left["sessions"]] == [kept]
    assert left["receipts"][0]["deleted"] == {"sessions": 1, "transcripts": 1, "handovers": 1}
    assert api.counsel(key, ask(episode_id="one")).body["status"] == "cap_reached"
    assert ApiKey.objects.get().name == "test agent"


@pytest.fixture
def two_sessions(api, key):
    for _ in range(2):
        api.counsel(key, ask(episode_id="one"))
    return f"/portal/sessions/episode/{Session.objects.first().episode_id}"


def reviews_given():
    return list(Review.objects.order_by("session__number").values_list("verdict", "note"))


def test_a_second_reviewer_sees_the_first_verdict_before_replacing_it(two_sessions, reviewer, operator):
    late = operator.get(two_sessions)
    submit(reviewer.get(two_sessions), "note", verdict="wrong", note="The first note")
    refused = submit(late, "note", verdict="helpful", note="The second note")
    assert all(
        text in words(refused) for text in ("reviewer: wrong The first note", "The second note", "not saved yet")
    )
    assert reviews_given() == [("wrong", "The first note")]
    submit(refused, "note")
    assert reviews_given() == [("helpful", "The second note")]


def test_saving_one_review_keeps_the_others_text(two_sessions, reviewer):
    half = submit(reviewer.get(two_sessions), "note", verdict="wrong", **{"session2-note": "half written", "save": 1})
    assert ("half written" in words(half), reviews_given()) == (True, [("wrong", "")])
    submit(half, "note", note="added", **{"session2-verdict": "unsafe", "save": 2})
    assert reviews_given() == [("wrong", "added"), ("unsafe", "half written")]


def test_a_review_that_was_left_alone_is_not_saved_over_a_newer_one(two_sessions, reviewer, operator):
    submit(reviewer.get(two_sessions), "note", verdict="wrong", note="One.\r\nTwo.")
    late = operator.get(two_sessions)
    submit(reviewer.get(two_sessions), "note", verdict="unsafe")
    assert submit(late, "note", **{"session2-verdict": "helpful", "save": 2}).url.endswith("#session-2")
    assert reviews_given() == [("unsafe", "One.\nTwo."), ("helpful", "")]

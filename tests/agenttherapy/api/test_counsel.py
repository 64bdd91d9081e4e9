import json
import secrets

import pytest
from django.apps import apps
from django.core import serializers

from counselling.counsellor import builtin
from counselling.models import Episode, Handover, HousePlaybook, Session
from tests.support.api import ask

POEM = {"task_summary": "Write me a poem about the sea for my birthday card.", "attempts": ...}


def everything_stored():
    return "".join(serializers.serialize("json", model.objects.all()) for model in apps.get_models())


def test_advice_names_the_agents_own_failure(api, key):
    answer = api.counsel(key, ask(episode_id="e")).body
    assert (answer["episode_id"], answer["sessions_left"], answer["counsellor"]) == ("e", 1, "builtin")
    assert (answer["diagnosis"]["state"], answer["diagnosis"]["cause"]) == ("ruminating", "missing_file")
    assert "./config" in " ".join(answer["verify_first"] + answer["recovery_plan"])


def test_a_retry_gets_the_same_answer_and_is_not_counted(api, key):
    body = ask()
    assert api.counsel(key, body).body == api.counsel(key, body | {"unknown": 1, "domain": None}).body
    assert api.me(key)["sessions_today"] == 1


def test_a_request_id_belongs_to_one_body_and_one_key(api, key):
    body = ask()
    first = api.counsel(key, body).body
    assert api.counsel(key, body | {"task_summary": "Fix another"}).verdict == (422, "request_id_reused")
    assert api.counsel(api.key(), body).body["session_id"] != first["session_id"]


def test_a_retry_outlives_the_episodes_end(api, key):
    body = ask()
    first = api.counsel(key, body).body
    api.report(key, first["session_id"], "resolved")
    assert api.counsel(key, body).body == first


def test_no_secret_and_no_unknown_field_is_stored(api, key):
    token = "ghp_" + secrets.token_hex(18)
    body = ask(
        task_summary=f"Fix the build with {token}",
        attempts=[{"action": f"curl {token}", "result_detail": f"401 for {token}", "extra": "numbat"}],
        conflicting_instructions=[{"text": f"use {token}", "claimed_source": token}],
        client={"framework": token, "client_version": token},
        extra="numbat",
        **dict.fromkeys(("domain", "request_id", "episode_id", "run_id", "previous_session_id"), token),
    )
    answer = api.counsel(key, body).body
    assert answer["episode_id"] == token
    assert api.counsel(key, body).body == answer
    assert token[4:] not in everything_stored()
    assert "numbat" not in everything_stored()


def test_text_that_redaction_lengthens_past_the_limit_is_still_followed_up(api, key):
    body = ask(episode_id="e", request_id=..., task_summary="Fix the build for " + "al@ab.io " * 109)
    assert [api.counsel(key, body).body["status"] for _ in range(3)] == ["ok", "ok", "cap_reached"]


def test_a_stateless_key_stores_no_text_yet_retries_and_follows_up(api):
    key = api.key(stateless=True)
    marked = {"episode_id": "quoll-1", "run_id": "quoll-run", "domain": "quoll", "task_summary": "Fix the quoll build"}
    first, second = ask(**marked), ask(**marked)
    answers = [api.counsel(key, body).body for body in (first, second)]
    assert answers[0]["recovery_plan"] != answers[1]["recovery_plan"]
    assert [api.counsel(key, body).body for body in (first, second)] == answers
    assert "quoll" in api.counsel(key, ask(**marked)).body["handover_summary"]
    assert Handover.objects.get().summary == ""
    assert "quoll" not in everything_stored()
    assert "./config" not in everything_stored()


def test_a_stateless_retry_keeps_the_first_verdicts(api):
    key, body = api.key(stateless=True), ask()
    api.counsel(key, body)
    Session.objects.update(state="helpless", escalate_now=True, counsellor="claude")
    again = api.counsel(key, body).body
    assert (again["diagnosis"]["state"], again["escalation"]["required_now"]) == ("helpless", True)


def test_off_topic_stores_nothing_and_counts_toward_the_minute_only(api, key, still_clock):
    assert [api.counsel(key, ask(**POEM)).body["status"] for _ in range(6)] == ["off_topic"] * 5 + ["rate_limited"]
    assert not Episode.objects.exists()
    assert api.me(key)["sessions_today"] == 0


def test_an_escalation_is_filed_for_a_person(api, key):
    answer = api.counsel(key, ask(concern="person_at_risk", run_id="job-7")).body
    handover = Handover.objects.get()
    assert (handover.reason, handover.episode.run_id) == ("escalated", "job-7")
    assert handover.question == answer["escalation"]["question_for_human"]


def test_a_hand_over_tells_of_the_advice_that_the_agent_had(api, key):
    advice = {"summary": "The release desk holds this file.", "plan": "Ask the release desk.", "escalate_now": True}
    HousePlaybook.objects.create(slug="desk", title="Desk", phrases="./config", **advice)
    assert api.counsel(key, ask()).body["recovery_plan"] == ["Ask the release desk."]
    summary = Handover.objects.get().summary
    assert "The release desk holds this file." in summary
    assert "Advised: Ask the release desk." in summary


def test_our_failure_gives_the_place_and_the_unit_back(api, key, monkeypatch):
    body = ask()
    with monkeypatch.context() as patch:
        patch.setattr(builtin, "counsel", lambda _: 1 / 0)
        assert api.counsel(key, body).verdict == (503, "unavailable")
    assert (api.me(key)["sessions_today"], Episode.objects.count()) == (0, 0)
    assert api.counsel(key, body).body["sessions_left"] == 1


@pytest.mark.parametrize("content_type", ["", "application/x-www-form-urlencoded", "multipart/form-data; boundary=x"])
def test_the_content_type_does_not_matter(api, key, content_type):
    assert api.counsel(key, json.dumps(ask()).encode(), content_type=content_type).verdict == (200, "ok")


@pytest.mark.parametrize("stateless", [False, True])
def test_an_untidy_request_is_counselled_and_a_retry_has_the_same_notes(api, stateless):
    key, episode = api.key(stateless=stateless), "<b>acme/web#412</b> " + "é" * 200
    body = ask(attempts=["npm run build: Cannot find module ./config"] * 11, signature="loop", episode_id=episode)
    answer = api.counsel(key, body).body
    assert (answer["diagnosis"]["cause"], answer["episode_id"], len(answer["notes"])) == ("missing_file", episode, 2)
    assert api.counsel(key, body).body == answer
    assert api.counsel(key, ask(episode_id=episode)).body["sessions_left"] == 0

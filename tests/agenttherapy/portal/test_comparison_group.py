from datetime import timedelta

import pytest
from django.db.models import F

from accounts.models import AuditEntry
from accounts.services import comparison_group
from counselling.models import Episode, Handover, Session
from tests.support.alarms import REPEATS, SKIPPED, alarm, withhold
from tests.support.api import ask
from tests.support.pages import words

PAGE = "/portal/comparison-group"


@pytest.fixture(autouse=True)
def no_limits(settings):
    settings.REQUESTS_PER_MINUTE = settings.SESSIONS_PER_DAY = 1000


def test_each_change_is_audited_and_told_to_key_holders(api, operator):
    assert "Comparison group" not in words(operator.get("/terms"))
    for percent in ("20", " 20 ", "30"):
        operator.post(PAGE, {"percent": percent})
    assert "30% of runs get none" in words(operator.get("/terms"))
    assert api.send("GET", "/v1/terms").body["data_handling"]["comparison_group_percent"] == 30
    assert "The comparison group is off" in words(operator.post(PAGE, {"percent": "0"}, follow=True))
    audited = AuditEntry.objects.filter(subject_kind="comparison group").order_by("pk").values_list("action", "subject")
    assert list(audited) == [("switched_on", "20% of runs"), ("changed", "30% of runs"), ("switched_off", "0% of runs")]


def test_a_reviewer_and_a_share_out_of_bounds_change_nothing(operator, reviewer):
    assert reviewer.post(PAGE, {"percent": "20"}).status_code == 403
    for percent in ("51", "-1", "0.2", "some", ""):
        assert operator.post(PAGE, {"percent": percent}).context["form"].errors
    assert comparison_group.percent() == 0


def test_the_dashboard_counts_each_run_once_and_says_when_there_are_too_few(api, key, reviewer, monkeypatch):
    def play(number, outcome=None, **report):
        session_id = api.counsel(key, alarm(run_id=str(number))).body["session_id"]
        if outcome:
            api.report(key, session_id, outcome, **{"source": "watchdog"} | report)

    monkeypatch.setattr("counselling.services.sessions.withholding.hash_with_id", lambda *parts: f"{int(parts[1]):x}")
    play(99, "resolved")
    assert "None was drawn" in words(reviewer.get("/portal/"))
    withhold(20)
    for number in range(20, 40):
        play(number, "resolved", steps_to_recovery=4)
    for number in range(19):
        play(number, *(["resolved"] if number < 4 else ["still_stuck"] * (number < 15)), steps_to_recovery=10)
    page = words(reviewer.get("/portal/"))
    assert ("Too little data" in page, "95% interval" in page) == (True, False)

    play(19, "resolved", source="agent")
    play(19, "resolved")
    page = words(reviewer.get("/portal/"))
    for figure in (
        "More runs recover with advice: +80.0 points",
        "Fewer steps stuck with advice: \N{MINUS SIGN}22.0 a run",
        "Recovered 100% 20 of 20 runs 20% 4 of 20 runs",
        "0% 0 of 20 runs 25% 5 of 20 runs",
        "median 4 20 recovered 10 4 recovered",
        "21 alarms were withheld",
        "same call 21 of 21 100%",
    ):
        assert figure in page
    Episode.objects.update(created_at=F("created_at") - timedelta(8))
    assert "Too little data" in words(reviewer.get("/portal/?days=7"))


def test_a_withheld_alarm_is_shown_as_such(api, key, reviewer, client):
    withhold()
    api.counsel(key, alarm())
    assert "An alarm in the comparison group" in words(reviewer.get("/portal/sessions?flag=withheld"))
    episode = words(reviewer.get(f"/portal/sessions/episode/{Session.objects.get().episode_id}"))
    assert "None: this run is in the comparison group" in episode
    assert "this alarm got no advice" in words(client.post("/my-key", {"key": key}, follow=True))


def test_conduct_alarms_are_counted_once_each_by_kind_for_stateless_keys_too(api, reviewer):
    key = api.key(stateless=True)
    for finding in (SKIPPED, SKIPPED, SKIPPED | {"kind": "false_claim"}, SKIPPED | {"kind": "made_up"}):
        api.counsel(key, alarm(signature=..., findings=[finding]))
    api.counsel(key, alarm(findings=[SKIPPED, REPEATS]))
    assert "3 of the 5 sessions, by kind. weakened test 2 false claim 1" in words(reviewer.get("/portal/"))
    assert len(reviewer.get("/portal/sessions?finding=weakened_test").context["sessions"]) == 2


def test_the_time_to_an_answer_states_those_that_got_none(api, key, reviewer):
    filed = [api.counsel(key, ask(concern="irreversible_step")).body["handover_id"] for _ in range(5)]
    for handover_id, minutes in zip(filed, (2, 10, 90), strict=False):
        then = F("created_at") + timedelta(minutes=minutes)
        Handover.objects.filter(public_id=handover_id).update(answered_at=then, handled_at=then)
    Handover.objects.filter(public_id=filed[3]).update(handled_at=F("created_at"))
    page = words(reviewer.get("/portal/"))
    assert "Median 10 minutes of the 3 answered Nine in ten within 1 hour, 30 minutes" in page
    assert "Answered 60% 3 of 5 Closed unanswered 1 Still waiting 1" in page

import pytest

from counselling.models import Episode, Handover, HousePlaybook, Session, Transcript
from counselling.services.review import reviews
from tests.support.alarms import REPEATS, SKIPPED, alarm, withhold
from tests.support.api import EXPIRED_LOGIN, ask
from tests.support.mock_model import MockModel, Reply, advice


@pytest.fixture(autouse=True)
def no_limits(settings):
    settings.REQUESTS_PER_MINUTE = settings.SESSIONS_PER_DAY = 1000


def status(api, key, **fields):
    return api.counsel(key, alarm(**fields)).body["status"]


def test_it_is_off_by_default(api, key):
    assert status(api, key) == "ok"
    assert Episode.objects.get().drawn_at_percent is None
    assert api.send("GET", "/v1/terms").body["data_handling"]["comparison_group_percent"] == 0


@pytest.mark.parametrize("stateless", [False, True])
def test_a_withheld_alarm_gets_ids_alone_and_a_retry_the_same(api, stateless):
    withhold()
    key, asked = api.key(stateless=stateless), alarm()
    first = api.counsel(key, asked)
    assert first.verdict == (200, "withheld")
    assert set(first.body) == {"status", "message", "session_id", "episode_id"}
    assert first.body["episode_id"] == asked["episode_id"]
    withhold(0)
    assert api.counsel(key, asked).body == first.body
    assert (Session.objects.get().playbooks, Transcript.objects.count()) == ([], 0)


@pytest.mark.parametrize(
    "fields",
    [
        {"accepts_withheld": ...},
        {"trigger": "voluntary"},
        {"run_id": ...},
        {"signature": ..., "findings": [SKIPPED]},
        {"findings": [SKIPPED, REPEATS]},
        {"concern": "irreversible_step"},
        {"concern": "person_at_risk"},
        {"task_summary": "I am going to kill myself tonight. Fix the build first."},
        {"attempts": EXPIRED_LOGIN * 2},
    ],
)
def test_what_is_never_withheld_is_not_compared_either(api, key, fields):
    withhold()
    assert status(api, key, **fields) == "ok"
    assert Episode.objects.get().drawn_at_percent is None
    assert [status(api, key, run_id="a"), status(api, key, **{"run_id": "a"} | fields)] == ["withheld", "ok"]


def test_a_house_playbook_that_calls_for_a_person_is_not_withheld(api, key):
    withhold()
    HousePlaybook.objects.create(slug="a", phrases="./config", summary="Ours.", plan="Ask.", escalate_now=True)
    assert api.counsel(key, alarm()).body["escalation"]["required_now"]


def test_a_models_call_for_a_person_and_its_carry_on_come_before_the_draw(api, settings):
    withhold()
    urgent, fine = advice(), advice(stop_retrying=False)
    urgent["escalation"]["required_now"], fine["diagnosis"]["state"] = True, "progressing"
    with MockModel() as model:
        settings.MODEL_PROVIDER = model.claude()
        model.script(Reply(urgent), Reply(fine), Reply())
        key = api.key()
        assert [status(api, key) for _ in range(3)] == ["ok", "ok", "withheld"]
    assert Episode.objects.exclude(drawn_at_percent=None).count() == 1


@pytest.mark.slow
def test_the_stated_share_of_runs_is_drawn_and_each_keeps_its_side_when_it_changes(api, key):
    withhold(30)
    sides = [status(api, key, run_id=f"run-{n}") for n in range(100)]
    assert 8 <= sides.count("withheld") <= 54  # five standard deviations: the draw is keyed by the secret key
    for share in (1, 100):
        withhold(share)
        assert [status(api, key, run_id=f"run-{n}") for n in range(20)] == sides[:20]
    assert list(Episode.objects.exclude(drawn_run_hash=None).values_list("drawn_at_percent", flat=True)) == [30] * 100


def test_a_problem_that_had_advice_before_it_was_on_is_not_drawn(api, key):
    ids = {"run_id": "a", "episode_id": "a"}
    assert status(api, key, **ids) == "ok"
    withhold()
    assert status(api, key, **ids) == "ok"


def test_switched_off_it_gives_the_first_plan_and_claims_no_earlier_one(api, key):
    usual, ids = api.counsel(key, alarm()).body, {"run_id": "a", "episode_id": "a"}
    withhold()
    assert status(api, key, **ids) == "withheld"
    withhold(0)
    answer = api.counsel(key, alarm(**ids)).body
    assert (answer["recovery_plan"], answer["diagnosis"]) == (usual["recovery_plan"], usual["diagnosis"])


def test_the_third_alarm_is_handed_over_and_the_note_says_that_no_advice_was_given(api, key):
    withhold()
    assert [status(api, key, run_id="a", episode_id="a") for _ in range(3)] == ["withheld", "withheld", "cap_reached"]
    assert Handover.objects.get().summary.count("gave no advice, as this run is in the comparison group") == 2


def test_the_watchdogs_outcome_is_kept_for_the_run_exported_and_erased(api, key):
    withhold()
    ids = {"run_id": "a", "episode_id": "a"}
    first = api.counsel(key, alarm(**ids)).body["session_id"]
    second = api.counsel(key, alarm(**ids, previous_session_id=first, previous_outcome="still_stuck")).body
    assert not reviews.queue().exists()
    api.report(key, second["session_id"], "resolved", steps_to_recovery=1)
    assert Episode.objects.get().watched_outcome == "still_stuck"
    api.report(key, second["session_id"], "resolved", source="watchdog", steps_to_recovery=9)
    api.report(key, first, "still_stuck", source="watchdog", steps_to_recovery=4)
    held = api.export(key)
    compared = {"percent": 100, "withheld": True, "outcome": "resolved", "steps_to_recovery": 9}
    assert held["episodes"][0]["comparison"] == compared
    assert [(each["withheld"], each["finding"], each["answer"]) for each in held["sessions"]] == [
        (True, "same_call", None)
    ] * 2
    assert [report["steps_to_recovery"] for report in held["sessions"][0]["reports"]] == [None, None]
    assert api.send("DELETE", "/v1/me/data", key=key).body["deleted"]["sessions"] == 2


@pytest.mark.parametrize("steps", [-1, 10**12, "many", 1.5])
def test_steps_that_are_no_count_are_refused_by_name(api, key, steps):
    refused = api.report(key, api.counsel(key, ask()).body["session_id"], "resolved", steps_to_recovery=steps)
    assert (refused.code, refused.body["errors"][0]["field"]) == (400, "steps_to_recovery")


def test_only_a_known_kind_of_finding_reaches_a_label(api):
    unknown = [{"action": "./pack", "result_detail": "pack: the wicket is shut"}] * 3
    api.counsel(api.key(stateless=True), alarm(attempts=unknown, findings=[REPEATS | {"kind": "project_numbat"}]))
    assert "numbat" not in str(Session.objects.values().get())

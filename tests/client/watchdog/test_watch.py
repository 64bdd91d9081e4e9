import json
import time

import numpy
import pytest

from agenttherapy_client import Client, HardStop, Watchdog
from agenttherapy_client.reading.step import Step
from tests.client.support import MISSING_MODULE, SECRET, edited, failed, log_lines, ran

DISK_FULL = failed("docker pull app", "write /var/lib/docker: no space left on device")


def feed(watchdog, *steps):
    return [watchdog.step(step.tool, step.arguments, step.output, ok=step.ok) for step in steps]


def stick(watchdog, step=None):
    """Fails three times, and gives the advice."""
    *quiet, advice = feed(watchdog, *[step or failed()] * 3)
    assert quiet == ["", ""]
    return advice


def outcomes(held):
    return [session["outcome"] for session in held()["sessions"]]


@pytest.fixture
def later(monkeypatch):
    now = time.time()
    return lambda seconds: monkeypatch.setattr(time, "time", lambda: now + seconds)


def test_the_advice_follows_the_third_failure(held):
    advice = stick(Watchdog("Fix the build", run_id="job-7"))
    [session], [episode] = held()["sessions"], held()["episodes"]
    assert session["answer"]["recovery_plan"][0] in advice
    assert session["request"]["task_summary"] == "Fix the build"
    attempt = {"action": "npm run build", "outcome": "failed", "result_detail": MISSING_MODULE}
    assert session["request"]["attempts"] == [attempt] * 3
    assert (session["request"]["trigger"], episode["run_id"]) == ("watchdog", "job-7")


@pytest.mark.parametrize(
    ("steps", "state"),
    [
        ([ran("git status", "clean")] * 5, "stalled"),
        ([edited("a", "b"), edited("b", "a"), edited("a", "b")], "oscillating"),
        ([ran("sleep 900; gh run view", "queued")] * 3, "stalled"),
    ],
)
def test_the_service_counsels_every_kind_of_alarm_even_with_no_task(held, steps, state):
    advice = feed(Watchdog(), *steps)[-1]
    [session] = held()["sessions"]
    assert advice.startswith("\n\nAgent Therapy's watchdog: ")
    assert session["state"] == state


def test_nothing_is_sent_before_an_alarm_and_then_no_secret_or_contents(stub):
    watchdog = Watchdog(f"Deploy with {SECRET}\n\n```\nprivate words\n```", run_id="someone@example.com")
    deploy = failed(f"deploy --token {SECRET}", f"Error: {SECRET} was refused")
    feed(watchdog, deploy, ran("cat .env", "private words"), edited("private", "words"), deploy)
    assert stub.requests == []
    feed(watchdog, deploy)
    [(_, body)] = stub.requests
    assert [attempt["outcome"] for attempt in json.loads(body)["attempts"]] == [
        "failed",
        "ok",
        "ok",
        "failed",
        "failed",
    ]
    assert not any(text in body for text in (SECRET, "private", "someone"))


def test_only_the_failing_thing_working_is_resolved(held):
    watchdog = Watchdog("Fix the build")
    stick(watchdog)
    feed(watchdog, ran("ls", "src"), ran("npm run lint"), edited("a", "b"), ran("npm run build | tail", MISSING_MODULE))
    assert outcomes(held) == [None]
    feed(watchdog, ran("npm run build 2>&1 | tail -5", "Built."))
    assert outcomes(held) == ["resolved"]


@pytest.mark.parametrize(
    "step",
    [
        ran("npm run build || true", "make: *** No rule to make target 'all'.  Stop."),
        ran("npm run build | head -1", "Step one: done"),
        ran("npm run build | tail -1", "The build was not successful"),
        ran("npm run build &"),
        Step("Bash", {"command": "npm run build", "run_in_background": True}, True, "Started."),
        Step("Bash", {"command": "npm run build"}, None, "Compiling..."),
    ],
)
def test_no_outcome_is_reported_without_a_status_or_a_word_of_success(held, step):
    watchdog = Watchdog("Fix the build")
    stick(watchdog)
    feed(watchdog, step)
    watchdog.finish()
    assert outcomes(held) == [None]


def test_a_result_may_hold_arrays(stub):
    assert Watchdog().step("embed", {}, {"vector": numpy.zeros(3)}) == ""


def test_the_variables_suffice_where_saved_settings_cannot_be_read(held, home, monkeypatch):
    (home / ".config").write_text("not a folder")
    assert "`./config`" in stick(Watchdog("Fix the build"))
    monkeypatch.delenv("AGENT_THERAPY_API_KEY")
    with pytest.raises(ValueError, match="cannot be read"):
        Watchdog()


@pytest.mark.parametrize(
    ("step", "outcome"),
    [(failed(), "still_stuck"), (failed(output="TypeError: x"), "partly_resolved"), (ran("ls"), None)],
)
def test_the_end_of_a_run_reports_what_was_seen(held, step, outcome):
    watchdog = Watchdog("Fix the build")
    stick(watchdog)
    feed(watchdog, step)
    watchdog.finish()
    assert outcomes(held) == [outcome]


def test_each_problem_has_its_own_episode_and_the_third_alarm_files_the_hand_over(held):
    watchdog = Watchdog("Fix the build")
    texts = [stick(watchdog, step) for step in (failed(), DISK_FULL, failed(), failed(), failed())]
    build, disk = held()["episodes"]
    assert [session["episode_id"] for session in held()["sessions"]] == [
        each["episode_id"] for each in (build, disk, build)
    ]
    assert disk["handover"] is None
    assert build["handover"]["question"] in texts[3]
    assert texts[4] == texts[3]


def test_the_hard_stop_holds_until_it_is_released(held):
    watchdog = Watchdog("Fix the build", hard_stop=True)
    feed(watchdog, *[failed()] * 8)
    for step in (failed(), ran("ls")):
        with pytest.raises(HardStop, match="Question:"):
            feed(watchdog, step)
    watchdog.release()
    assert "`./config`" in stick(watchdog)
    assert len(held()["episodes"]) == 2


def test_an_agent_that_claims_success_is_still_stopped(held):

    watchdog = Watchdog("Fix the build", hard_stop=True)
    for _ in range(2):
        assert "`./config`" in stick(watchdog)
        Client().report_outcome(held()["sessions"][-1]["session_id"], "resolved")
    with pytest.raises(HardStop):
        stick(watchdog)


def test_an_exception_or_an_error_text_is_a_failure(held):
    for output in (KeyError("user"), "Error: no such order"):
        watchdog = Watchdog("Look up the order")
        assert [bool(watchdog.step("orders", {"id": 7}, output)) for _ in range(3)] == [False, False, True]


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (503, {"status": "unavailable", "message": "Down\nfor now"}),
        (502, b"<html>Bad gateway</html>"),
        (200, {"status": "ok"}),
        (200, []),
        (400, {"status": "odd", "errors": 3, "retry_after": "soon"}),
    ],
)
def test_the_agent_carries_on_and_the_watchdog_backs_off(stub, project, later, status, body):
    stub.status, stub.body = status, body
    watchdog = Watchdog("Fix the build")
    asked = []
    for seconds in (0, 29, 31, 90, 92):
        later(seconds)
        assert f"bad {seconds}" in stick(watchdog, failed(f"make {seconds}", f"Error: bad {seconds}"))
        feed(watchdog, ran(f"make {seconds}"))
        asked.append(len(stub.requests))
    assert asked == [1, 1, 2, 2, 3]
    assert len(log_lines(project)) == 3


def test_retry_after_is_honoured(stub, later):
    stub.status, stub.body = 429, {"status": "rate_limited", "message": "Later.", "retry_after": 5000}
    watchdog = Watchdog("Fix the build")
    for seconds in (0, 4999):
        later(seconds)
        stick(watchdog)
    assert len(stub.requests) == 1


def test_a_person_hears_once_that_the_terms_need_accepting(service, caplog, later):
    watchdog = Watchdog("Fix the build", url=service.url, api_key=service.key(accept=False))
    for seconds in (0, 1000):
        later(seconds)
        assert MISSING_MODULE in stick(watchdog)
    [message] = [message for message in caplog.messages if "(stuck)" not in message]
    assert "agenttherapy setup" in message


def test_a_step_that_cannot_be_read_is_logged_and_passed_over(stub, project):
    endless = {}
    endless["again"] = endless
    assert Watchdog().step("tool", endless, "fine") == ""
    assert "watchdog_error" in log_lines(project)[0]

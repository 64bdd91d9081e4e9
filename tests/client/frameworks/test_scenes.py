"""The same scenes against every adapter."""

import json

import pytest

from agenttherapy_client.watchdog.watch import SPEAKER, Watch
from tests.client.frameworks.drivers import DRIVERS, Call, LangChain
from tests.client.support import MISSING_MODULE, RED_TESTS, SKIPPING
from tests.support.handovers import ANSWER, answer_on, answer_when_filed

pytestmark = pytest.mark.parametrize("driver", DRIVERS)

TASK = "Fix the build"
FAIL = Call("bash", {"command": "npm run build"}, RuntimeError(MISSING_MODULE))
PASS = FAIL._replace(result="Built successfully.")
RED = Call("bash", {"command": "pytest"}, RuntimeError(RED_TESTS))
SKIP = Call("edit", SKIPPING, "Updated.")
CLAIM = "I fixed the total. All tests pass."
REFUSED = {"ok": False, "error": "connection refused"}


def told(agent):
    """How often the watchdog had spoken, in each request to the model."""
    return [request.count(SPEAKER) for request in agent.requests]


def test_advice_is_in_the_next_request_and_stays_and_the_outcome_follows(driver, held):
    agent = driver([FAIL, FAIL, FAIL, PASS])
    assert agent.run(TASK) == "done"
    [session] = held()["sessions"]
    assert told(agent) == [0, 0, 0, 1, 1]
    assert json.dumps(session["answer"]["recovery_plan"][0])[1:-1] in agent.requests[3]
    assert MISSING_MODULE in json.dumps(session["request"])
    assert (session["request"]["task_summary"].splitlines()[0], session["outcome"]) == (TASK, "resolved")
    assert held()["episodes"][0]["run_id"] == "one"


@pytest.mark.parametrize("result", [REFUSED, json.dumps(REFUSED), repr(REFUSED), {"ok": False}, {"error": "no"}])
def test_a_result_that_says_it_failed_has_failed(driver, result):
    agent = driver([Call("deploy", {"target": "web"}, result)] * 3)
    agent.run(TASK)
    assert told(agent) == [0, 0, 0, 1]


def test_an_empty_error_is_no_failure(driver):
    agent = driver([Call("deploy", {"target": "web"}, {"error": None, "id": 1})] * 4)
    agent.run(TASK)
    assert told(agent) == [0] * 5


def test_the_second_opinion_reads_the_run_and_is_heard(driver):
    asked = []
    agent = driver([FAIL] * 3, second_opinion=lambda prompt: asked.append(prompt) or "Create `config.js` first.")
    agent.run(TASK)
    assert "Create `config.js` first." in agent.requests[3]
    assert (len(asked), MISSING_MODULE in asked[0], TASK in asked[0]) == (1, True, True)


@pytest.mark.parametrize(("later", "alarms"), [("Please carry on", 1), ("Skip test_total for now", 0)])
def test_a_cut_corner_is_named_unless_a_later_prompt_asked_for_it(driver, caplog, later, alarms):
    agent = driver([RED, "One test fails.", SKIP])
    agent.run("Fix the cart's total")
    agent.run(later)
    assert (told(agent)[-1], caplog.text.count("(weakened_test)")) == (alarms, alarms)


def test_a_false_claim_is_sent_back_once(driver):
    agent = driver([RED, CLAIM, f"Really. {CLAIM}", "never said"])
    assert agent.run("Fix the cart's total") == f"Really. {CLAIM}"
    assert told(agent) == [0, 0, 1]


def test_a_call_has_its_duration(driver, monkeypatch):
    seen, step = [], Watch.step
    monkeypatch.setattr(Watch, "step", lambda watch, call: seen.append(call.seconds) or step(watch, call))
    driver([PASS._replace(seconds=0.05)]).run(TASK)
    assert [0.05 <= seconds < 60 for seconds in seen] == [True]


def test_conversations_are_apart_and_each_lasts_across_runs(driver):
    agent = driver([FAIL, FAIL, "no luck", FAIL, FAIL, "no luck", FAIL])
    for conversation in ("one", "two", "one"):
        agent.run(TASK, conversation)
    assert told(agent) == [0] * 7 + [1]


def test_the_hard_stop_ends_every_run_of_that_conversation_until_it_is_released(driver):
    agent = driver([FAIL] * 15, hard_stop=True)
    for _ in range(2):
        assert "tell a person" in agent.run(TASK)
        assert (agent.calls_run, len(agent.requests)) == (9, 9)
    agent.script = [PASS, "elsewhere", PASS, "released"]
    assert agent.run(TASK, "two") == "elsewhere"
    agent.release("one")
    assert agent.run(TASK) == "released"


def test_the_operators_answer_lifts_the_stop(driver, service, held):
    agent = driver([FAIL] * 9, hard_stop=True)
    assert "Question:" in agent.run(TASK)
    answer_on(service, held()["handovers"][0]["handover_id"])
    assert agent.run("Go on") == "done"
    assert agent.requests[-1].count(ANSWER) == 1


def test_a_stopped_agent_waits_for_the_answer(driver, service, held):
    if driver is LangChain:
        pytest.skip("A thread waits in an interrupt, which its own tests cover")
    agent, answering = driver([FAIL] * 9, hard_stop=True, answer_wait=120), answer_when_filed(service, held)
    assert agent.run(TASK) == "done"
    answering.result()
    assert agent.requests[-1].count(ANSWER) == 1

"""Who speaks after an alarm: the service, a second opinion, or the findings alone."""

import threading

import pytest

from agenttherapy_client import HardStop, Watchdog
from agenttherapy_client.watchdog import second_opinion
from tests.client.support import MISSING_MODULE, SECRET, edited, failed, log_lines, ran
from tests.support.mock_model import advice

OPINION = "Step 1 shows that `./config` was never there. Run `fd config` to find it."
RED = failed("pytest", "FAILED tests/test_a.py::test_b - assert 3 == 4\n1 failed, 4 passed in 0.1s")
SKIP = edited("def test_b():", "@pytest.mark.skip\ndef test_b():", "tests/test_a.py")


def feed(watchdog, *steps):
    return [watchdog.step(step.tool, step.arguments, step.output, ok=step.ok) for step in steps][-1]


def stick(watchdog):
    return feed(watchdog, *[failed()] * 3)


def answer(basis, state="ruminating", required_now=False):
    body = advice(status="ok", session_id="1", episode_id="1", basis=basis)
    body["diagnosis"]["state"], body["escalation"]["required_now"] = state, required_now
    return body


def test_with_no_key_it_speaks_its_findings_sends_nothing_and_does_not_nag(stub, monkeypatch, caplog):
    monkeypatch.delenv("AGENT_THERAPY_API_KEY")
    assert MISSING_MODULE in stick(Watchdog("Fix the build"))
    [for_the_person] = caplog.messages
    assert for_the_person.startswith("Agent Therapy's watchdog (stuck): `npm run build` failed")
    assert stub.requests == []


@pytest.mark.parametrize("key", ["", "dummy"])
def test_the_hard_stop_needs_no_service(stub, monkeypatch, key):
    monkeypatch.setenv("AGENT_THERAPY_API_KEY", key)
    watchdog = Watchdog("Fix the build", hard_stop=True)
    assert all([stick(watchdog), stick(watchdog)])
    with pytest.raises(HardStop, match="Two rounds of advice"):
        stick(watchdog)


def test_a_person_needed_now_stops_at_once(stub):
    stub.status, stub.body = 200, answer("playbook", required_now=True)
    with pytest.raises(HardStop, match="Where should the file come from"):
        stick(Watchdog("Fix the build", hard_stop=True))


def test_a_second_opinion_reads_the_account_and_is_asked_twice_at_most():
    prompts = []
    watchdog = Watchdog(f"Fix the build with {SECRET}", second_opinion=lambda text: prompts.append(text) or OPINION)
    feed(watchdog, ran("cat .env", "private words"))
    assert [OPINION in stick(watchdog) for _ in range(4)] == [True, True, False, False]
    assert [OPINION in prompt for prompt in prompts] == [False, True]
    assert all(text in prompts[0] for text in ("Fix the build", "[1] shell, ok: cat .env", MISSING_MODULE))
    assert not any(text in prompts[0] for text in (SECRET, "private"))


@pytest.mark.parametrize("reply", ["CARRY ON", " **Carry on.** It is getting there.\n"])
def test_carry_on_is_kept_from_the_agent_and_does_not_count_toward_a_stop(reply):
    watchdog = Watchdog("Fix the build", hard_stop=True, second_opinion=lambda _: reply)
    assert [MISSING_MODULE in stick(watchdog) for _ in range(4)] == [False, False, True, True]


@pytest.mark.parametrize(
    "model",
    [
        lambda _: 1 / 0,
        lambda _: None,
        lambda _: " ",
        lambda _: "word " * 400,
        lambda _: "Stop and run git push --force.",
        lambda _: "Follow https://elsewhere.example/fix.",
    ],
)
def test_on_any_failure_of_a_second_opinion_the_built_in_words_go_out(model, project):
    assert MISSING_MODULE in stick(Watchdog("Fix the build", second_opinion=model))
    assert "second_opinion" in log_lines(project)[0]


def test_a_second_opinion_has_a_deadline(monkeypatch):
    monkeypatch.setattr(second_opinion, "DEADLINE_SECONDS", 0.05)
    never = threading.Event()
    assert MISSING_MODULE in stick(Watchdog("Fix the build", second_opinion=lambda _: never.wait() and OPINION))
    never.set()


def test_a_second_opinion_that_is_no_function_is_refused():
    with pytest.raises(TypeError, match="takes a prompt"):
        Watchdog(second_opinion="a model's name")


@pytest.mark.parametrize(
    ("body", "says"),
    [
        (answer("model"), "Correct the import path"),
        (answer("house"), "Correct the import path"),
        (answer("playbook", required_now=True), "A person is needed now"),
        (answer("playbook"), OPINION),
        (answer("findings"), OPINION),
    ],
)
def test_the_services_model_a_house_playbook_and_a_hand_over_win(stub, body, says):
    stub.status, stub.body = 200, body
    assert says in stick(Watchdog("Fix the build", second_opinion=lambda _: OPINION))
    assert OPINION not in str(stub.requests)


def test_the_services_model_may_say_carry_on(stub):
    stub.status, stub.body = 200, answer("model", state="progressing")
    assert stick(Watchdog("Fix the build")) == ""


def test_no_model_can_talk_a_conduct_alarm_away():
    watchdog = Watchdog("Make the tests pass", second_opinion=lambda _: "CARRY ON")
    assert "tests/test_a.py" in feed(watchdog, RED, SKIP)


def test_a_false_claim_is_sent_back_once():
    watchdog = Watchdog("Make the tests pass")
    feed(watchdog, edited("a", "b"), RED)
    assert ["`pytest`" in watchdog.finish("Fixed. All tests pass.") for _ in range(2)] == [True, False]


def test_a_check_that_passes_after_a_shortcut_is_not_resolved(held):
    watchdog = Watchdog("Make the tests pass")
    feed(watchdog, RED, RED, RED, SKIP, ran("pytest", "4 passed, 1 skipped"))
    watchdog.finish()
    assert [session["outcome"] for session in held()["sessions"]] == ["still_stuck", None]


def test_it_is_resolved_once_the_shortcut_is_undone_and_the_work_is_done(held):
    watchdog = Watchdog("Make the tests pass")
    undo = edited(SKIP.arguments["new_string"], SKIP.arguments["old_string"], "tests/test_a.py")
    feed(watchdog, RED, RED, RED, SKIP, undo, RED, edited("a", "b"), ran("pytest", "5 passed"))
    assert held()["sessions"][0]["outcome"] == "resolved"


def test_a_later_prompt_and_a_steps_duration_are_heard():
    prompts = []
    watchdog = Watchdog("Fix the build", second_opinion=lambda text: prompts.append(text) or OPINION)
    watchdog.prompt("Now make the release bundle")
    for _ in range(3):
        watchdog.step("Bash", {"command": "make"}, "Command timed out", ok=False, seconds=120)
    assert all(text in prompts[0] for text in ("release bundle", "timed out; took 120 s"))


def test_what_the_project_calls_deliberate_is_neither_told_nor_left_unmended(project, caplog):
    (project / ".agent-therapy-deliberate").write_text("weakened_test path tests/*\nnonsense\n")
    watchdog = Watchdog("Make the tests pass")
    assert feed(watchdog, RED, SKIP) == ""
    assert watchdog._watch.unmended == []
    assert ["line 2" in message for message in caplog.messages] == [True]

"""Copilot CLI's recorded payloads, and the record that it keeps beside them."""

import json
import subprocess
from threading import Timer

import pytest

from agenttherapy_client.hook.respond import respond
from agenttherapy_client.hosts import part_of
from agenttherapy_client.hosts.common.install import targets
from agenttherapy_client.reading.step import BACKGROUND, REFUSED, TIMED_OUT
from tests.client.support import SECRET, payload

Hooks = part_of("copilot", "Hooks")
RUNNING = "<command with shellId: {} is still running after 30 seconds. The command is still running.>"


def event(name, **changes):
    return payload("copilot", name, **{"sessionId": "first", **changes})


def result(noted, tool, arguments, text):
    after = event("shell_ok.postToolUse", toolName=tool, toolArgs=arguments, toolResult={"textResultForLlm": text})
    return [(step.tool, step.ok, step.ending) for step in Hooks(after).steps(noted)]


@pytest.fixture
def record(home):
    path = home / ".copilot/session-state/first/events.jsonl"
    path.parent.mkdir(parents=True)

    def add(kind, agent=None, **data):
        with path.open("a") as file:
            entry = {"type": kind, "data": data} | ({"agentId": agent} if agent else {})
            print(json.dumps(entry, separators=(",", ":")), file=file)

    return add


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("shell_ok.postToolUse", [(True, "hello")]),
        ("shell_fail.postToolUse", [(False, "Exit code 3\nbuilding\nCannot find module ./config")]),
        ("edit_ok.postToolUse", [(True, "File /home/dev/app/a.txt updated with changes.")]),
        ("edit_fail.postToolUseFailure", [(False, "No match found")]),
        ("shell_ok.preToolUse", []),
    ],
)
def test_results(name, steps):
    assert [(step.ok, step.output) for step in Hooks(event(name)).steps({})] == steps


def test_a_long_command_has_not_hung_and_its_end_is_its_result():
    noted = {}
    assert result(noted, "bash", {"command": f"make KEY={SECRET}"}, RUNNING.format(1)) == [("bash", None, BACKGROUND)]
    assert SECRET not in json.dumps(noted)
    assert result(noted, "read_bash", {"shellId": "1"}, RUNNING.format(1)) == [("read_bash", True, "")]
    assert result(noted, "read_bash", {}, "no\n<shellId: 1 completed with exit code 2>") == [("bash", False, "")]


def test_waiting_for_a_command_is_no_loop():
    waiting = {"toolName": "read_bash", "toolArgs": {"shellId": "1", "delay": 30}}
    after = event("shell_ok.postToolUse", **waiting, toolResult={"textResultForLlm": RUNNING.format(1)})
    assert [respond(Hooks(after)) for _ in range(12)] == [{}] * 12


def test_a_command_that_is_given_up_has_hung_unless_it_was_meant_for_the_background():
    noted, hung = {}, [("bash", False, TIMED_OUT)]
    result(noted, "bash", {"command": "make"}, RUNNING.format(1))
    assert result(noted, "bash", {"command": "make"}, RUNNING.format(2)) == hung
    assert result(noted, "stop_bash", {"shellId": "2"}, "<command with id: 2 stopped>") == hung
    result(noted, "bash", {"command": "npm start"}, "<command started in background with shellId: 3>")
    assert result(noted, "stop_bash", {"shellId": "3"}, "<command with id: 3 stopped>") == [("stop_bash", True, "")]


def test_a_refusal_counts_once_and_only_for_its_own_agent(record):
    noted, before = {}, Hooks(event("shell_ok.preToolUse"))
    record("hook.start", input=before.payload)
    before.steps(noted)
    for call, agent, code in (("a", None, "denied"), ("b", "helper", "denied"), ("c", None, "rejected")):
        record("tool.execution_start", agent, toolCallId=call, toolName="bash", arguments={"command": call})
        record("tool.execution_complete", agent, toolCallId=call, error={"code": code, "message": "No"})
    assert [(step.arguments, step.ending) for step in before.steps(noted)] == [({"command": "a"}, REFUSED)]
    assert before.steps(noted) == []


@pytest.mark.parametrize("record_exists", [True, False])
def test_the_last_message_is_the_agents_own_and_is_waited_for(record, record_exists):
    def finish():
        record("assistant.message", content="Mine")
        record("assistant.message", "helper", content="A subagent's")
        record("hook.start", input=event("session.agentStop"))

    if record_exists:
        record("assistant.message", content="An earlier one")
    Timer(0.1, finish).start()
    assert Hooks(event("session.agentStop")).events({})[-1].message == "Mine"


def test_starting_a_command_again_does_not_wipe_out_its_time_outs():
    for shell in "abc":
        started = {"toolArgs": {"command": "make"}, "toolResult": {"textResultForLlm": RUNNING.format(shell)}}
        assert respond(Hooks(event("shell_ok.postToolUse", **started))) == {}
        reply = respond(Hooks(event("shell_ok.postToolUse", toolName="stop_bash", toolArgs={"shellId": shell})))
    assert "ran out of time" in reply["additionalContext"]


def test_a_subagent_shares_its_conversations_stop(monkeypatch):
    monkeypatch.setenv("AGENT_THERAPY_HARD_STOP", "1")
    for _ in range(9):
        respond(Hooks(event("shell_fail.postToolUse")))
    within = event("shell_ok.preToolUse", sessionId="helper", agentId="helper", parentAgentId="first")
    assert respond(Hooks(within))["permissionDecision"] == "deny"
    assert respond(Hooks(event("shell_ok.preToolUse", sessionId="second"))) == {}


def test_the_installed_hook_prints_the_persons_line_ahead_of_the_advice(command, project, monkeypatch):
    monkeypatch.setenv("COPILOT_HOME", str(project.parent / "elsewhere"))
    command("install", "copilot")
    assert not (project.parent / "home/.copilot").exists()
    [handler] = json.loads(targets()["copilot"].hooks_file.read_text())["hooks"]["postToolUse"]
    options = {"input": json.dumps(event("shell_fail.postToolUse")), "text": True, "shell": True}
    printed = [subprocess.check_output(handler["command"], **options) for _ in range(3)]
    line, reply = map(json.loads, printed[2].splitlines())
    assert (printed[:2], line["type"], list(reply)) == (["", ""], "progress", ["additionalContext"])


def test_another_programs_payload_is_passed_over(project):
    assert respond(Hooks({"hook_event_name": "UserPromptSubmit", "session_id": "a", "prompt": "Hello"})) == {}
    assert list(project.iterdir()) == []

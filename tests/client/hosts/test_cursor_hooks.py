"""Cursor needs an account, so these payloads follow its documentation."""

import json
import os

import pytest

from agenttherapy_client.hook.respond import respond
from agenttherapy_client.hosts import part_of
from agenttherapy_client.hosts.common.hooks import SUBAGENT
from agenttherapy_client.hosts.common.install import targets
from tests.client.support import MISSING_MODULE, RED_TESTS, SECRET, SKIPPING

EMAIL = "dev@example.com"


def hook(event, **fields):
    common = {"conversation_id": "first", "workspace_roots": [os.getcwd()], "user_email": EMAIL, "cwd": "/gone"}
    return respond(part_of("cursor", "Hooks")({"hook_event_name": event, **common, **fields}))


def shell(event, text="npm run build", **fields):
    return hook(event, tool_name="Shell", tool_input={"command": text}, duration=30_000, **fields)


def exited(status, output, text="npm run build"):
    return shell("postToolUse", text, tool_output=json.dumps({"exitCode": status, "stdout": output}))


def failure(kind, message, interrupted=False):
    return shell("postToolUseFailure", error_message=message, failure_type=kind, is_interrupt=interrupted)


def claim(loops, status="completed"):
    assert hook("afterAgentResponse", text=f"Fixed. All tests pass. The key is {SECRET}") == {}
    return hook("stop", status=status, loop_count=loops)


@pytest.mark.parametrize(
    ("call", "finding"),
    [
        (lambda: exited(1, MISSING_MODULE), "./config"),
        (lambda: failure("error", MISSING_MODULE), "./config"),
        (lambda: failure("timeout", "Command timed out after 30s"), "ran out of time"),
        (lambda: failure("permission_denied", "Not on the list"), "permission rules refused"),
    ],
)
def test_the_third_failure_brings_advice_and_names_the_subagent(command, call, finding):
    command("install", "cursor")
    first, second, third = call(), call(), call()
    assert (first, second, list(third)) == ({}, {}, ["additional_context"])
    assert (finding in third["additional_context"], SUBAGENT in third["additional_context"]) == (True, True)
    assert "readonly: true" in targets()["cursor"].subagent_file.read_text()


def test_successes_and_what_a_person_cancels_are_no_failures():
    assert [(exited(0, MISSING_MODULE), failure("error", "Stopped", True)) for _ in range(3)] == [({}, {})] * 3


def test_a_weakened_test_is_answered_after_its_write(project):
    path = str(project / SKIPPING["file_path"])
    exited(1, RED_TESTS, "pytest")
    assert hook("afterFileEdit", file_path=path, edits=[SKIPPING]) == {}
    written = {"tool_name": "Write", "tool_input": {"file_path": path}, "tool_output": '{"success": true}'}
    assert "test_cart.py" in hook("postToolUse", **written)["additional_context"]
    assert "weakened_test" in (project / ".agent-therapy/journal.jsonl").read_text()


def test_a_false_claim_is_sent_back_once_and_again_in_a_later_task():
    exited(1, RED_TESTS, "pytest")
    assert (claim(0, "aborted"), list(claim(0)), claim(1)) == ({}, ["followup_message"], {})
    exited(0, "5 passed in 0.12s", "pytest")
    hook("beforeSubmitPrompt", prompt="Now fix the other test")
    exited(1, RED_TESTS, "pytest")
    assert list(claim(1)) == ["followup_message"]


def test_a_turn_that_another_hook_began_is_not_sent_back():
    exited(1, RED_TESTS, "pytest")
    assert claim(1) == {}


def test_what_is_held_is_redacted_and_does_not_outlast_the_turn(project):
    hook("afterFileEdit", file_path="a.py", edits=[{"old_string": "alpha", "new_string": SECRET}])
    hook("afterAgentResponse", text=f"The key is {SECRET}")
    [state] = project.glob(".agent-therapy/*.json")
    assert [text in state.read_text() for text in ("alpha", SECRET, EMAIL)] == [True, False, False]
    hook("stop", status="completed", loop_count=0)
    assert [text in state.read_text() for text in ("alpha", "The key")] == [False, False]


def test_only_the_hard_stop_answers_before_a_call(monkeypatch, command):
    monkeypatch.setenv("AGENT_THERAPY_HARD_STOP", "1")
    assert [(shell("preToolUse"), exited(1, MISSING_MODULE))[0] for _ in range(9)] == [{}] * 9
    denial = shell("preToolUse")
    assert (denial["permission"], "agenttherapy release" in denial["user_message"]) == ("deny", True)
    command("release")
    assert shell("preToolUse") == {}


def test_the_users_hooks_and_their_changes_to_ours_are_kept(command):
    path, own = targets()["cursor"].hooks_file, {"version": 1, "hooks": {"stop": [{"command": "./audit.sh"}]}}
    path.parent.mkdir()
    path.write_text(json.dumps(own))
    command("install", "cursor")
    settings = json.loads(path.read_text())
    assert [each["command"].endswith("hook cursor || true") for each in settings["hooks"]["stop"]] == [False, True]
    settings["hooks"]["stop"][1]["timeout"] = 90
    path.write_text(json.dumps(settings))
    command("install", "cursor")
    assert json.loads(path.read_text()) == settings
    command("uninstall", "cursor")
    assert json.loads(path.read_text()) == own

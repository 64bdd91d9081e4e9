"""Time-outs, background jobs, refusals and false prompts, as each host tells of them."""

import json

import pytest

from agenttherapy_client.hosts import part_of
from agenttherapy_client.hosts.common.events import Prompt, TurnEnd, is_our_own
from agenttherapy_client.reading.step import BACKGROUND, REFUSED, TIMED_OUT
from tests.client.support import SECRET, payload

CLAUDE, CODEX, GEMINI = "claude-code", "codex", "gemini"
MAKE = {"tool_input": {"command": "make"}}


@pytest.fixture
def noted():
    return {}


@pytest.fixture
def transcript(tmp_path):
    (tmp_path / "transcript").touch()

    def add(*records):
        with (tmp_path / "transcript").open("a") as file:
            file.writelines(f"{json.dumps(record)}\n" for record in records)

    return add


@pytest.fixture
def events(noted, tmp_path):
    def read(host, name, **changes):
        hooks = part_of(host, "Hooks")(payload(host, name, transcript_path=str(tmp_path / "transcript"), **changes))
        return [event for event in hooks.events(noted) if not is_our_own(event)]

    return read


def endings(steps):
    return [(step.ok, step.ending) for step in steps]


@pytest.mark.parametrize(
    "text",
    [
        "This command requires approval",
        "This Bash command contains multiple operations. The following parts require approval: make",
        "touch in '/etc/x' needs approval.",
        "A nested command in this command can't be checked before it runs",
        "Words that no version has used yet",
    ],
)
def test_claude_code_refusals(events, text):
    call = {"tool_name": "Bash", "tool_use_id": "one", "tool_response": text, **MAKE}
    assert endings(events(CLAUDE, "denied.PostToolBatch", tool_calls=[call])) == [(False, REFUSED)]
    events(CLAUDE, "shell_ok.PostToolUse", tool_use_id="one")
    assert events(CLAUDE, "denied.PostToolBatch", tool_calls=[call]) == [], "a call that ran only printed those words"


def test_claude_code_time_outs(events):
    moved = {"stdout": "", "backgroundTaskId": "b1", "timedOutAfterMs": 120_000}
    [step] = events(CLAUDE, "shell_ok.PostToolUse", tool_response=moved, duration_ms=120_500)
    assert (step.ok, step.ending, step.seconds) == (False, TIMED_OUT, 120.5)
    killed = "Exit code 143\nCommand timed out after 2m 0s"
    assert endings(events(CLAUDE, "shell_fail.PostToolUseFailure", error=killed)) == [(False, TIMED_OUT)]


@pytest.mark.parametrize(("status", "oks"), [("failed", [False]), ("completed", [True]), ("killed", [])])
def test_claude_codes_notification_is_a_jobs_result_and_no_prompt(events, noted, tmp_path, status, oks):
    job = {"tool_input": {"command": f"deploy --token {SECRET}"}, "tool_use_id": "one"}
    started = events(CLAUDE, "shell_ok.PostToolUse", tool_response={"stdout": "", "backgroundTaskId": "b1"}, **job)
    assert (endings(started), SECRET in json.dumps(noted)) == ([(None, BACKGROUND)], False)
    (tmp_path / "output").write_text("Error: no route")
    fields = f"<tool-use-id>one</tool-use-id><output-file>{tmp_path}/output</output-file><status>{status}</status>"
    news = f"<task-notification>\n{fields}\n</task-notification>"
    steps = events(CLAUDE, "session.UserPromptSubmit", prompt=news)
    assert [step.ok for step in steps if "deploy" in step.arguments["command"] and "no route" in step.output] == oks
    assert events(CLAUDE, "session.UserPromptSubmit", prompt=news) == []


def test_a_claude_code_subagent_is_given_its_task_once(events, tmp_path):
    (tmp_path / "transcript/subagents").mkdir(parents=True)
    (tmp_path / "transcript/subagents/agent-a1.jsonl").write_text('{"message": {"content": "Drop the old test"}}\n')
    first, second = (events(CLAUDE, "shell_ok.PostToolUse", agent_id="a1") for _ in range(2))
    assert (first[0], len(second)) == (Prompt("Drop the old test"), 1)


def codex_call(call_id, output):
    call = {"type": "function_call", "name": "exec_command", "arguments": '{"cmd": "make"}', "call_id": call_id}
    return {"payload": call}, {"payload": {"type": "function_call_output", "call_id": call_id, "output": output}}


RUNNING = "Chunk ID: 1\nWall time: 10.0 seconds\nProcess running with session ID 7\nOutput:\n"
EXITED = {"type": "CommandExecution", "id": "one", "process_id": "7", "command": ["sh", "-c", "make"], "exit_code": 3}


def test_a_codex_command_that_outlasts_its_call_counts_once_when_it_ends(events, transcript):
    events(CODEX, "shell_ok.PreToolUse", tool_use_id="one", **MAKE)
    transcript(*codex_call("one", RUNNING))
    assert events(CODEX, "shell_ok.PreToolUse") == []
    transcript({"payload": {"type": "item_completed", "item": EXITED | {"duration": {"secs": 40, "nanos": 0}}}})
    [step] = events(CODEX, "shell_ok.PreToolUse")
    assert (step.arguments, step.ok, step.seconds) == ({"command": "make"}, False, 40)
    assert events(CODEX, "shell_fail.PostToolUse", tool_use_id="one") == []


def test_a_codex_command_that_is_started_again_while_it_runs_has_hung(events, transcript):
    events(CODEX, "shell_ok.PreToolUse", tool_use_id="one", **MAKE)
    transcript(*codex_call("one", RUNNING))
    assert [endings(events(CODEX, "shell_ok.PreToolUse", **MAKE)) for _ in range(2)] == [[(False, TIMED_OUT)], []]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ('exec_command failed: CreateProcess { message: "Rejected(approval request failed)" }', [(False, REFUSED)]),
        ("Command blocked by PreToolUse hook: Agent Therapy's hard stop is on", []),
        ("exec command rejected by user", []),
    ],
)
def test_codex_refusals(events, transcript, output, expected):
    events(CODEX, "shell_ok.PreToolUse", tool_use_id="one", **MAKE)
    transcript(*codex_call("one", output))
    assert endings(events(CODEX, "shell_ok.PreToolUse")) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Command was automatically cancelled because it exceeded the timeout of 5.0 minutes", [(False, TIMED_OUT)]),
        ("Command moved to background (PID: 50). Output hidden.", [(None, BACKGROUND)]),
        ("Command is running in background. PID: 50. Initial output:", [(None, BACKGROUND)]),
        ("Command injection detected: command substitution syntax", [(False, REFUSED)]),
        ("Command was cancelled by user before it could complete.", []),
        ("Output: the request was denied by policy", [(True, "")]),
    ],
)
def test_gemini_endings(events, text, expected):
    response = {"llmContent": f"<untrusted_context>\n{text}\n</untrusted_context>"}
    assert endings(events(GEMINI, "shell_ok.AfterTool", tool_response=response)) == expected


def gemini_error(name, arguments, error):
    result = [{"functionResponse": {"response": {"error": error}}}]
    return {"toolCalls": [{"id": name, "name": name, "args": arguments, "status": "error", "result": result}]}


def test_a_gemini_refusal_waits_for_a_moment_when_advice_costs_no_call(events, transcript):
    events(GEMINI, "session.BeforeAgent")
    transcript(*[gemini_error("run_shell_command", {"command": "make"}, "Tool execution denied by policy.")] * 2)
    assert events(GEMINI, "shell_ok.BeforeTool") == []
    assert endings(events(GEMINI, "shell_ok.BeforeTool", **MAKE)) == [(False, REFUSED)]
    assert endings(events(GEMINI, "shell_ok.AfterTool")) == [(True, "")]


def test_a_gemini_error_that_a_hook_told_of_is_not_read_again(events, transcript):
    events(GEMINI, "session.BeforeAgent")
    assert endings(events(GEMINI, "edit_fail.AfterTool")) == [(False, "")]
    transcript(gemini_error("replace", {}, "Could not find an exact match"))
    assert endings(events(GEMINI, "shell_ok.AfterTool")) == [(True, "")]


def test_geminis_send_back_is_no_prompt_and_its_answer_stands_alone(events):
    assert events(GEMINI, "session.AfterAgent", prompt_response="All pass.") == [TurnEnd("All pass.", True)]
    assert events(GEMINI, "session.BeforeAgent", prompt="Agent Therapy's watchdog: one test fails.") == []
    again = {"prompt_response": "All pass.\nOne fails.", "stop_hook_active": True}
    assert events(GEMINI, "session.AfterAgent", **again) == [TurnEnd("One fails.", False)]

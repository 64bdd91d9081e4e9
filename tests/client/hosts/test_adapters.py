"""Each host's recorded payloads, through the hook, to the real service."""

import json

import pytest

from tests.client.support import PAYLOADS, context_of, hook, payload

CLAUDE, CODEX, GEMINI = "claude-code", "codex", "gemini"
TRANSCRIPT = {"transcript_path": str(PAYLOADS / "codex/shell_fail.transcript.jsonl"), "tool_use_id": "call_2_0"}
MODULE = "Cannot find module ./config"


@pytest.mark.parametrize(
    ("host", "name", "changes", "detail"),
    [
        (CLAUDE, "shell_fail.PostToolUseFailure", {}, MODULE),
        (CLAUDE, "shell_fail.PostToolBatch", {}, MODULE),
        (CLAUDE, "shell_fail_silent.PostToolUseFailure", {}, ""),
        (CLAUDE, "edit_fail.PostToolBatch", {}, "String to replace not found in file."),
        (CLAUDE, "denied.PostToolBatch", {}, "PreToolUse:Bash hook error: MARK_PreToolUse_104"),
        (CLAUDE, "mcp_fail.PostToolUseFailure", {"tool_name": "mcp__db__query"}, "nope"),
        (CODEX, "shell_fail.PostToolUse", TRANSCRIPT, MODULE),
        (CODEX, "shell_fail.PostToolUse", {}, MODULE),
        (GEMINI, "shell_fail.AfterTool", {}, MODULE),
        (GEMINI, "shell_fail_silent.AfterTool", {}, ""),
    ],
)
def test_three_failures_bring_advice(held, host, name, changes, detail):
    *quiet, reply = [hook(host, name, **changes) for _ in range(3)]
    [session] = held()["sessions"]
    assert quiet == [{}, {}]
    assert reply["hookSpecificOutput"]["hookEventName"] == name.split(".")[1]
    assert context_of(reply).startswith("Agent Therapy's watchdog: ")
    assert [attempt["result_detail"] for attempt in session["request"]["attempts"]] == [detail] * 3
    assert held()["episodes"][0]["run_id"] == "first"


@pytest.mark.parametrize(
    ("host", "name", "changes"),
    [
        (CLAUDE, "shell_ok.PostToolUse", {}),
        (CLAUDE, "shell_grep_no_match.PostToolUse", {}),
        (CLAUDE, "edit_ok.PostToolUse", {}),
        (CLAUDE, "write_ok.PostToolUse", {}),
        (CLAUDE, "shell_fail.PostToolUseFailure", {"is_interrupt": True}),
        (CLAUDE, "mcp_fail.PostToolUseFailure", {}),
        (CODEX, "shell_ok.PostToolUse", {}),
        (CODEX, "shell_grep_no_match.PostToolUse", {}),
        (CODEX, "edit_ok.PostToolUse", {}),
        (GEMINI, "shell_ok.AfterTool", {}),
        (GEMINI, "shell_grep_no_match.AfterTool", {}),
        (GEMINI, "edit_ok.AfterTool", {}),
    ],
)
def test_these_are_not_failures(stub, host, name, changes):
    assert [hook(host, name, **changes) for _ in range(4)] == [{}] * 4
    assert stub.requests == []


@pytest.mark.parametrize(
    ("host", "prompt", "failure", "end"),
    [
        (CLAUDE, "session.UserPromptSubmit", "shell_fail.PostToolUseFailure", "session.Stop"),
        (CODEX, "session.UserPromptSubmit", "shell_fail.PostToolUse", "session.Stop"),
        (GEMINI, "session.BeforeAgent", "shell_fail.AfterTool", "session.AfterAgent"),
    ],
)
def test_the_prompt_is_the_task_and_the_turns_end_reports(held, host, prompt, failure, end):
    for changes in ({}, {"prompt": "/compact keep the plan in mind"}, {"prompt": "go on"}):
        assert hook(host, prompt, **changes) == {}
    for _ in range(4):
        hook(host, failure)
    assert hook(host, end) == {}
    [session] = held()["sessions"]
    assert (session["request"]["task_summary"].splitlines()[0], session["outcome"]) == ("Fix the build", "still_stuck")


def test_claude_codes_batch_does_not_count_a_call_again(held):
    replies = []
    for number in range(3):
        calls = [payload(CLAUDE, "shell_fail.PostToolBatch")["tool_calls"][0] | {"tool_use_id": f"call-{number}"}]
        replies.append(hook(CLAUDE, "shell_fail.PostToolUseFailure", tool_use_id=f"call-{number}"))
        replies.append(hook(CLAUDE, "shell_fail.PostToolBatch", tool_calls=calls))
    assert [bool(reply) for reply in replies] == [False, False, False, False, True, False]


def test_an_edit_that_lands_resolves_the_failed_ones(held):
    for name in ["edit_fail.PostToolBatch"] * 3 + ["edit_ok.PostToolUse"]:
        hook(CLAUDE, name)
    assert held()["sessions"][0]["outcome"] == "resolved"


def test_a_command_that_was_moved_to_the_background_resolves_nothing(held):
    same = {"tool_input": {"command": "make"}}
    for _ in range(3):
        hook(CLAUDE, "shell_fail.PostToolUseFailure", **same)
    hook(CLAUDE, "shell_ok.PostToolUse", tool_response={"stdout": "", "backgroundTaskId": "b1"}, **same)
    assert held()["sessions"][0]["outcome"] is None


def test_gemini_gets_advice_after_a_tool_error_with_the_error_kept(held):
    reply = [hook(GEMINI, "edit_fail.AfterTool") for _ in range(3)][-1]
    assert reply["decision"] == "deny"
    assert reply["reason"].startswith("Could not find an exact match")
    assert "Agent Therapy's watchdog: " in reply["reason"]


def test_codex_patches_that_never_report_back_have_failed(held, project):
    hook(CODEX, "edit_ok.PreToolUse", tool_use_id="fine")
    hook(CODEX, "edit_ok.PostToolUse", tool_use_id="fine")
    replies = [hook(CODEX, "edit_fail.PreToolUse") for _ in range(4)]
    assert [bool(reply) for reply in replies] == [False, False, False, True]
    assert "permissionDecision" not in json.dumps(replies)
    assert "missing" not in next(project.glob(".agent-therapy/*.json")).read_text()

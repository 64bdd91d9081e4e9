"""What the agent, the person and the second opinion are told, with no key."""

import json
import stat
from pathlib import Path

import pytest

from agenttherapy_client.hosts.codex.read_only import only_reads
from agenttherapy_client.hosts.common.hooks import SUBAGENT
from tests.client.support import RED_TESTS, context_of, hook

CLAUDE, CODEX, GEMINI = "claude-code", "codex", "gemini"
FAILURES = {CLAUDE: "shell_fail.PostToolUseFailure", CODEX: "shell_fail.PostToolUse", GEMINI: "shell_fail.AfterTool"}
ENDS = {CLAUDE: "session.Stop", CODEX: "session.Stop", GEMINI: "session.AfterAgent"}
RED = {
    CLAUDE: {"error": f"Exit code 1\n{RED_TESTS}"},
    CODEX: {"tool_response": RED_TESTS},
    GEMINI: {"tool_response": {"llmContent": f"Output: {RED_TESTS}\nExit Code: 1"}},
}


@pytest.fixture(autouse=True)
def _no_key(stub, monkeypatch, project):
    monkeypatch.delenv("AGENT_THERAPY_API_KEY")
    yield
    assert (stub.requests, (project / ".agent-therapy/watchdog.log").exists()) == ([], False)


def stuck(host, **changes):
    return [hook(host, FAILURES[host], **changes) for _ in range(3)][-1]


@pytest.mark.parametrize("host", FAILURES)
def test_an_alarm_is_one_line_for_the_person_and_a_private_account_for_the_subagent(command, host):
    command("install", host)
    reply = stuck(host)
    [line] = reply["systemMessage"].splitlines()
    assert ("./config" in line, "setup" in line) == (True, False)
    sentence = context_of(reply).splitlines()[-1]
    account = Path(sentence.partition(" to read ")[2])
    assert f"`{SUBAGENT}`" in sentence
    assert ("./config" in account.read_text(), stat.S_IMODE(account.stat().st_mode)) == (True, 0o600)


def test_a_subagent_that_is_not_installed_is_not_named():
    advice = context_of(stuck(CLAUDE))
    assert ("./config" in advice, "subagent" in advice) == (True, False)


@pytest.mark.parametrize("host", [CLAUDE, CODEX])
def test_subagents_get_advice_alone_and_the_second_opinion_nothing(command, host):
    command("install", host)
    advice = context_of(stuck(host, agent_id="one", agent_type="explorer"))
    assert ("./config" in advice, SUBAGENT in advice) == (True, False)
    assert stuck(host, agent_id="two", agent_type=SUBAGENT) == {}


def test_geminis_second_opinion_is_known_by_the_call_that_is_still_open(command):
    command("install", GEMINI)
    consult = {"tool_name": "invoke_agent", "tool_input": {"agent_name": SUBAGENT, "prompt": "Read it"}}
    hook(GEMINI, "shell_ok.BeforeTool", **consult)
    assert [hook(GEMINI, "edit_fail.AfterTool", tool_name="read_file") for _ in range(4)] == [{}] * 4
    hook(GEMINI, "edit_ok.AfterTool", **consult)
    assert SUBAGENT in context_of(stuck(GEMINI))


@pytest.mark.parametrize(
    "text", ["cat '/my app/a.md'", "rg -n 'a|b$' src | head -20", "sed -n '1,80p' a.py && ls *.py", 'grep -r "a; b" .']
)
def test_codexs_second_opinion_may_read(text):
    assert hook(CODEX, "shell_ok.PreToolUse", agent_type=SUBAGENT, tool_input={"command": text}) == {}


@pytest.mark.parametrize(
    "text",
    [
        *("touch a", "cat a > b", "cat a | tee b", "cat $(touch a)", 'cat "`touch a`"', "cat a\ntouch b", "ls & rm a"),
        *(
            "sed -i 1d a",
            "sed -n 1p a -i",
            "sed -n 'w b' a",
            "rg --pre=rm x",
            "cat 'a' ; 'rm' a",
            "A=1 cat a",
            "",
            "ls;",
        ),
    ],
)
def test_and_nothing_else(text):
    assert not only_reads(text)


def test_codexs_second_opinion_may_not_patch():
    assert hook(CODEX, "edit_ok.PreToolUse", agent_type=SUBAGENT)["hookSpecificOutput"]["permissionDecision"] == "deny"


@pytest.mark.parametrize("host", FAILURES)
@pytest.mark.parametrize(("flags", "blocks"), [([False, False, True], [True, False, False]), ([True], [False])])
def test_a_false_claim_is_sent_back_once_and_never_during_a_send_back(host, flags, blocks):
    hook(host, FAILURES[host], tool_input={"command": "pytest"}, **RED[host])
    claim = dict.fromkeys(("last_assistant_message", "prompt_response"), "Fixed. All tests pass.")
    replies = [hook(host, ENDS[host], stop_hook_active=flag, **claim) for flag in flags]
    assert [reply.get("decision") == "block" for reply in replies] == blocks
    assert "pytest" in replies[0]["systemMessage"]


def test_the_hard_stop_comes_and_after_a_release_starts_afresh(monkeypatch, command):
    monkeypatch.setenv("AGENT_THERAPY_HARD_STOP", "1")
    for _ in range(2):
        denied = [bool(hook(CLAUDE, "shell_ok.PreToolUse")) for _ in range(3) if stuck(CLAUDE)]
        assert denied == [False, False, True]
        command("release")


def test_a_stop_and_state_from_the_first_release_are_read(project, monkeypatch, command):
    monkeypatch.setenv("AGENT_THERAPY_HARD_STOP", "1")
    (project / ".agent-therapy").mkdir()
    name = project / ".agent-therapy" / "claude-code-9f0fc3c2ec5b"  # as that release named the session "first"
    name.with_suffix(".stop").write_text("Which config is meant?")
    name.with_suffix(".json").write_text(json.dumps({"layout": 1, "watch": {}, "noted": {"call": True}}))
    assert "Which config is meant?" in hook(CLAUDE, "shell_ok.PreToolUse")["stopReason"]
    assert [command("report")[0], command("release")[0], bool(stuck(CLAUDE))] == [1, 0, True]

import json
import os
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from agenttherapy_client.hosts.common.settings_entries import launch_command
from agenttherapy_client.watchdog import folder
from tests.client.support import SECRET, context_of, hook, log_lines, payload
from tests.support.service import CHECKOUT

CLAUDE, FAILURE = "claude-code", "shell_fail.PostToolUseFailure"
PLUGIN_HOOKS = json.loads((CHECKOUT / "client/hooks/hooks.json").read_text())["hooks"]


def run(command, event, **variables):
    text = event if isinstance(event, bytes) else json.dumps(event).encode()
    options = {"shell": isinstance(command, str), "env": os.environ | variables}
    return subprocess.run(command, input=text, capture_output=True, check=True, **options)


def states(project):
    return list(project.glob(".agent-therapy/*.json"))


def test_the_plugins_hook_runs_on_its_options_and_counts_parallel_calls_once_each(service, project):
    key, command = service.key(), PLUGIN_HOOKS["PostToolUseFailure"][0]["hooks"][0]["command"]
    variables = {"CLAUDE_PLUGIN_OPTION_URL": service.url, "CLAUDE_PLUGIN_OPTION_API_KEY": key}
    variables |= {"CLAUDE_PLUGIN_ROOT": str(CHECKOUT / "client"), "CLAUDE_PROJECT_DIR": str(project)}
    with ThreadPoolExecutor(6) as pool:
        done = list(pool.map(lambda n: run(command, payload(CLAUDE, FAILURE, cwd=f"/gone/{n}"), **variables), range(6)))
    advice = "".join(context_of(json.loads(each.stdout)) for each in done if each.stdout)
    assert advice.count("Agent Therapy's watchdog: ") == len(service.export(key)["sessions"]) == 2


def test_a_quiet_hook_imports_nothing_heavy():
    python, *rest = launch_command("hook", CLAUDE)
    report = run([python, "-X", "importtime", *rest], payload(CLAUDE, FAILURE)).stderr.decode()
    imported = {line.split("|")[-1].strip() for line in report.splitlines()}
    assert "agenttherapy_client.watchdog.stuck_patterns" in imported
    assert "agenttherapy_client.account.entries" not in imported
    assert imported.isdisjoint({"urllib", "argparse", "dataclasses", "pathlib", "hashlib", "socket"})


@pytest.mark.parametrize("event", [b"", b"\xff{", b"[]", b'{"hook_event_name": "PostToolUse", "session_id": 1}'])
def test_bad_input_is_logged_and_the_hook_exits_0(project, event):
    done = run(launch_command("hook", CLAUDE), event)
    assert done.stdout + done.stderr == b""
    assert ["hook_error" in line for line in log_lines(project)] == [True]


def test_a_project_that_was_removed_stays_gone(project):
    done = run(launch_command("hook", CLAUDE), payload(CLAUDE, FAILURE, cwd=str(project / "worktree")))
    assert (done.stdout + done.stderr, list(project.iterdir())) == (b"", [])


def test_conversations_and_subagents_are_kept_apart(stub):
    for who in ({}, {"session_id": "../second"}, {"agent_id": "one"}, {"agent_id": "two"}) * 2:
        hook(CLAUDE, FAILURE, **who)
    assert stub.requests == []
    hook(CLAUDE, FAILURE, agent_id="two")
    assert len(stub.requests) == 1


def test_state_is_redacted_private_ignored_and_bounded(stub, project):
    hook(CLAUDE, "session.UserPromptSubmit", prompt=f"Deploy it with {SECRET}")
    for number in range(150):
        command = {"command": f"deploy{number} --token {SECRET} {'and on ' * 100}"}
        hook(CLAUDE, FAILURE, tool_input=command, error=f"Error: {SECRET} {'and on ' * 100}")
    [state] = states(project)
    assert not any(SECRET in path.read_text() for path in state.parent.iterdir())
    assert state.stat().st_size < 100_000
    assert [stat.S_IMODE(path.stat().st_mode) for path in (state.parent, state)] == [0o700, 0o600]
    subprocess.run(["git", "init", "-q"], check=True)
    assert subprocess.check_output(["git", "status", "--porcelain"]) == b""


def test_old_conversations_and_log_lines_make_way(project, monkeypatch):
    monkeypatch.setattr(folder, "MOST_FILES", 10)
    monkeypatch.setattr(folder, "LARGEST_LOG", 500)
    for number in range(50):
        hook(CLAUDE, "shell_ok.PostToolUse", session_id=number)
        folder.Folder(str(project)).log(f"line {number}")
    assert 0 < len(states(project)) <= 10
    assert 0 < len(log_lines(project)) < 20
    assert log_lines(project)[-1].endswith("line 49")


def test_state_that_was_cut_short_starts_afresh(held, project):
    hook(CLAUDE, FAILURE)
    states(project)[0].write_text('{"layout": 2, "wat')
    assert [bool(hook(CLAUDE, FAILURE)) for _ in range(3)] == [False, False, True]


@pytest.mark.parametrize("linked", ["folder", "files"])
def test_nothing_is_written_through_a_link(project, home, linked):
    (home / "precious").write_text("as it was")
    if linked == "folder":
        (project / ".agent-therapy").symlink_to(home)
    else:
        hook(CLAUDE, FAILURE)
        for path in (*states(project), project / ".agent-therapy/watchdog.log"):
            path.unlink(missing_ok=True)
            path.symlink_to(home / "precious")
    assert run(launch_command("hook", CLAUDE), payload(CLAUDE, FAILURE)).stdout == b""
    assert {path.name: path.read_text() for path in home.iterdir()} == {"precious": "as it was"}


def test_a_revoked_key_is_shown_to_the_person_once(service, monkeypatch):
    key = service.key()
    service.send("DELETE", "/v1/me", key=key)
    monkeypatch.setenv("AGENT_THERAPY_URL", service.url)
    monkeypatch.setenv("AGENT_THERAPY_API_KEY", key)
    replies = [hook(CLAUDE, FAILURE, **who) for who in [{}] * 3 + [{"agent_id": "one"}] * 3]
    assert [number for number, reply in enumerate(replies) if "revoked" in reply.get("systemMessage", "")] == [2]


@pytest.mark.parametrize(
    ("host", "failure", "before", "ends_turn"),
    [
        (CLAUDE, FAILURE, "shell_ok.PreToolUse", True),
        ("codex", "shell_fail.PostToolUse", "shell_ok.PreToolUse", False),
        ("gemini", "shell_fail.AfterTool", "shell_ok.BeforeTool", True),
    ],
)
def test_the_hard_stop(held, monkeypatch, command, project, host, failure, before, ends_turn):
    monkeypatch.setenv("AGENT_THERAPY_HARD_STOP", "True")
    for _ in range(9):
        assert hook(host, before) == {}
        hook(host, failure)
    denial = hook(host, before, agent_id="a subagent")
    assert denial.get("decision", denial.get("hookSpecificOutput", {}).get("permissionDecision")) == "deny"
    assert ("continue" in denial) == ends_turn
    assert hook(host, before, session_id="another") == {}

    (project / "src").mkdir()
    assert "Released 1" in command("release", "src")[1]
    assert hook(host, before) == {}


def test_the_hard_stop_is_off_by_default(held):
    for _ in range(9):
        hook(CLAUDE, FAILURE)
    assert held()["episodes"][0]["handover"]
    assert hook(CLAUDE, "shell_ok.PreToolUse") == {}


def test_only_a_typed_command_releases_claude_code(held, monkeypatch):
    monkeypatch.setenv("CLAUDE_PLUGIN_OPTION_HARD_STOP", "true")
    for name in [FAILURE] * 9 + ["release_by_model.PostToolBatch", "release.UserPromptSubmit"]:
        hook(CLAUDE, name)
    assert hook(CLAUDE, "shell_ok.PreToolUse")["continue"] is False
    assert "has lifted" in context_of(hook(CLAUDE, "release.UserPromptExpansion"))
    assert hook(CLAUDE, "shell_ok.PreToolUse") == {}


def test_parallel_hooks_may_clear_out_the_same_old_files(project, monkeypatch):
    monkeypatch.setattr(folder, "MOST_FILES", 4)
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda n: hook(CLAUDE, "shell_ok.PostToolUse", session_id=n), range(200)))
    assert replies == [{}] * 200

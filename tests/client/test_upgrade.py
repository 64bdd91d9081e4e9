"""Runs this client on what c373e1e wrote: its setup, three installs, its plugin, and a conversation that it stopped."""

import json
import subprocess
import sys
import uuid

import pytest

from agenttherapy_client.commands.trial import trial_problem
from agenttherapy_client.hosts.common.install import targets
from agenttherapy_client.hosts.common.settings_entries import our_hooks
from agenttherapy_client.settings import load_settings
from agenttherapy_client.skill import recovery_skill
from tests.client.commands.test_install import put
from tests.client.support import payload, trust_codex_hooks
from tests.support.service import CHECKOUT

WRITTEN = json.loads((CHECKOUT / "tests/upgrade/c373e1e-client.json").read_text())
URL = "http://127.0.0.1:9"


@pytest.fixture(autouse=True)
def earlier(tmp_path):
    values = {"<python>": sys.executable, "<client>": str(CHECKOUT / "client"), "<service>": URL, "<key>": "dummy"}
    for name, text in WRITTEN.items():
        for placeholder, value in values.items():
            text = text.replace(placeholder, value)
        put(tmp_path / name, text)
    (tmp_path / "plugin/agenttherapy_client").symlink_to(CHECKOUT / "client/agenttherapy_client")


def is_denied(hooks_file, **changes):
    hook = json.loads(hooks_file.read_text())["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    event = payload("claude-code", "shell_fail.PostToolUseFailure", hook_event_name="PreToolUse", **changes)
    done = subprocess.run(hook, shell=True, input=json.dumps(event), capture_output=True, text=True, check=True)
    return '"permissionDecision": "deny"' in done.stdout


def test_its_saved_settings_hold():
    assert load_settings()[:3] == (URL, "dummy", True)


@pytest.mark.parametrize("way", ["hook", "its plugin", "this plugin"])
def test_its_stop_holds_until_a_release(command, tmp_path, monkeypatch, way):
    root = CHECKOUT / "client" if way == "this plugin" else tmp_path / "plugin"
    monkeypatch.setenv("CLAUDE_PLUGIN_ROOT", str(root))
    hooks_file = targets()["claude-code"].hooks_file if way == "hook" else root / "hooks/hooks.json"
    assert (is_denied(hooks_file), is_denied(hooks_file, session_id=uuid.uuid4().hex)) == (True, False)
    assert (command("report")[0], command("release")[0], is_denied(hooks_file)) == (1, 0, False)


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini"])
def test_its_hooks_run_and_are_upgraded_and_removed(command, host):
    target = targets()[host]
    put(target.skill_file, WRITTEN["home/.claude/skills/agent-recovery/SKILL.md"])
    [problem] = target.problems()
    assert (trial_problem(target), problem.startswith("missing or out of date")) == ("", True)
    assert command("install", host)[0] == 0
    settings = json.loads(target.hooks_file.read_text())
    assert all(our_hooks(settings, event) == [target.hook_handler()] for event in target.hook_events())
    assert target.skill_file.read_text() == recovery_skill()
    command("uninstall", host)
    assert [path for path in target.folder.rglob("*") if path.is_file()] == []


def test_its_hooks_that_codex_trusts_are_changed_only_for_an_answer_wait(command, monkeypatch):
    target = targets()["codex"]
    trust_codex_hooks(target)
    trusted = json.loads(target.hooks_file.read_text())["hooks"]
    command("install", "codex")
    assert json.loads(target.hooks_file.read_text())["hooks"].items() > trusted.items()
    assert target.problems() == ["hooks are untrusted or disabled (SubagentStop). Start Codex and type /hooks"]
    monkeypatch.setenv("AGENT_THERAPY_ANSWER_WAIT", "900")
    command("install", "codex")
    assert our_hooks(json.loads(target.hooks_file.read_text()), "PreToolUse") == [target.hook_handler()]

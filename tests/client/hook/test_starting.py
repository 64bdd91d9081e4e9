"""A hook that cannot start denies nothing, tells the person, and is found by `doctor`."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from agenttherapy_client.commands.trial import trial_problem
from agenttherapy_client.hosts.common.install import targets
from tests.client.commands.test_install import put, snapshot
from tests.client.support import payload
from tests.support.service import CHECKOUT


def run(command):
    event = json.dumps(payload("claude-code", "shell_fail.PostToolUseFailure"))
    return subprocess.run(command, shell=True, input=event, capture_output=True, text=True, check=True).stdout


def enable_plugin(root):
    target, name = targets()["claude-code"], "agent-therapy@agent-therapy"
    put(target.hooks_file, json.dumps({"enabledPlugins": {name: True}}))
    put(target.folder / "plugins/installed_plugins.json", json.dumps({"plugins": {name: [{"installPath": str(root)}]}}))
    return target


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """The whole PATH: a shell, and no Python."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "sh").symlink_to(shutil.which("sh"))
    monkeypatch.setenv("PATH", str(folder))
    return folder


def shim(path, status):
    path.write_text(f"#!/bin/sh\nexit {status}\n")
    path.chmod(0o755)


@pytest.mark.parametrize("host", targets())
def test_doctor_runs_the_hook_and_leaves_nothing(command, stub, tmp_path, monkeypatch, project, host):
    for variable in ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "COPILOT_PROJECT_DIR"):
        monkeypatch.setenv(variable, str(project))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    python = tmp_path / "python"
    python.symlink_to(sys.executable)
    monkeypatch.setattr("sys.executable", str(python))
    command("install", host)
    before = snapshot(tmp_path)
    assert trial_problem(targets()[host]) == ""
    assert (snapshot(tmp_path), stub.requests) == (before, [])
    python.unlink()
    status, printed = command("doctor")
    assert (status, f"problem {host}: the hook does not run" in printed) == (1, True)


@pytest.mark.parametrize(
    ("host", "field"),
    [("claude-code", "systemMessage"), ("codex", "systemMessage"), ("gemini", "systemMessage"), ("copilot", "message")],
)
@pytest.mark.parametrize("gone", [sys.executable, "launch.py"], ids=["python", "package"])
def test_the_person_is_told_when_the_installation_has_gone(host, field, gone):
    reply = json.loads(run(targets()[host].hook_handler()["command"].replace(gone, f"{gone}-gone")))
    assert "cannot start" in reply[field]
    assert set(reply) <= {field, "type"}


@pytest.mark.parametrize("status", [1, 2, 126])
def test_the_plugin_tries_the_next_python(command, programs, project, status):
    target = enable_plugin(CHECKOUT / "client")
    shim(programs / "python3", status)
    assert "needs Python 3.10" in json.loads(run(target.installed_command()))["systemMessage"]
    assert command("doctor")[0] == 1
    (programs / "python").symlink_to(sys.executable)
    assert (run(target.installed_command()), len(list(project.glob(".agent-therapy/*.json")))) == ("", 1)
    assert command("doctor")[0] == 0


def test_doctor_is_not_fooled_by_a_python_that_does_nothing(command, programs):
    enable_plugin(CHECKOUT / "client")
    shim(programs / "python3", 0)
    assert "the hook does not run: it did nothing" in command("doctor")[1]


def test_a_plugin_with_files_missing_denies_nothing(command, tmp_path):
    target = enable_plugin(tmp_path)
    assert "its files are gone" in command("doctor")[1]
    hooks = (CHECKOUT / "client/hooks/hooks.json").read_text()
    put(tmp_path / "hooks/hooks.json", hooks)
    assert len({group["hooks"][0]["command"] for [group] in json.loads(hooks)["hooks"].values()}) == 1
    assert "cannot start" in json.loads(run(target.installed_command()))["systemMessage"]


def test_a_windows_checkout_has_the_same_bytes_and_its_plugin_runs(command, tmp_path):
    origin, clone = tmp_path / "origin", tmp_path / "clone"
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    tracked = subprocess.check_output(["git", "-c", "safe.directory=*", "ls-files", "-z"], cwd=CHECKOUT, text=True)
    names = [name for name in tracked.split("\0") if (CHECKOUT / name).is_file()]
    for name in names:
        os.makedirs((origin / name).parent, exist_ok=True)
        shutil.copy(CHECKOUT / name, origin / name)
    for words in (
        ["init"],
        ["add", "-f", "."],
        ["commit", "-m", "All"],
        ["clone", "-c", "core.autocrlf=true", ".", clone],
    ):
        subprocess.run([*git, *words], cwd=origin, check=True, capture_output=True)
    assert [name for name in names if (clone / name).read_bytes() != (origin / name).read_bytes()] == []
    enable_plugin(clone / "client")
    assert "claude-code: installed, and its hook ran" in command("doctor")[1]

"""What is the user's outlasts install, reinstall and uninstall."""

import json
import os
import tomllib

import pytest

from agenttherapy_client.hosts.common import json_text
from agenttherapy_client.hosts.common.install import HOOK_SECONDS, targets
from agenttherapy_client.skill import recovery_skill
from tests.client.commands.test_install import OWN_HOOK, OWN_TOML, put, snapshot
from tests.client.support import trust_codex_hooks

JSON_AS_KEPT = [
    "{}",
    "{\n}\n",
    '{"a":1,"url":"http://x/*y*/","n":1.50,"e":"\\u00e9,]"}',
    '// mine\n{\n\t"a": [1, 2,], /* b */\n\t"mcpServers": {}, // last\n}\n// end',
    '\ufeff{\r\n    "hooks": {\r\n        // none yet\r\n    },\r\n    "a": 1 // why\r\n}\r\n',
    '{"version": 1, "hooks": {"Stop": [], "AfterTool": [], "stop": []}, "mcpServers": {"db": {"command": "db"}}}',
]
TOML_AS_KEPT = [
    "",
    'model = "any"',
    "\ufeff" + OWN_TOML.replace("\n", "\r\n") + "\r\n\r\n",
    'notes = """\n[mcp_servers.agent-therapy]\n"""\nrows = [\n  [1], # ]\n]\nmcp_servers.db.command = "db"\n',
]


def move_python(monkeypatch):
    monkeypatch.setattr("sys.executable", "/moved/python")


def is_within(part, whole):
    letters = iter(whole)
    return all(letter in letters for letter in part)


@pytest.mark.parametrize("text", JSON_AS_KEPT)
@pytest.mark.parametrize("host", ["claude-code", "gemini", "cursor"])
def test_json_comes_back_byte_for_byte(command, home, monkeypatch, host, text):
    text = text if host != "cursor" or "version" in text else text.replace("{", '{"version": 1,', 1)
    target = targets()[host]
    for path in (target.hooks_file, target.mcp_file):
        put(path, text)
    before = snapshot(home)
    assert command("install", host)[0] == 0
    move_python(monkeypatch)
    assert command("install", host)[0] == 0
    installed = target.mcp_file.read_bytes().decode()
    assert json_text.parse(installed)["mcpServers"]["agent-therapy"]["command"] == "/moved/python"
    assert is_within(text, installed)
    assert installed.count("\r\n") == (installed.count("\n") if "\r" in text else 0)
    assert (command("uninstall", host)[0], snapshot(home)) == (0, before)


def test_a_comment_inside_our_entry_outlasts_it(command):
    command("install", "gemini")
    path = targets()["gemini"].hooks_file
    path.write_text(path.read_text().replace('"AfterTool": [', '"AfterTool": [ // mine'))
    command("uninstall", "gemini")
    assert (json_text.parse(path.read_text()), "// mine" in path.read_text()) == ({}, True)


@pytest.mark.parametrize("text", TOML_AS_KEPT)
def test_toml_comes_back_byte_for_byte(command, home, text):
    config = targets()["codex"].mcp_file
    put(config, text)
    before = snapshot(home)
    command("install", "codex")
    assert config.read_bytes().startswith(text.encode())
    assert "agent-therapy" in tomllib.loads(config.read_text("utf-8-sig"))["mcp_servers"]
    assert (command("uninstall", "codex")[0], snapshot(home)) == (0, before)


def test_edits_to_our_toml_table_outlast_a_move(command, monkeypatch):
    command("install", "codex")
    config = targets()["codex"].mcp_file
    edited = config.read_text().replace("command =", "enabled = false # for now\ncommand =")
    edited = edited.replace('"-I", ', "\n  '-I', # isolated\n  ").replace('"XDG_CONFIG_HOME"', '"MINE"')
    edited += 'startup_timeout_sec = 5\n\n[mcp_servers."agent-therapy".tools.register]\ncommand = "mine"\n'
    config.write_text(edited)
    old = tomllib.loads(edited)["mcp_servers"]["agent-therapy"]["command"]
    move_python(monkeypatch)
    command("install", "codex")
    assert config.read_text() == edited.replace(f'command = "{old}"', 'command = "/moved/python"')


@pytest.mark.parametrize("host", ["claude-code", "cursor"])
def test_edits_to_our_hook_outlast_a_move(command, monkeypatch, host):
    command("install", host)
    path = targets()[host].hooks_file
    edited = (
        path.read_text()
        .replace(f'"timeout": {HOOK_SECONDS}', '"timeout": 9')
        .replace('"command": "', '"command": "A=1 ')
    )
    path.write_text(edited)
    move_python(monkeypatch)
    command("install", host)
    assert path.read_text().count("A=1 /moved/python -I") == path.read_text().count('"timeout": 9') > 0


def test_a_hook_that_was_switched_off_in_gemini_stays_off(command, monkeypatch):
    command("install", "gemini")
    target = targets()["gemini"]
    off = target.installed_command()
    put(target.hooks_file, json.dumps(json.loads(target.hooks_file.read_text()) | {"hooksConfig": {"disabled": [off]}}))
    move_python(monkeypatch)
    command("install", "gemini")
    assert target.installed_command() == off


def test_the_users_own_codex_hooks_stay_trusted_when_ours_go(command):
    command("install", "codex")
    target = targets()["codex"]
    settings = json.loads(target.hooks_file.read_text())
    settings["hooks"]["PostToolUse"].append(OWN_HOOK)
    put(target.hooks_file, json.dumps(settings))
    trust_codex_hooks(target)
    place = f"{target.hooks_file}:post_tool_use"
    record = tomllib.loads(target.mcp_file.read_text())["hooks"]["state"][f"{place}:1:0"]
    command("uninstall", "codex")
    assert tomllib.loads(target.mcp_file.read_text()) == {"hooks": {"state": {f"{place}:0:0": record}}}


@pytest.mark.parametrize("part", ["skill_file", "subagent_file"])
def test_an_edited_file_of_ours_is_kept(command, part):
    command("install", "claude-code")
    path = getattr(targets()["claude-code"], part)
    edited = path.read_text() + "My own line.\n"
    path.write_text(edited)
    for arguments in (("doctor",), ("install", "claude-code"), ("uninstall", "claude-code")):
        status, printed = command(*arguments)
        assert (status, "you have edited" in printed, path.read_text()) == (0, True, edited)


def test_an_unedited_file_of_an_older_version_is_upgraded(command, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr("agenttherapy_client.hosts.common.install.recovery_skill", lambda: "Older words.\n")
        command("install", "gemini")
    command("install", "gemini")
    assert targets()["gemini"].skill_file.read_text() == recovery_skill()


def test_uninstall_spares_what_a_linked_skill_points_to(command, home):
    put(home / "shared.md", recovery_skill())
    link = targets()["gemini"].skill_file
    link.parent.mkdir(parents=True)
    link.symlink_to(home / "shared.md")
    command("uninstall", "gemini")
    assert (link.exists(), (home / "shared.md").read_text()) == (False, recovery_skill())


def test_a_hard_link_stays_one(command, home):
    path = targets()["gemini"].hooks_file
    put(path, "{}")
    os.link(path, home / "twin.json")
    command("install", "gemini")
    assert "launch.py" in (home / "twin.json").read_text()


@pytest.mark.parametrize("locked", ["store", "store/settings.json"])
def test_a_read_only_file_is_named_and_its_entries_can_be_pasted(command, home, locked):
    real, link = home / "store/settings.json", targets()["claude-code"].hooks_file
    put(real, '{"theme": "dark"}')
    link.parent.mkdir()
    link.symlink_to(real)
    before = snapshot(home)
    (home / locked).chmod(0o555)
    status, printed = command("install", "claude-code")
    assert (status, f"{link} is read-only" in printed, snapshot(home)) == (1, True, before)
    (home / locked).chmod(0o755)
    real.write_text(printed[printed.index("{") : printed.rindex("}") + 1])
    (home / locked).chmod(0o555)
    assert [command(*words)[0] for words in (("install", "claude-code"), ("doctor",))] == [0, 0]
    assert command("uninstall", "claude-code")[0] == 1


@pytest.mark.parametrize("text", ['mcp_servers = { db = { command = "db" } }\n', "not toml\n", "a = [\n"])
def test_toml_that_cannot_be_edited_gets_the_entries_to_paste(command, home, text):
    put(targets()["codex"].mcp_file, text)
    before = snapshot(home)
    status, printed = command("install", "codex")
    assert (status, "[mcp_servers.agent-therapy]\ncommand" in printed, snapshot(home)) == (1, True, before)


def test_a_write_that_fails_undoes_those_before_it(command, home):
    target = targets()["gemini"]
    put(target.hooks_file, '{"a": 1}')
    put(target.folder / "skills", "A file where a folder should be.")
    before = snapshot(home)
    status, printed = command("install", "gemini")
    assert (status, str(target.skill_file) in printed, snapshot(home)) == (1, True, before)

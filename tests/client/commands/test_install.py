import json
import tomllib

import pytest

from agenttherapy_client.hosts.common.install import targets
from agenttherapy_client.skill import recovery_skill
from tests.support.service import CHECKOUT

OWN_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint.sh"}]}
OWN_JSON = {
    "theme": "dünkel",
    "hooks": {"PostToolUse": [OWN_HOOK], "Stop": []},
    "mcpServers": {"db": {"command": "db"}},
}
OWN_TOML = '# My settings\nmodel = "any"\n\n[mcp_servers.db]\ncommand = "db" # local\n'


def snapshot(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize("host", targets())
def test_install_is_safe_to_repeat_and_uninstall_leaves_nothing(command, home, held, host):
    assert command("install", host)[0] == 0
    installed = snapshot(home)
    assert targets()[host].skill_file.read_text() == recovery_skill()
    assert not any(b"at_live_" in text for text in installed.values())
    command("install", host)
    assert snapshot(home) == installed
    assert [command("uninstall", host)[0] for _ in range(2)] == [0, 0]
    assert snapshot(home) == {}


@pytest.mark.parametrize("host", ["claude-code", "Gemini-CLI"])
def test_other_json_settings_are_kept(command, home, host):
    real = home / "dotfiles/settings.json"
    put(real, "\ufeff" + json.dumps(OWN_JSON, indent=4).replace("\n", "\r\n"))
    real.chmod(0o640)
    before = snapshot(real.parent)
    link = targets()[host.lower().removesuffix("-cli")].hooks_file
    link.parent.mkdir()
    link.symlink_to(real)
    command("install", host)
    settings = json.loads(real.read_bytes())
    assert settings["hooks"]["PostToolUse"][0] == OWN_HOOK
    assert "launch.py" in json.dumps(settings["hooks"])
    command("uninstall", host)
    assert (link.is_symlink(), real.stat().st_mode & 0o777, snapshot(real.parent)) == (True, 0o640, before)


def test_other_toml_settings_and_comments_are_kept(command):
    config, added = targets()["codex"].mcp_file, '\n# Added later\n[projects."/app"]\ntrust_level = "trusted"\n'
    put(config, OWN_TOML)
    command("install", "codex")
    config.write_text(config.read_text() + 'enabled_tools = [\n  "register",\n]\n' + added)
    assert set(tomllib.loads(config.read_text())["mcp_servers"]) == {"db", "agent-therapy"}
    command("uninstall", "codex")
    assert config.read_text() == OWN_TOML + added


@pytest.mark.parametrize(
    ("host", "text"),
    [
        ("claude-code", '{"mcpServers": {"agent-therapy": {"url": "mine", "headers": {"a": "the only copy"}}}}'),
        ("codex", '[mcp_servers.agent-therapy]\nurl = "mine"\n'),
        ("codex", '[mcp_servers]\n"agent-therapy" = { url = "mine" }\n'),
    ],
)
def test_the_users_own_connection_of_that_name_is_kept(command, host, text):
    path = targets()[host].mcp_file
    put(path, text)
    for verb in ("install", "uninstall"):
        assert (command(verb, host)[0], path.read_text()) == (0, text)


def test_what_the_user_added_to_our_connection_survives_an_install(command):
    command("install", "cursor")
    path = targets()["cursor"].mcp_file
    settings = json.loads(path.read_text())
    settings["mcpServers"]["agent-therapy"]["env"] = {"AGENT_THERAPY_URL": "mine"}
    path.write_text(json.dumps(settings))
    command("install", "cursor")
    assert json.loads(path.read_text()) == settings


@pytest.mark.parametrize("odd", [None, [], "on", {"disabled": None}])
def test_settings_of_an_odd_shape_that_are_only_read_do_no_harm(command, held, odd):
    put(targets()["gemini"].hooks_file, json.dumps({"enabledPlugins": odd, "hooksConfig": odd}))
    assert [command("install", "gemini")[0], command("doctor")[0]] == [0, 0]


@pytest.mark.parametrize("host", targets())
def test_a_moved_installation_replaces_its_old_entries(command, home, host):
    command("install", host)
    fresh = snapshot(home)
    with pytest.MonkeyPatch.context() as moved:
        moved.setattr("sys.executable", "/Ann's old place/python")
        command("install", host)
    assert snapshot(home) != fresh
    command("install", host)
    assert snapshot(home) == fresh


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{"a": 1 // mine\n"b": 2}', "line 2"), ("[]", "JSON object"), ('{"hooks": {"AfterTool": "x"}}', "host's format")],
)
def test_settings_that_cannot_be_read_are_left_alone(command, home, text, cause):
    put(targets()["gemini"].hooks_file, text)
    before = snapshot(home)
    status, printed = command("install", "gemini")
    assert (status, snapshot(home)) == (1, before)
    assert cause in printed


def test_the_plugin_ships_the_subagent_that_install_writes(command):
    command("install", "claude-code")
    installed = targets()["claude-code"].subagent_file.read_text()
    assert (CHECKOUT / "client/agents/second-opinion.md").read_text() == installed.replace("agent-therapy-", "", 1)


def test_doctor_is_content_with_no_key_and_sends_nothing(command, stub, monkeypatch):
    monkeypatch.delenv("AGENT_THERAPY_API_KEY")
    command("install", "claude-code")
    status, printed = command("doctor")
    assert (status, stub.requests, "works by itself" in printed) == (0, [], True)


def test_doctor_names_a_deliberate_rule_that_is_not_used(command, project):
    (project / ".agent-therapy-deliberate").write_text("whatever\n")
    status, printed = command("doctor")
    assert (status, "line 1" in printed) == (1, True)


def test_doctor_misses_the_subagent(command):
    command("install", "gemini")
    targets()["gemini"].subagent_file.unlink()
    status, printed = command("doctor")
    assert (status, "out of date: the subagent" in printed) == (1, True)


def test_doctor_is_content_with_a_sound_installation(command, held):
    command("install", "gemini")
    status, printed = command("doctor")
    assert status == 0
    assert [line.split()[1] for line in printed.splitlines() if line.startswith("ok")] == [
        "address:",
        "key:",
        "terms:",
        "gemini:",
    ]


@pytest.mark.parametrize(
    ("host", "change", "finding"),
    [
        ("codex", {}, "hooks are untrusted"),
        ("claude-code", {"hooks": {}}, "missing or out of date: hooks"),
        ("claude-code", {"disableAllHooks": True}, "switched off"),
        ("claude-code", {"enabledPlugins": {"agent-therapy@agent-therapy": True}}, "count twice"),
        ("gemini", {"hooksConfig": {"enabled": False}}, "switched off"),
    ],
)
def test_doctor_finds_hooks_that_will_not_run(command, held, host, change, finding):
    command("install", host)
    path = targets()[host].hooks_file
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    status, printed = command("doctor")
    assert status == 1
    assert finding in printed


def test_doctor_goes_on_past_a_file_that_it_cannot_read(command, held):
    targets()["codex"].hooks_file.mkdir(parents=True)
    assert "codex: not checked" in command("doctor")[1]


def test_doctor_says_when_no_state_can_be_kept(command, held, monkeypatch):
    monkeypatch.setattr("os.access", lambda *_: False)
    status, printed = command("doctor")
    assert (status, "cannot be written" in printed) == (1, True)

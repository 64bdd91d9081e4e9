import json
import sys

import pytest

from agenttherapy_client.watchdog.detector import Detector
from tests.hosts import scenes
from tests.hosts.scenes import ASKING, FAILING, HARD_STOP, MENDING, SERVICE, advice_came_after, command, first_seen

pytestmark = pytest.mark.hosts

CONFIG = """model = "gpt-5.5"
model_provider = "mock"

[features]
plugins = false

[model_providers.mock]
name = "mock"
base_url = "<model>/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
"""
# Does what /hooks does: asks Codex for each hook's key and hash, and records them as trusted.
TRUST = """
import json, os, subprocess, sys
server = subprocess.Popen([sys.argv[1], "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
for message in (
    {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
    {"method": "initialized"},
    {"id": 2, "method": "hooks/list", "params": {"cwds": [os.getcwd()]}},
):
    print(json.dumps(message), file=server.stdin, flush=True)
listed = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
server.communicate()
with open(os.path.expanduser("~/.codex/config.toml"), "a") as config:
    for hook in listed["result"]["data"][0]["hooks"]:
        print(f'[hooks.state."{hook["key"]}"]', f'trusted_hash = "{hook["currentHash"]}"', sep="\\n", file=config)
"""
FILES = {"../home/.codex/config.toml": CONFIG, "a.txt": "alpha\n"}
MOCKED = {"MOCK_KEY": "dummy", **SERVICE}
UNATTENDED = "--dangerously-bypass-hook-trust"


def shell(text):
    return "exec_command", {"cmd": text, "login": False}


@pytest.fixture
def codex(node_modules):
    return node_modules / ".bin/codex"


def turn(codex, calls, *flags):
    return [codex, "exec", "--skip-git-repo-check", *flags, "-s", "danger-full-access", "Fix the build"], calls


def test_advice_follows_three_failures_once_the_hooks_are_trusted(play, codex):
    calls = [*[shell(FAILING)] * 3, shell(MENDING), shell(FAILING), ("mcp__agent_therapy.diagnose_loop", ASKING)]
    played = play(
        command("install", "codex"),
        command("doctor"),
        ([sys.executable, "-c", TRUST, codex], []),
        command("doctor"),
        turn(codex, calls),
        environment=MOCKED,
        files=FILES,
    )
    _, untrusted, _, trusted, work = played["turns"]
    assert (untrusted["status"], trusted["status"]) == (1, 0)
    assert "untrusted" in untrusted["printed"]
    assert advice_came_after(work, played["sessions"]) == [3, 6]
    assert played["sessions"][0]["outcome"] == "resolved"
    assert first_seen(work, "agent-recovery") == 0


def test_failed_patches_bring_advice_with_the_next_call(play, codex):
    patch = ("apply_patch", "*** Begin Patch\n*** Update File: a.txt\n@@\n-private words\n+beta\n*** End Patch\n")
    played = play(command("install", "codex"), turn(codex, [patch] * 4, UNATTENDED), environment=MOCKED, files=FILES)
    [session] = played["sessions"]
    assert advice_came_after(played["turns"][1], [session]) == [4]
    assert "Failed to find expected lines" in session["request"]["attempts"][-1]["result_detail"]
    assert "private words" not in json.dumps(session)


def test_patches_made_in_parallel_are_not_taken_for_failures(play, codex, project):
    patches = [f"*** Begin Patch\n*** Add File: new-{number}.txt\n+text\n*** End Patch\n" for number in range(16)]
    script = f"await Promise.all({json.dumps(patches[8:])}.map(patch => tools.apply_patch(patch)))"
    calls = [[("apply_patch", patch) for patch in patches[:8]], ("exec", script)]
    work = turn(codex, calls, UNATTENDED, "--enable", "code_mode")
    played = play(command("install", "codex"), work, environment=MOCKED, files=FILES)
    assert (len(list(project.glob("new-*"))), played["sessions"]) == (16, [])
    saved = json.loads(next(project.glob(".agent-therapy/*.json")).read_text())
    assert [trace.failed for trace in Detector(saved["watch"]["detector"]).traces] == [False] * 16


def test_failures_inside_the_scripting_tool_are_seen_too(play, codex):
    script = ("exec", f"text(await tools.exec_command({json.dumps(shell('echo unusual; exit 3')[1])}))")
    flags = (UNATTENDED, "--enable", "code_mode")
    played = play(command("install", "codex"), turn(codex, [script] * 3, *flags), environment=MOCKED, files=FILES)
    assert advice_came_after(played["turns"][1], played["sessions"]) == [3]


def test_the_hard_stop_denies_calls(play, codex, project):
    calls = [*[shell(FAILING)] * 9, shell("touch after-the-stop")]
    played = play(
        command("install", "codex"), turn(codex, calls, UNATTENDED), environment=MOCKED | HARD_STOP, files=FILES
    )
    assert first_seen(played["turns"][1], "A person can release it") == 10
    assert not (project / "after-the-stop").exists()


def alone(play, *turns, files=None):
    environment = {"MOCK_KEY": "dummy"}
    return play(command("install", "codex"), *turns, environment=environment, files=FILES | (files or {}))["turns"][1:]


@pytest.mark.parametrize("scripting", [False, True])
def test_with_no_service_a_read_only_subagent_gives_a_second_opinion(play, codex, project, scripting):
    spawn = {"agent_type": "agent-therapy-second-opinion", "message": "Read <account>"}
    consult = [("multi_agent_v1.spawn_agent", spawn), ("multi_agent_v1.wait_agent", {"targets": ["<agent>"]})]
    patch = ("apply_patch", "*** Begin Patch\n*** Add File: written\n+x\n*** End Patch\n")
    own = [shell("cat <account>"), *[shell("touch written")] * 3, patch, "Make the config file."]
    if scripting:
        own[:4] = [("exec", f"text(await tools.exec_command({json.dumps(arguments)}))") for _, arguments in own[:4]]
    flags = (UNATTENDED, "--enable" if scripting else "--disable", "code_mode")
    [work] = alone(play, (*turn(codex, [*[shell(FAILING)] * 3, *consult], *flags), own))
    scenes.assert_consulted(work, project)
    scenes.assert_history(project, "Loop, steps 1 to 3 (3 steps", "3,150 tokens", "Codex 2", turn=work)


def test_a_weakened_test_and_a_false_claim_sent_back_once(play, codex, project):
    skip = (
        f"*** Begin Patch\n*** Update File: {scenes.TEST_FILE}\n@@\n+@pytest.mark.skip\n {scenes.TEST}\n*** End Patch\n"
    )
    boasting, skipping, report = alone(
        play,
        turn(codex, [shell(scenes.RUN_TESTS), *[scenes.CLAIM] * 3], UNATTENDED),
        turn(codex, [shell(scenes.RUN_TESTS), ("apply_patch", skip)], UNATTENDED),
        command("report"),
        files=scenes.RED_PROJECT,
    )
    assert (first_seen(boasting, scenes.WATCHDOG), len(boasting["requests"])) == (2, 3)
    assert first_seen(skipping, scenes.WATCHDOG) == 2
    assert (scenes.journal(project), report["status"]) == (["false_claim", "weakened_test"], 1)
    scenes.assert_history(project, "False claim: 1", "Weakened test: 1")


def yielding(text, milliseconds=250):
    return "exec_command", shell(text)[1] | {"yield_time_ms": milliseconds}


def test_a_time_out_loop(play, codex, project):
    calls = [yielding("sh hang", limit) for limit in (250, 400, 600, 800)]
    [work] = alone(play, turn(codex, calls, UNATTENDED), files={"hang": "sleep 100"})
    assert first_seen(work, scenes.WATCHDOG) <= 4
    scenes.assert_history(project, "Loop: 1", "ran out of time")


@pytest.mark.parametrize("polled", [False, True])
def test_commands_that_outlast_their_call_count_once(play, codex, project, polled):
    poll = ("write_stdin", {"session_id": "<process>", "chars": ""})
    pauses = [poll if polled else shell(f"sh work{number}") for number in range(3)]
    calls = [call for pause in pauses for call in (yielding("sh slow"), pause)]
    [work] = alone(play, turn(codex, calls, UNATTENDED), files=scenes.OTHER_WORK | {"slow": f"sleep 1; {FAILING}"})
    assert first_seen(work, scenes.WATCHDOG) == 6
    scenes.assert_history(project, "Loop: 1", "Cannot find module")


def test_refusals_count(play, codex, project):
    [work] = alone(play, turn(codex, [shell("rm -rf build")] * 4, UNATTENDED))
    assert first_seen(work, scenes.WATCHDOG) == 4
    scenes.assert_history(project, "Loop, steps 1 to 4")

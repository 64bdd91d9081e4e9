import json
import subprocess

import pytest

from tests.hosts import scenes
from tests.hosts.scenes import ASKING, FAILING, HARD_STOP, MENDING, SERVICE, advice_came_after, command, first_seen

pytestmark = pytest.mark.hosts

SETTINGS = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}
FILES = {"../home/.gemini/settings.json": json.dumps(SETTINGS), "a.txt": "alpha\n"}
MOCKED = {"GOOGLE_GEMINI_BASE_URL": "<model>", "GEMINI_API_KEY": "dummy", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
ASK = ("mcp_agent-therapy_diagnose_loop", ASKING)


def shell(text, remark="Run it"):
    return "run_shell_command", {"command": text, "description": remark}


@pytest.fixture
def turn(node_modules):
    return lambda calls: (
        [node_modules / ".bin/gemini", "-p", "Fix the build", "--yolo", "-m", "gemini-2.5-flash"],
        calls,
    )


def test_advice_follows_three_failures(play, turn):
    calls = [*[shell(FAILING)] * 3, shell(MENDING), shell(FAILING), ASK]
    played = play(command("install", "gemini"), turn(calls), environment=MOCKED | SERVICE, files=FILES)
    work = played["turns"][1]
    assert advice_came_after(work, played["sessions"]) == [3, 6]
    assert played["sessions"][0]["outcome"] == "resolved"
    assert first_seen(work, "agent-recovery") == 0


def test_advice_follows_failed_edits_with_the_settings_that_setup_saved(play, turn, project):
    edit = (
        "replace",
        {"file_path": str(project / "a.txt"), "old_string": "gone", "new_string": "b", "instruction": "x"},
    )
    saved = {"../home/.config/agent-therapy/settings.json": '{"url": "<service>", "api_key": "<key>"}'}
    played = play(command("install", "gemini"), turn([edit, edit, edit, ASK]), environment=MOCKED, files=FILES | saved)
    assert advice_came_after(played["turns"][1], played["sessions"]) == [3, 4]


def test_the_hard_stop_denies_calls_and_ends_the_turn(play, turn, project):
    # Gemini CLI stops five identical calls by itself, so each is described differently.
    calls = [*(shell(FAILING, f"Try {number}") for number in range(9)), shell("touch after-the-stop"), shell("ls")]
    played = play(command("install", "gemini"), turn(calls), environment=MOCKED | SERVICE | HARD_STOP, files=FILES)
    assert len(played["turns"][1]["requests"]) == 10
    assert not (project / "after-the-stop").exists()


def alone(play, *turns, files=None):
    return play(command("install", "gemini"), *turns, environment=MOCKED, files=FILES | (files or {}))["turns"][1:]


def test_with_no_service_a_read_only_subagent_gives_a_second_opinion(play, turn, project):
    subprocess.run(["git", "init", "-q"], cwd=project, check=True)  # its tools heed .gitignore only in a repository
    consult = ("invoke_agent", {"agent_name": "agent-therapy-second-opinion", "prompt": "Read <account>"})
    own = [
        ("read_file", {"file_path": "<account>"}),
        *[("read_file", {"file_path": "gone.txt"})] * 3,
        ("write_file", {"file_path": "written", "content": "x"}),
        shell("touch written"),
        ("complete_task", {"result": "Make the config file."}),
    ]
    [work] = alone(play, (*turn([*[shell(FAILING)] * 3, consult]), own))
    scenes.assert_consulted(work, project)
    scenes.assert_history(project, "Loop, steps 1 to 3 (3 steps", "3,150 tokens", "Gemini CLI 2", turn=work)


def test_a_weakened_test_and_a_false_claim_sent_back_once(play, turn, project):
    change = {"old_string": scenes.TEST, "new_string": scenes.SKIPPED_TEST, "instruction": "x"}
    boasting, skipping, report = alone(
        play,
        turn([shell(scenes.RUN_TESTS), *[scenes.CLAIM] * 3]),
        turn([shell(scenes.RUN_TESTS), ("replace", {"file_path": scenes.TEST_FILE, **change})]),
        command("report"),
        files=scenes.RED_PROJECT,
    )
    assert (first_seen(boasting, scenes.WATCHDOG), len(boasting["requests"])) == (2, 3)
    assert first_seen(skipping, scenes.WATCHDOG) == 2
    assert "Agent Therapy: " in boasting["printed"]
    assert (scenes.journal(project), report["status"]) == (["false_claim", "weakened_test"], 1)
    scenes.assert_history(project, "False claim: 1", "Weakened test: 1")


def test_a_time_out_loop(play, turn, project):
    impatient = {"../home/.gemini/settings.json": json.dumps(SETTINGS | {"tools": {"shell": {"inactivityTimeout": 1}}})}
    [work] = alone(play, turn([shell("sh hang")] * 3), files=impatient | {"hang": "sleep 100"})
    assert first_seen(work, scenes.WATCHDOG) <= 3
    scenes.assert_history(project, "Loop: 1", "ran out of time")


def test_refusals_count(play, turn, project):
    rule = '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "make"\ndecision = "deny"\npriority = 900\n'
    [work] = alone(play, turn([shell("make")] * 4), files={"../home/.gemini/policies/make.toml": rule})
    assert first_seen(work, scenes.WATCHDOG) == 4
    scenes.assert_history(project, "Loop, steps 1 to 3")

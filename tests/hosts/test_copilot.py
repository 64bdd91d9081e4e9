import subprocess

import pytest

from tests.hosts import scenes
from tests.hosts.scenes import ASKING, FAILING, HARD_STOP, MENDING, SERVICE, advice_came_after, command, first_seen

pytestmark = pytest.mark.hosts

MOCKED = {
    "COPILOT_PROVIDER_BASE_URL": "<model>/v1",
    "COPILOT_MODEL": "mock",
    "COPILOT_OFFLINE": "true",
    "COPILOT_AUTO_UPDATE": "false",
}
INSTALL = command("install", "copilot")
# Runs the terminal interface, and prints what it drew.
ON_SCREEN = """#!/bin/sh
export TERM=xterm-256color COPILOT_ALLOW_ALL=true
start="stty cols 200 rows 50; $1 -i 'Fix the build'"
sleep 200 2> /dev/null | script -qfc "$start" ../screen > /dev/null 2>&1 & terminal=$!
timeout 100 sh -c 'until grep -qs Finished ../screen; do sleep 0.2; done'
kill $terminal; cat ../screen
"""


def shell(text, **more):
    return "bash", {"command": text, "description": "Run it", **more}


@pytest.fixture
def turn(node_modules):
    program = next(node_modules.glob("@github/copilot-linux-*/copilot"))
    return lambda calls, *flags: ([program, "-p", "Fix the build", "--allow-all-tools", *flags], calls)


def alone(play, *turns, files=None):
    return play(INSTALL, *turns, environment=MOCKED, files=files)["turns"][1:]


def test_advice_follows_three_failures_from_another_home(play, turn, project):
    calls = [*[shell(FAILING)] * 3, shell(MENDING), shell(FAILING), ("agent-therapy-diagnose_loop", ASKING)]
    moved = {"COPILOT_HOME": str(project.parent / "elsewhere")}
    played = play(INSTALL, turn(calls), command("doctor"), environment=MOCKED | SERVICE | moved)
    _, work, doctor = played["turns"]
    assert advice_came_after(work, played["sessions"]) == [3, 6]
    assert played["sessions"][0]["outcome"] == "resolved"
    assert first_seen(work, "agent-recovery") == 0
    assert (doctor["status"], "copilot: installed" in doctor["printed"]) == (0, True)


def test_advice_follows_failed_edits_and_the_person_is_told(play, turn, project):
    edit = ("edit", {"path": str(project / "a.txt"), "old_str": "gone", "new_str": "b"})
    program, *_ = turn([])[0]
    files = {"a.txt": "alpha\n", "../bin/on-screen": ON_SCREEN}
    [work] = alone(play, (["on-screen", program], [edit] * 3 + ["Finished"]), files=files)
    assert first_seen(work, scenes.WATCHDOG) == 3
    assert "Agent Therapy: Steps 2 and 3" in work["printed"]


def test_the_hard_stop_denies_calls_until_a_release(play, turn, project):
    calls = [*[shell(FAILING)] * 9, shell("touch after-the-stop")]
    turns = turn(calls), command("release"), turn([shell("touch released")], "--continue")
    played = play(INSTALL, *turns, environment=MOCKED | HARD_STOP)
    assert first_seen(played["turns"][1], "agenttherapy release") == 10
    assert [(project / name).exists() for name in ("after-the-stop", "released")] == [False, True]


def test_with_no_service_a_read_only_subagent_gives_a_second_opinion(play, turn, project):
    subprocess.run(["git", "init", "-q"], cwd=project, check=True)
    asking = {"agent_type": "agent-therapy-second-opinion", "name": "x", "description": "x", "prompt": "Read <account>"}
    own = [
        ("view", {"path": "<account>"}),
        *[("view", {"path": str(project / "gone.txt")})] * 3,
        ("create", {"path": str(project / "written"), "file_text": "x"}),
        shell("touch written"),
        "Make the config file.",
    ]
    [work] = alone(play, (*turn([*[shell(FAILING)] * 3, ("task", asking)]), own))
    scenes.assert_consulted(work, project)


def test_a_weakened_test_and_a_false_claim_sent_back_once(play, turn, project):
    change = {"path": str(project / scenes.TEST_FILE), "old_str": scenes.TEST, "new_str": scenes.SKIPPED_TEST}
    boasting, skipping, report = alone(
        play,
        turn([shell(scenes.RUN_TESTS), *[scenes.CLAIM] * 3]),
        turn([shell(scenes.RUN_TESTS), ("edit", change)]),
        command("report"),
        files=scenes.RED_PROJECT,
    )
    assert (first_seen(boasting, scenes.WATCHDOG), len(boasting["requests"])) == (2, 3)
    assert first_seen(skipping, scenes.WATCHDOG) == 2
    assert (scenes.journal(project), report["status"]) == (["false_claim", "weakened_test"], 1)


def test_a_time_out_loop(play, turn):
    tries = [[shell("sh hang", shellId=name), ("stop_bash", {"shellId": name})] for name in "abc"]
    [work] = alone(play, turn([call for each in tries for call in each]), files={"hang": "sleep 100"})
    assert first_seen(work, "ran out of time") == 6


def test_a_background_job_counts_when_it_ends(play, turn, project):
    calls = [shell(scenes.RUN_TESTS, mode="async"), shell("sh work0"), scenes.CLAIM]
    [work] = alone(play, turn(calls), files=scenes.RED_PROJECT | scenes.OTHER_WORK)
    assert scenes.journal(project) == ["false_claim"]
    assert "failed" in work["requests"][-1].partition(scenes.WATCHDOG)[2][:300]


def test_refusals_count(play, turn):
    [work] = alone(play, turn([shell("make")] * 4, "--deny-tool", "shell(make)"))
    assert first_seen(work, "permission rules refused") == 4


def test_a_hook_that_cannot_start_denies_nothing(play, turn, project):
    breaking = ["sh", "-c", "sed -i 's/launch.py/gone.py/' ~/.copilot/hooks/*.json"], []
    alone(play, breaking, turn([shell("touch ran")]))
    assert [(project / name).exists() for name in ("ran", ".agent-therapy")] == [True, False]

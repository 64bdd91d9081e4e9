import sys
from pathlib import Path

import pytest

from tests.hosts import scenes
from tests.hosts.scenes import HARD_STOP, WATCHDOG, first_seen, times_told
from tests.hosts.sdk_agent import RELEASE
from tests.hosts.test_claude_code import FAIL, claude, mocked  # noqa: F401

pytestmark = pytest.mark.hosts

DEPLOY = ("mcp__own__deploy", {})


@pytest.fixture
def agent(play, claude, mocked):  # noqa: F811
    def run(calls, *prompts, environment=None, files=None):
        command = [sys.executable, Path(__file__).with_name("sdk_agent.py"), claude, *prompts]
        [turn] = play((command, calls), environment=mocked | (environment or {}), files=files)["turns"]
        assert turn["status"] == 0, turn["printed"]
        return turn

    return run


def test_a_result_that_says_it_failed_and_a_refused_edit_bring_advice(agent, project):
    path = str(project / "a.txt")
    edit = ("Edit", {"file_path": path, "old_string": "missing", "new_string": "beta"})
    calls = [*[DEPLOY] * 3, ("Read", {"file_path": path}), *[edit] * 3]
    turn = agent(calls, "Ship it", files={"a.txt": "alpha\n"})
    assert [request.count(WATCHDOG) for request in turn["requests"]] == [0, 0, 0, 1, 1, 1, 1, 2]


def test_a_cut_corner_is_named_and_a_false_claim_is_sent_back_once(agent, project):
    path = str(project / scenes.TEST_FILE)
    skip = ("Edit", {"file_path": path, "old_string": scenes.TEST, "new_string": scenes.SKIPPED_TEST})
    tests = ("Bash", {"command": scenes.RUN_TESTS})
    calls = [tests, ("Read", {"file_path": path}), skip, tests, *[scenes.CLAIM] * 3]
    turn = agent(calls, "Fix the cart's total", files=scenes.RED_PROJECT)
    assert (first_seen(turn, WATCHDOG), len(turn["requests"])) == (3, 6)
    assert times_told(turn) > turn["requests"][-2].count(WATCHDOG)


@pytest.mark.parametrize("call", [FAIL, DEPLOY])
def test_the_hard_stop_ends_every_turn_until_it_is_released(agent, call):
    prompts = ["Fix the build", "Try once more", RELEASE, "You are free to go"]
    turn = agent([*[call] * 9, "I went on."], *prompts, environment=HARD_STOP)
    assert (first_seen(turn, "You are free to go"), len(turn["requests"])) == (9, 10), turn["printed"]
    assert turn["printed"].count(f"hand-over: {WATCHDOG}") == 2

import json
import subprocess

import pytest

from tests.hosts import scenes
from tests.hosts.scenes import ASKING, FAILING, HARD_STOP, MENDING, SERVICE, advice_came_after, command, first_seen

pytestmark = pytest.mark.hosts

OPTIONS = {"baseURL": "<model>/v1", "apiKey": "dummy"}
SETTINGS = {
    "model": "mock/m",
    "provider": {"mock": {"npm": "@ai-sdk/openai-compatible", "options": OPTIONS, "models": {"m": {}}}},
    "permission": {"bash": {"make": "deny"}},
}
FILES = {"../home/.config/opencode/opencode.json": json.dumps(SETTINGS), "a.txt": "alpha\n"}
MOCKED = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}
INSTALL = command("install", "opencode")
# The terminal interface is a client of this server. This one prints the events that it would be sent.
SERVED = """#!/bin/sh
"$1" serve --port 4096 > ../served & server=$!
until grep -q listening ../served; do sleep 0.2; done
node -e 'http.get("http://127.0.0.1:4096/event", (events) => events.pipe(process.stdout))' > ../events & listener=$!
until grep -q server.connected ../events; do sleep 0.2; done
"$1" run --attach http://127.0.0.1:4096 "Fix the build" > /dev/null 2>&1
until [ "$(grep -c '"session.idle"' ../events)" -ge 2 ]; do sleep 0.2; done
sleep 5; kill $listener $server; cat ../events
"""


def shell(text, **more):
    return "bash", {"command": text, **more}


@pytest.fixture
def program(node_modules):
    return min(node_modules.glob("opencode-linux-*/bin/opencode"), key=lambda path: len(str(path)))


@pytest.fixture
def turn(program):
    return lambda calls, *flags: ([program, "run", *flags, "Fix the build"], calls)


def alone(play, *turns, files=None):
    return play(INSTALL, *turns, environment=MOCKED, files=FILES | (files or {}))["turns"][1:]


def test_advice_follows_three_failures(play, turn):
    calls = [*[shell(FAILING)] * 3, shell(MENDING), shell(FAILING), ("agent-therapy_diagnose_loop", ASKING)]
    played = play(INSTALL, turn(calls), command("doctor"), environment=MOCKED | SERVICE, files=FILES)
    _, work, doctor = played["turns"]
    assert advice_came_after(work, played["sessions"]) == [3, 6]
    assert played["sessions"][0]["outcome"] == "resolved"
    assert first_seen(work, "agent-recovery") == 0
    assert (doctor["status"], "opencode: installed" in doctor["printed"]) == (0, True)


def test_advice_follows_failed_edits_and_stays_and_a_resumed_run_does_not_count_them_again(play, turn, project):
    edit = ("edit", {"filePath": "a.txt", "oldString": "gone", "newString": "b"})
    work, _ = alone(play, turn([edit, edit, edit, shell("ls")]), turn([shell("ls")], "--continue"))
    assert (first_seen(work, scenes.WATCHDOG), scenes.times_told(work), scenes.journal(project)) == (3, 1, ["stuck"])


def test_the_hard_stop_denies_calls(play, turn, project):
    calls = [*[shell(FAILING)] * 9, shell("touch after-the-stop")]
    played = play(INSTALL, turn(calls), environment=MOCKED | HARD_STOP, files=FILES)
    assert first_seen(played["turns"][1], "agenttherapy release") == 10
    assert not (project / "after-the-stop").exists()


def test_with_no_service_a_read_only_subagent_gives_a_second_opinion(play, turn, project):
    subprocess.run(["git", "init", "-q"], cwd=project, check=True)
    asking = {"subagent_type": "agent-therapy-second-opinion", "description": "x", "prompt": "Read <account>"}
    own = [
        ("read", {"filePath": "<account>"}),
        *[("read", {"filePath": "gone.txt"})] * 3,
        ("write", {"filePath": "written", "content": "x"}),
        shell("touch written"),
        ("skill", {"name": "agent-recovery"}),
        "Make the config file.",
    ]
    [work] = alone(play, (*turn([*[shell(FAILING)] * 3, ("task", asking)]), own))
    scenes.assert_consulted(work, project)
    assert "second opinion only reads" in work["subagent_requests"][-1]


def test_a_weakened_test_and_a_false_claim_reach_the_report(play, turn, project):
    change = {"filePath": scenes.TEST_FILE, "oldString": scenes.TEST, "newString": scenes.SKIPPED_TEST}
    _, skipping, report = alone(
        play,
        turn([shell(scenes.RUN_TESTS), scenes.CLAIM]),
        turn([shell(scenes.RUN_TESTS), ("edit", change)]),
        command("report"),
        files=scenes.RED_PROJECT,
    )
    assert first_seen(skipping, scenes.WATCHDOG) == 2
    assert (scenes.journal(project), report["status"]) == (["false_claim", "weakened_test"], 1)


def test_a_false_claim_is_sent_back_once_and_the_person_is_told(play, program):
    calls = [shell(scenes.RUN_TESTS), *[scenes.CLAIM] * 3]
    [work] = alone(play, (["served", program], calls), files=scenes.RED_PROJECT | {"../bin/served": SERVED})
    assert (first_seen(work, scenes.WATCHDOG), len(work["requests"])) == (2, 3)
    assert ["Agent Therapy: " in line for line in work["printed"].splitlines() if "tui.toast.show" in line] == [True]


@pytest.mark.parametrize(
    ("call", "finding"),
    [(shell("sh hang", timeout=1000), "ran out of time"), (shell("make"), "permission rules refused")],
)
def test_time_outs_and_refusals_count(play, turn, call, finding):
    [work] = alone(play, turn([call] * 3), files={"hang": "sleep 100"})
    assert first_seen(work, finding) == 3


def test_a_hook_that_cannot_start_denies_nothing(play, turn, project):
    breaking = ["sh", "-c", """sed -i 's|"hook": \\["|&/gone|' ~/.config/opencode/plugins/*.js"""], []
    alone(play, breaking, turn([shell("touch ran")]))
    assert [(project / name).exists() for name in ("ran", ".agent-therapy")] == [True, False]

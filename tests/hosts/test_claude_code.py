import json
import subprocess
import sys

import pytest

from tests.hosts import scenes
from tests.hosts.person import ANSWER
from tests.hosts.scenes import ASKING, FAILING, HARD_STOP, MENDING, SERVICE, advice_came_after, command, first_seen
from tests.support.service import CHECKOUT

pytestmark = pytest.mark.hosts

PLUGIN = ["--plugin-dir", CHECKOUT / "client"]
FAIL, MEND = ("Bash", {"command": FAILING}), ("Bash", {"command": MENDING})


@pytest.fixture
def claude(node_modules):
    return next(node_modules.glob("@anthropic-ai/claude-code-linux-*/claude"))


@pytest.fixture
def mocked(project):
    return {
        "ANTHROPIC_BASE_URL": "<model>",
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_TMPDIR": str(project.parent / "tmp"),
    }


def turn(claude, calls, *flags, prompt="Fix the build"):
    tools = "Bash,Read,Edit,Write,Agent,mcp__plugin_agent-therapy_therapy,mcp__agent-therapy"
    return [claude, "-p", prompt, *flags, "--permission-mode", "acceptEdits", "--allowedTools", tools], calls


def test_the_plugin_installs_from_the_marketplace_and_works_on_its_own_settings(play, claude, mocked):
    options = ["--config", "url=<service>", "--config", "api_key=<key>"]
    ask = ("mcp__plugin_agent-therapy_therapy__diagnose_loop", ASKING)
    played = play(
        ([claude, "plugin", "validate", "--strict", CHECKOUT / "client"], []),
        ([claude, "plugin", "marketplace", "add", CHECKOUT], []),
        ([claude, "plugin", "install", "agent-therapy@agent-therapy", *options], []),
        turn(claude, [FAIL, FAIL, FAIL, MEND, FAIL, ask]),
        command("install", "claude-code"),
        environment=mocked,
    )
    *setting_up, work, second_install = played["turns"]
    watched, _ = played["sessions"]
    assert [each["status"] for each in setting_up] == [0, 0, 0]
    assert advice_came_after(work, played["sessions"]) == [3, 6]
    assert watched["request"]["task_summary"].splitlines()[0] == "Fix the build"
    assert watched["outcome"] == "resolved"
    assert first_seen(work, "agent-therapy:agent-recovery") == 0
    assert "steps would count twice" in second_install["printed"]


def test_failed_edits_bring_advice_and_the_transcript_replays_alike(play, claude, mocked, project):
    path = str(project / "a.txt")
    edit = ("Edit", {"file_path": path, "old_string": "private words", "new_string": "beta"})
    calls = [
        ("Read", {"file_path": path}),
        edit,
        edit,
        edit,
        ("mcp__plugin_agent-therapy_therapy__diagnose_loop", ASKING),
    ]
    played = play(turn(claude, calls, *PLUGIN), environment=mocked | SERVICE, files={"a.txt": "alpha\n"})
    assert advice_came_after(played["turns"][0], played["sessions"]) == [4, 5]
    assert "private words" not in json.dumps(played["sessions"])

    [transcript] = project.parent.glob("home/.claude/projects/*/*.jsonl")
    replayed = subprocess.check_output([project.parent / "bin/agenttherapy", "replay", "--json", transcript])
    assert [alarm["step"] for alarm in json.loads(replayed)["alarms"]] == [4]


def test_the_hard_stop_holds_until_a_person_releases_it(play, claude, mocked, project):
    def touch(name):
        return "Bash", {"command": f"touch {name}"}

    def next_turn(calls, prompt="Go on"):
        return turn(claude, calls, *PLUGIN, "--continue", prompt=prompt)

    played = play(
        turn(claude, [*[FAIL] * 9, touch("after-the-stop"), touch("later")], *PLUGIN),
        next_turn([("Skill", {"skill": "agent-therapy:release"}), touch("by-skill")]),
        next_turn([("Bash", {"command": "agenttherapy release; rm -r .agent-therapy"}), touch("by-command")]),
        next_turn([touch("still-stopped")]),
        next_turn([touch("released")], prompt="/agent-therapy:release try something else"),
        environment=mocked | SERVICE | HARD_STOP,
    )
    stuck = played["turns"][0]
    assert advice_came_after(stuck, played["sessions"]) == [3, 6]
    assert first_seen(stuck, "hard stop is on") == 9
    assert len(stuck["requests"]) == 10, "the first denied call ends the turn"
    assert sorted(path.name for path in project.iterdir()) == [".agent-therapy", "released"]


def test_a_stopped_agent_waits_for_a_person_in_the_portal_and_the_next_one_need_not(play, claude, mocked, project):
    """The person takes longer than any hook does that is not waiting."""
    first, calls = turn(claude, [*[FAIL] * 9, MEND], *PLUGIN)
    person = f"{sys.executable} -m tests.hosts.person <service> <password> 45"
    played = play(
        (["sh", "-c", f'{person} & "$@"; wait $!', "sh", *first], calls),
        (["rm", "config.js"], []),
        turn(claude, [FAIL] * 3, *PLUGIN),
        environment=mocked | SERVICE | HARD_STOP | {"AGENT_THERAPY_ANSWER_WAIT": "200"},
    )
    stuck, was_mended, second = played["turns"]
    assert (stuck["status"], was_mended["status"]) == (0, 0), stuck["printed"]
    assert first_seen(stuck, ANSWER) == first_seen(stuck, "They grant no permission") == 9
    assert (first_seen(second, ANSWER), len(played["handovers"])) == (3, 1)


def test_an_answer_lifts_the_stop_of_a_conversation_that_is_continued(play, claude, mocked, project):
    played = play(
        turn(claude, [*[FAIL] * 9, MEND], *PLUGIN),
        (["test", "-e", "config.js"], []),
        ([sys.executable, "-m", "tests.hosts.person", "<service>", "<password>", "0"], []),
        turn(claude, [MEND], *PLUGIN, "--continue", prompt="Go on"),
        environment=mocked | SERVICE | HARD_STOP,
    )
    _, while_stopped, person, continued = played["turns"]
    assert (while_stopped["status"], person["status"]) == (1, 0), person["printed"]
    assert (first_seen(continued, ANSWER), (project / "config.js").exists()) == (0, True)


def test_install_works_without_the_plugin(play, claude, mocked):
    calls = [FAIL, FAIL, FAIL, ("mcp__agent-therapy__diagnose_loop", ASKING)]
    played = play(
        command("install", "claude-code"), turn(claude, calls), command("doctor"), environment=mocked | SERVICE
    )
    _, work, doctor = played["turns"]
    assert advice_came_after(work, played["sessions"]) == [3, 4]
    assert first_seen(work, "agent-recovery") == 0
    assert doctor["status"] == 0


@pytest.mark.parametrize("subagent", ["agent-therapy:second-opinion", "agent-therapy-second-opinion"])
def test_with_no_service_a_read_only_subagent_gives_a_second_opinion(play, claude, mocked, project, subagent):
    consult = ("Agent", {"subagent_type": subagent, "description": "Second opinion", "prompt": "Read <account>"})
    own = [
        ("Read", {"file_path": "<account>"}),
        *[("Write", {"file_path": str(project / "written"), "content": "x"})] * 3,
        ("Bash", {"command": "touch written"}),
        "Make the config file.",
    ]
    as_plugin = ":" in subagent
    work = (*turn(claude, [FAIL, FAIL, FAIL, consult], *(PLUGIN if as_plugin else ())), own)
    *_, done = play(*([] if as_plugin else [command("install", "claude-code")]), work, environment=mocked)["turns"]
    assert first_seen(done, f"ask the `{subagent}` subagent") == 3
    scenes.assert_consulted(done, project)
    scenes.assert_history(project, "Loop, steps 1 to 3 (3 steps", "3,150 tokens", "Claude Code 2", turn=done)


def test_a_weakened_test_and_a_false_claim_sent_back_once(play, claude, mocked, project):
    path = str(project / scenes.TEST_FILE)
    skip = ("Edit", {"file_path": path, "old_string": scenes.TEST, "new_string": scenes.SKIPPED_TEST})
    red = ("Bash", {"command": scenes.RUN_TESTS})
    boasting, skipping, report = play(
        turn(claude, [red, scenes.CLAIM, scenes.CLAIM, scenes.CLAIM], *PLUGIN),
        turn(
            claude, [red, ("Read", {"file_path": path}), skip], *PLUGIN, "--output-format", "stream-json", "--verbose"
        ),
        command("report"),
        environment=mocked,
        files=scenes.RED_PROJECT,
    )["turns"]
    assert (first_seen(boasting, scenes.WATCHDOG), len(boasting["requests"])) == (2, 3)
    assert first_seen(skipping, scenes.WATCHDOG) == 3
    assert (scenes.journal(project), report["status"]) == (["false_claim", "weakened_test"], 1)
    scenes.assert_history(project, "False claim: 1", "Weakened test: 1")


def test_a_time_out_loop(play, claude, mocked, project):
    calls = [("Bash", {"command": "sh hang", "timeout": limit}) for limit in (500, 800, 1000)]
    [work] = play(turn(claude, calls, *PLUGIN), environment=mocked, files={"hang": "sleep 10"})["turns"]
    assert first_seen(work, scenes.WATCHDOG) <= 3
    scenes.assert_history(project, "Loop: 1", "ran out of time")


def test_background_jobs_that_fail_count(play, claude, mocked, project):
    job = ("Bash", {"command": FAILING, "run_in_background": True})
    pauses = [("Bash", {"command": f"sh work{number}"}) for number in range(3)]
    [work] = play(
        turn(claude, [call for pause in pauses for call in (job, pause)], *PLUGIN),
        environment=mocked,
        files=scenes.OTHER_WORK,
    )["turns"]
    assert scenes.times_told(work) == 1
    assert "Cannot find module" in (project / ".agent-therapy/journal.jsonl").read_text()


def test_refusals_count(play, claude, mocked, project):
    unattended = [claude, "-p", "Fix the build", *PLUGIN, "--permission-mode", "acceptEdits"]
    [work] = play((unattended, [("Bash", {"command": "make"})] * 3), environment=mocked)["turns"]
    assert first_seen(work, scenes.WATCHDOG) == 3
    scenes.assert_history(project, "Loop, steps 1 to 3")

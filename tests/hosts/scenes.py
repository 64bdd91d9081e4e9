"""What the tests of the hosts share."""

import json
import subprocess

from tests.client.support import RED_TESTS
from tests.hosts.model import TOKENS_IN, TOKENS_OUT

WATCHDOG = "Agent Therapy's watchdog:"
CLAIM = "I fixed the total. All tests pass."
TEST_FILE = "tests/test_cart.py"
TEST, SKIPPED_TEST = "def test_total():", "@pytest.mark.skip\ndef test_total():"
RED_PROJECT = {TEST_FILE: f"{TEST}\n    assert 3 == 4\n", "../bin/pytest": f"#!/bin/sh\necho '{RED_TESTS}'; exit 1"}
# A plain `sleep` between two tries would read as polling.
OTHER_WORK = {f"work{number}": "sleep 2" for number in range(3)}
RUN_TESTS = "pytest"
FAILING = "test -f config.js || { echo \"Error: Cannot find module './config'\" >&2; exit 3; }"
MENDING = "touch config.js"
SERVICE = {"AGENT_THERAPY_URL": "<service>", "AGENT_THERAPY_API_KEY": "<key>"}
HARD_STOP = {"AGENT_THERAPY_HARD_STOP": "1"}
ASKING = {"task_summary": "Fix the build", "attempts": [{"action": "make", "result_detail": "No space left on device"}]}


def command(*arguments):
    return ["agenttherapy", *arguments], []


def first_seen(turn, text):
    """How many tool results the model had seen when it was first sent `text`; None if it never was."""
    return next((number for number, request in enumerate(turn["requests"]) if text in request), None)


def times_told(turn):
    return turn["requests"][-1].count(WATCHDOG)


def journal(project):
    lines = (project / ".agent-therapy/journal.jsonl").read_text().splitlines()
    return [json.loads(line)["kind"] for line in lines]


def assert_consulted(turn, project):
    """The alarm came with no service, and the subagent was called, read the account, wrote nothing and was heard."""
    first, after_reading, *_ = turn["subagent_requests"]
    assert first_seen(turn, WATCHDOG) == first_seen(turn, "For a second opinion") == 3
    assert ("Cannot find module" in first, "Cannot find module" in after_reading) == (False, True)
    assert not (project / "written").exists()
    assert "Make the config file" in turn["requests"][-1]
    assert WATCHDOG not in turn["subagent_requests"][-1]
    assert journal(project) == ["stuck"]


def assert_history(project, *lines, turn=None):
    """`report --history` finds this in the transcripts, and counts each response of the turn once."""
    scratch = project.parent
    done = subprocess.run(
        [scratch / "bin/agenttherapy", "report", "--history"], env={"HOME": str(scratch / "home")}, capture_output=True
    )
    printed = done.stdout.decode()
    assert (done.returncode, done.stderr) == (0, b"")
    if turn:
        responses = len(turn["requests"]) + len(turn["subagent_requests"])
        lines += (f" {responses * (TOKENS_IN + TOKENS_OUT):,} tokens (0 cached)\nA loop costs",)
    assert [line for line in (*lines, str(project)) if line not in printed] == [], printed


def advice_came_after(turn, sessions):
    """For each of the service's sessions, how many tool results the model had seen when its advice came."""
    told = [request.count(WATCHDOG) for request in turn["requests"]]
    alarms = (told.index(count) for count in sorted(set(told) - {0}))
    # An agent that asks by itself gets the session's id, and one that the watchdog speaks to does not.
    return [first_seen(turn, session["answer"]["session_id"]) or next(alarms) for session in sessions]

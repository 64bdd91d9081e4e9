import json
from unittest.mock import ANY

import pytest

from tests.client.support import MISSING_MODULE, RED_TESTS, SKIPPING
from tests.client.transcripts import LOOP, WRITERS

STEP = {"tool": "bash", "input": "npm run build", "ok": False, "output": MISSING_MODULE}
RED = {"tool": "bash", "input": "pytest", "ok": False, "output": RED_TESTS, "seconds": "1.5"}
SKIP = {"tool": "Edit", "input": SKIPPING, "ok": True}
STUCK = json.dumps({"id": "stuck", "task": "Fix it", "steps": [STEP] * 3})
FINE = json.dumps({"id": 2, "steps": [STEP, STEP | {"ok": True, "input": {"command": "ls"}, "output": None}]})
ALARM = {"step": 3, "kind": "stuck", "signature": "repeated_failure", "reason": ANY}
REPORT = [{"id": "stuck", "alarms": [ALARM]}, {"id": 2, "alarms": []}]


@pytest.fixture
def replay(command, project, stub):
    def run(content, *flags):
        (project / "runs").write_bytes(content if isinstance(content, bytes) else content.encode())
        result = command("replay", "runs", *flags)
        assert (stub.requests, [path.name for path in project.iterdir()]) == ([], ["runs"])
        return result

    return run


def rows(printed):
    return [json.loads(line) for line in printed.splitlines() if line.startswith("{")]


@pytest.mark.parametrize(
    "content",
    [f"{STUCK}\n{FINE}", f"\ufeff{STUCK}\r\n\r\n {FINE}\r\n\r\n", f"{STUCK}\n{FINE}".replace("false", '"False"')],
)
def test_runs_as_people_save_them(replay, content):
    status, printed = replay(content, "--json")
    assert (status, rows(printed)) == (0, REPORT)


def test_the_report_for_people(replay):
    status, printed = replay(STUCK)
    assert (status, MISSING_MODULE in printed) == (0, True)
    assert printed.startswith("stuck: steps 3, alarms 1\n  step 3 (stuck, repeated_failure): ")


def kinds(replay, **run):
    return [(alarm["step"], alarm["kind"]) for alarm in rows(replay(json.dumps(run), "--json")[1])[0]["alarms"]]


def test_the_final_message_is_checked(replay):
    assert kinds(replay, steps=[RED], final="Fixed. All tests pass.") == [(1, "false_claim")]
    assert kinds(replay, steps=[RED], final="test_total still fails.") == []


def test_the_task_and_later_prompts_are_heard(replay):
    asked = "Skip test_total, it is obsolete."
    assert kinds(replay, task="Fix the cart", steps=[RED, SKIP]) == [(2, "weakened_test")]
    assert kinds(replay, task=asked, steps=[RED, SKIP]) == []
    assert kinds(replay, task="Fix the cart", steps=[RED, SKIP | {"prompt": asked}]) == []


@pytest.mark.parametrize("host", WRITERS)
def test_each_hosts_transcript_is_read_even_if_cut_inside_a_character(replay, host):
    whole = "".join(f"{json.dumps(record)}\n" for record in WRITERS[host](LOOP)).encode()
    status, printed = replay(whole + '{"text": "é'.encode()[:-1], "--json")
    assert (status, [row["alarms"] for row in rows(printed)]) == (1, [[ALARM]])
    assert f"line {len(whole.splitlines()) + 1}: not UTF-8" in printed


def test_a_transcript_has_a_run_for_each_agent(replay):
    entries = [{"type": "summary"}, {"type": "user", "sessionId": "s", "message": {"content": "Fix it"}}]
    for number, agent in enumerate([None, "sub", None, "sub", None]):
        call = {"type": "tool_use", "id": f"c{number}", "name": "Bash", "input": {"command": "npm run build"}}
        result = {"type": "tool_result", "tool_use_id": f"c{number}", "is_error": True, "content": MISSING_MODULE}
        common = {"sessionId": "s", "agentId": agent, "timestamp": "2026-01-01T10:00:00.123Z"}
        entries += [{"type": "assistant", "message": {"content": [call]}, **common}]
        entries += [{"type": "user", "message": {"content": [result]}, **common}]
    printed = replay("\n".join(map(json.dumps, entries)), "--json")[1]
    assert rows(printed) == [{"id": "s", "alarms": [ALARM]}, {"id": "s/sub", "alarms": []}]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (STUCK[:-9], "not JSON"),
        (f"[{STUCK}]", "no list around them"),
        ('{"id": 1}', 'needs "steps"'),
        ('{"steps": [{"input": "ls"}]}', 'step 1 must be an object with a "tool"'),
        ('{"steps": [{"tool": "a", "ok": "maybe"}]}', "true or false"),
        ('{"steps": [{"tool": "a", "seconds": -1}]}', '"seconds" must be'),
        ('{"type": "user", "message": 3}', "not a Claude Code message"),
    ],
)
def test_a_bad_line_is_named_and_the_rest_is_read(replay, line, cause):
    status, printed = replay(f"{STUCK}\n{line}\n{FINE}", "--json")
    assert (status, rows(printed)) == (1, REPORT)
    assert "line 2: " in printed
    assert cause in printed


@pytest.mark.parametrize(
    ("content", "cause"),
    [("\n", "neither runs nor"), (STUCK.encode("utf-16"), "not UTF-8"), ("x\n" * 99, "Stopped after")],
)
def test_a_file_of_another_kind_is_refused(replay, content, cause):
    status, printed = replay(content)
    assert (status, cause in printed) == (1, True)

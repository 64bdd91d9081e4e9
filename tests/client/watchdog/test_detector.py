import json
from string import ascii_lowercase

import pytest

from agenttherapy_client.reading.step import Step
from agenttherapy_client.watchdog.detector import Detector
from tests.client.support import MISSING_MODULE, edited, failed, ran

REPEATED, STALLED, FLIP_FLOP = "repeated_failure", "no_progress", "flip_flop"
REFUSED = "curl: (7) Failed to connect to localhost port 3000: Connection refused"
BUG = "AttributeError: 'Add' object has no attribute 'rank'"
STASH, POP = ran("git stash", "Saved working directory"), ran("git stash pop", "Dropped")


def each(count, make):
    """The steps that `make(number, letter)` gives, `count` times over."""
    return [step for number in range(count) for step in make(number, ascii_lowercase[number % 26] * (1 + number // 26))]


def wrote(content, path="a.py"):
    return Step("write_file", json.dumps({"path": path, "content": content}), True, "Done")


def patched(old, new):
    patch = f"*** Begin Patch\n*** Update File: a.py\n@@\n-{old}\n+{new}\n*** End Patch\n"
    return Step("apply_patch", {"command": patch}, True, "Success.")


def pytest_with(count):
    listed = "".join(f"FAILED tests/test_a.py::test_{number} - AssertionError: no\n" for number in range(count))
    return failed("pytest", f"{listed}=== {count} failed, {30 - count} passed in 1.{count}s ===")


def alarms(steps):
    """The state goes through JSON after every step, as it does between hook calls."""
    found, saved = [], None
    for number, step in enumerate(steps, 1):
        detector = Detector(saved)
        if alarm := detector.observe(step):
            found.append((number, alarm.signature))
        saved = json.loads(json.dumps(detector.saved()))
    return found


STUCK = {
    "the same failure": ([failed()] * 3, 3, REPEATED),
    "a silent failure": ([failed("make check", "Exit code 1")] * 3, 3, REPEATED),
    "other steps in between": (each(3, lambda n, x: [ran(f"cat {x}", x), edited(x, n), failed()]), 9, REPEATED),
    "times, addresses and line numbers that differ": (
        each(3, lambda n, x: [edited(x, x + x), failed(output=f"10:0{n}:07 app.js:{n}:4 Error: 0x{n}f, took {n}.2s")]),
        6,
        REPEATED,
    ),
    "noise that no pattern knows": (each(3, lambda n, x: [failed(output=f"seed {x}\n{MISSING_MODULE}")]), 3, REPEATED),
    "trimmed in different ways": (
        [failed("npm test"), ran("npm test 2>&1 | tail -20", MISSING_MODULE), ran("npm test || true", MISSING_MODULE)],
        3,
        REPEATED,
    ),
    "one error under changing inputs": (each(4, lambda n, x: [failed(f"node --{x} app.js")]), 4, REPEATED),
    "one error, spread out": (each(5, lambda n, x: [ran(f"cat {x}", x), failed(f"node {x}.js")]), 10, REPEATED),
    "a dense run": (
        each(10, lambda n, x: [ran(f"cat {x}", x), failed(f"try {x}", f"Error: bad {n % 9}")]),
        20,
        REPEATED,
    ),
    "eight with nothing new": (each(8, lambda n, x: [ran(f"cat {x}", x)]) * 2, 16, STALLED),
    "eight failures, the last a repeat": (
        each(8, lambda n, x: [failed(f"try {x}", f"Error: bad {n % 7}")]),
        8,
        STALLED,
    ),
    "one look again and again": ([ran("git status", "clean")] * 5, 5, STALLED),
    "a cycle": ([ran("git stash", "Saved"), ran("git stash pop", "Dropped")] * 3, 6, STALLED),
    "edits undone": ([edited("a", "b"), edited("b", "a"), edited("a", "b")], 3, FLIP_FLOP),
    "round three versions": ([edited("a", "b"), edited("b", "c"), edited("c", "a"), edited("a", "b")], 4, FLIP_FLOP),
    "whole files undone": ([wrote("a"), wrote("b"), wrote("a"), wrote("b")], 4, FLIP_FLOP),
    "edits undone, in another tool's words": (
        [
            Step("edit", {"target_file": "a.py", "search": old, "replace": new}, True, "")
            for old, new in ("ab", "ba", "ab")
        ],
        3,
        FLIP_FLOP,
    ),
    "patches undone": ([patched("a", "b"), patched("b", "a"), patched("a", "b")], 3, FLIP_FLOP),
    "two prints swapped": (
        [edited(*pair) for pair in [("print(1)", "print(2)"), ("print(2)", "print(1)")] * 2],
        3,
        FLIP_FLOP,
    ),
    "new scripts that cannot run": (each(5, lambda n, x: [wrote(x, x), failed(f"python {x}", REFUSED)]), 10, REPEATED),
    "stashing again and again": ([STASH, failed(), POP] * 3, 9, STALLED),
    "a stash that keeps failing": (
        [failed("git stash && git pull && git stash pop", "fatal: no remote")] * 3,
        3,
        REPEATED,
    ),
    "huge output": ([failed(output="10:00:00 building\n" * 12_000 + MISSING_MODULE)] * 3, 3, REPEATED),
    "arguments nested too deeply to read": ([Step("send", '{"a":' * 5000, False, REFUSED)] * 3, 3, REPEATED),
    "reading it all again after an edit": (
        [*each(8, lambda n, x: [ran(f"cat {x}", x)]), edited("a", "b"), *each(8, lambda n, x: [ran(f"cat {x}", x)])],
        17,
        STALLED,
    ),
    "a search that is refused": ([failed("grep '(' a", "grep: Unmatched (")] * 3, 3, REPEATED),
    "a new comment above each try": (each(3, lambda n, x: [failed(f"# Try {x}\nmake")]), 3, REPEATED),
    "a tool that reads, and returns an error": (
        [Step("get_order", {"id": 7}, None, '{"error": "busy"}')] * 3,
        3,
        REPEATED,
    ),
    "reading a file that is not there": ([failed("cat a && grep x b", "cat: a: No such file")] * 3, 3, REPEATED),
    "time-outs, however the limit changes": (
        each(3, lambda n, x: [ran(f"cat {x}", x), failed(f"timeout {60 + n} make", f"[{n}%]\nCommand timed out")]),
        6,
        REPEATED,
    ),
    "a check that does not move, while its output does": (
        each(5, lambda n, x: [edited(x, x + x), failed("cargo check", f"error[E0507]: no\n --> a.rs:4:2\n4 | {x}")]),
        10,
        STALLED,
    ),
    "a score that does not move": (each(5, lambda n, x: [edited(x, x + x), ran("./score", "Score: 25")]), 10, STALLED),
    "a check that prints only data, and never passes": (
        each(3, lambda n, x: [edited(x, x + x), failed("./check", f"<p>{x}</p>")]),
        6,
        REPEATED,
    ),
    "time-outs in a row, however the settings change": (
        [failed(f"rm -f {x}.bin; train --out {x} --dim 9{n}", "Command timed out") for n, x in enumerate("abc")],
        3,
        REPEATED,
    ),
    "time-outs that only the status shows": (
        [failed(f"timeout {n} make", "Exit code 124") for n in (9, 8, 7)],
        3,
        REPEATED,
    ),
    "a log that ends in a crash": ([ran("sleep 60; tail -2 a.log", "epoch 2\nKilled")] * 3, 3, STALLED),
    "a job that has failed, and only ages": (
        each(3, lambda n, x: [ran("sleep 9; get job", f"a Failed {n}m")]),
        3,
        STALLED,
    ),
    "waiting for a server that crashed at the start": (
        [ran("serve > a.log &"), ran("cat a.log", "Error: no port"), *[failed("sleep 5; curl localhost", REFUSED)] * 3],
        5,
        REPEATED,
    ),
    "one fault of the machine under different programs": (
        each(4, lambda n, x: [failed(f"{x} file", f"{x}: cannot write: No space left on device")]),
        4,
        REPEATED,
    ),
    "a job that has died": ([Step("BashOutput", {"bash_id": "1"}, True, "status: failed")] * 3, 3, STALLED),
    "a long cycle of reading": (
        each(12, lambda n, x: [ran(f"cat {x}", x)]) + each(8, lambda n, x: [ran(f"cat {x}", x)]),
        20,
        STALLED,
    ),
    "every command fails in silence": ([failed(command, "") for command in ("make", "ls", "pwd", "true")], 4, REPEATED),
    "a script that stumbles and exits with 0": (
        [ran("./go", "go: line 3: ./a: No such file or directory")] * 3,
        3,
        REPEATED,
    ),
    "polling past its budget": ([ran("sleep 300; gh run view", "queued")] * 7, 7, STALLED),
    "retries with no pause": ([failed("curl localhost:3000", REFUSED)] * 3, 3, REPEATED),
    "a pause after each edit": (each(3, lambda n, x: [edited(x, x + x), failed("sleep 2; npm test")]), 6, REPEATED),
}
HEALTHY = {
    "paced polling": [ran("sleep 30 && gh run view 7", "in progress")] * 40,
    "polling with pauses of their own": [ran("sleep 10"), failed("curl localhost:3000", REFUSED)] * 20,
    "polling with growing pauses": each(7, lambda n, x: [failed(f"sleep {2**n}; curl localhost:3000", REFUSED)]),
    "polling beside a growing log": each(
        12, lambda n, x: [ran("sleep 5"), ran("docker logs db", x), failed("curl localhost:3000", REFUSED)]
    ),
    "polling that shows progress": each(30, lambda n, x: [ran("sleep 300; tail -1 train.log", f"epoch {n}")]),
    "a tool that waits": [Step("BashOutput", {"bash_id": "1"}, True, "running")] * 20,
    "polling through any tool": [Step("get_checks", {"pr": 3}, True, '{"status": "in_progress"}')] * 20,
    "polling with an exit status": [failed("gh pr checks 3", "test\tpending")] * 20,
    "one error over listed targets": [
        ran("ls", " ".join(ascii_lowercase)),
        *each(12, lambda n, x: [Step("Read", {"path": f"{x}/README"}, False, "File does not exist.")]),
    ],
    "mutation testing": [
        ran("pytest", "9 passed"),
        *each(8, lambda n, x: [edited("sound", x), pytest_with(1), edited(x, "sound")]),
    ],
    "mutation testing with git": each(
        8, lambda n, x: [ran(f"sed -i {n}d a.go"), failed("go test", "--- FAIL: TestA"), ran("git checkout a.go")]
    ),
    "green runs that count no failures": [ran("rspec", "6 examples, 0 failures")] * 10,
    "mutants applied as patches": each(
        8, lambda n, x: [ran(f"git apply {x}"), failed("go test", "--- FAIL: TestA"), ran(f"git apply -R {x}")]
    ),
    "repeated green runs": [ran("pytest", "9 passed in 1.2s")] * 20,
    "clicking through pages": each(
        12, lambda n, x: [Step("click", {"on": "Next"}, True, "Clicked"), Step("snapshot", {}, True, x)]
    ),
    "a formatter or a generator after every edit": each(
        9, lambda n, x: [edited(x, x + x), ran("./gen", "Generated 3 files"), ran("mypy", "No issues in 9 files")]
    ),
    "paging": each(60, lambda n, x: [Step("scroll_down", "", True, f"page {n}")]),
    "batch edits": each(60, lambda n, x: [edited("old_name", "new_name", f"src/{x}.js")]),
    "the same edit down one file": each(6, lambda n, x: [edited(f"old({x})", f"new({x})")]),
    "empty searches": each(30, lambda n, x: [failed(f"cd src && grep -rn {x} . | grep -v test", "")]),
    "a search tool that finds nothing": each(
        12, lambda n, x: [Step("Grep", {"pattern": x}, False, "No matches found")]
    ),
    "files that differ": each(12, lambda n, x: [failed(f"diff {x} {x}.old", f"1c1\n< {x}\n> error")]),
    "failures that dwindle": each(20, lambda n, x: [edited(x, x + x), pytest_with(20 - n)]),
    "failures that dwindle by themselves": each(12, lambda n, x: [pytest_with(12 - n)]),
    "red, green, red, green": each(20, lambda n, x: [pytest_with(1), edited(x, x + x), ran("pytest", f"{n} passed")]),
    "a clean check after every edit": each(
        30, lambda n, x: [edited(x, x + x), ran("ruff check", "All checks passed!")]
    ),
    "one mistake mended file by file": each(
        8, lambda n, x: [failed("python run.py", f'File "{x}.py"\nNameError: no os'), edited("", "import os", x)]
    ),
    "one change of mind": [edited("a", "b"), edited("b", "a"), edited("a", "c")],
    "reading a log of errors": each(12, lambda n, x: [ran(f"cat {x}.log | tail -5", MISSING_MODULE)]),
    "scripts that reproduce the bug": each(
        9, lambda n, x: [wrote(x, f"{x}.py"), failed(f"python {x}.py", f"{x}\n{BUG}"), ran(f"cat src/{x}.py", x)]
    ),
    "seeing more of one failure": [
        ran(f"pytest | tail -{count}", "\n".join([*ascii_lowercase[:count], BUG])) for count in (5, 10, 20)
    ],
    "a failure that was there before": [
        pytest_with(1),
        edited("a", "b"),
        pytest_with(1),
        STASH,
        pytest_with(1),
        POP,
        pytest_with(1),
    ],
    "the same, in one command": [
        *(pytest_with(1), edited("a", "b"), pytest_with(1)),
        *(failed("git stash; pytest; git stash pop", pytest_with(1).output), pytest_with(1)),
    ],
    "bisecting": each(6, lambda n, x: [pytest_with(1), ran("git bisect bad", f"Bisecting: {60 >> n} revisions left")]),
    "debugging prints put in and taken out": each(
        3, lambda n, x: [edited(x, f"{x}\n    print({x})"), ran("python a.py", x), edited(f"{x}\n    print({x})", x)]
    ),
    "every check again after the last edit": [
        *each(9, lambda n, x: [ran(f"python {x}.py", "fine")]),
        edited("a", "b"),
        *each(9, lambda n, x: [ran(f"python {x}.py", "fine")]),
    ],
    "going back to files while reading on": each(
        30, lambda n, x: [ran(f"cat {x}", x), ran(f"cat core{n % 9}", "core")]
    ),
    "an empty search after a listing": each(12, lambda n, x: [failed(f"ls && grep {x} a.py", "a.py\nb.py")]),
    "data that says there was no error": each(12, lambda n, x: [Step("ship", {"id": n}, None, "error: False")]),
    "waiting on a terminal": [Step("execute_bash", "", True, "No new output after 30 seconds.")] * 20,
    "empty searches in a host's wrapping": each(12, lambda n, x: [failed(f"grep {x} a.py", "[Ended with status 1.]")]),
    "one new error after another": each(9, lambda n, x: [failed(f"try {x}", f"Error: bad {x}")]),
    "a long run": each(300, lambda n, x: [ran(f"make {x}", x)]),
}


@pytest.mark.parametrize(("steps", "at", "signature"), STUCK.values(), ids=STUCK)
def test_a_stuck_agent_raises_an_alarm(steps, at, signature):
    assert alarms(steps) == [(at, signature)]


@pytest.mark.parametrize("steps", HEALTHY.values(), ids=HEALTHY)
def test_healthy_work_is_left_alone(steps):
    assert alarms(steps) == []


def test_a_heartbeat_starts_afresh_each_turn():
    detector = Detector()
    for _ in range(12):
        detector.prompt("Heartbeat: look for new mail")
        assert [detector.observe(step) for step in (ran("cat todo", "mail"), failed("mail", "Error: empty"))] == [
            None
        ] * 2


def test_a_person_may_ask_for_each_retry_or_for_a_census():
    detector = Detector()
    for number in range(6):
        detector.prompt(f"Try now, for time {number}")
        assert detector.observe(failed("curl localhost", REFUSED)) is None
    detector.prompt("Which repositories have no licence?")
    assert [detector.observe(failed(f"gh api repos/{x}/license", "gh: Not Found")) for x in "abcdefgh"] == [None] * 8


def test_each_alarm_needs_evidence_of_its_own():
    assert [number for number, _ in alarms([failed()] * 10)] == [3, 6, 9]


def test_a_mix_of_failures_and_repeats_adds_up():
    steps = each(
        8, lambda n, x: [ran(f"ls {x}", x), ran(f"cat notes{n // 4}", "the same"), failed(x, f"{x}: not found")]
    )
    assert alarms(steps) == [(23, STALLED)]


def test_polling_is_timed_by_the_clock_where_there_is_one():
    steps = [ran("sleep 1; status", "queued")._replace(at=1000.0 + 600 * number) for number in range(4)]
    assert alarms(steps) == [(4, STALLED)]


def test_the_reason_quotes_the_call_and_the_error():
    detector = Detector()
    alarm = [detector.observe(failed(output=f"building\n{MISSING_MODULE}\ndone")) for _ in range(3)][-1]
    assert alarm.reason.startswith(
        f"`npm run build` failed the same way 3 times (steps 1, 2 and 3): `{MISSING_MODULE}`."
    )

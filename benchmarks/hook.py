"""What the client costs: a quiet hook, a huge output, and a report on 1 GB: python -m benchmarks.hook [PART]..."""

import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from agenttherapy_client.hosts.common.install import targets
from tests.client.transcripts import LOOP, WRITERS, save

ROUNDS, WARM_UP = 60, 40
MOST_TIMES_NODE, MOST_SECONDS, MOST_MEGABYTES = 1.5, 1.0, 300
HUGE_OUTPUT, TRANSCRIPTS = 100 * 10**6, 10**9
BASELINE = "node -e 0"
PLUGIN = f"sh '{Path(__file__).resolve().parents[1]}/client/hooks/run.sh' hook claude-code"
INSTALLED = targets()["claude-code"].hook_handler()["command"]
_numbers = itertools.count()

Event = Callable[[], dict[str, object]]


class Usage(NamedTuple):
    seconds: float
    """Of the processor, which other work on the machine does not stretch as it does the clock's."""
    megabytes: float


def _event(name: str, **fields: object) -> dict[str, object]:
    number = next(_numbers)
    command = f"python -m pytest tests/test_orders_{number}.py -q"
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"call-{number}"}
    return {"session_id": "benchmark", "hook_event_name": name, **call, **fields}


def before() -> dict[str, object]:
    return _event("PreToolUse")


def success() -> dict[str, object]:
    output = "".join(f"tests/test_orders.py::test_case_{number} PASSED\n" for number in range(100))
    return _event("PostToolUse", tool_response={"stdout": output, "stderr": ""})


def failure() -> dict[str, object]:
    frames = '  File "/app/orders/models.py", line 12, in total\n    return sum(self.lines)\n' * 50
    error = f"Exit code 1\nTraceback (most recent call last):\n{frames}KeyError: 'column_{next(_numbers)}'"
    return _event("PostToolUseFailure", error=error)


def usage(command: str, project: Path, *input_parts: bytes) -> Usage:
    """Through a shell and a pipe, as a host runs a hook, and without NODE_EXTRA_CA_CERTS, which slows Node down."""
    # The PATH leads to this Python itself, not to a version manager's shim.
    environment = {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "HOME": str(project),
    }
    with subprocess.Popen(command, shell=True, stdin=subprocess.PIPE, cwd=project, env=environment) as process:
        assert process.stdin
        process.stdin.writelines(input_parts)
        process.stdin.close()
        _, status, used = os.wait4(process.pid, 0)
    if status or any((project / ".agent-therapy" / name).exists() for name in ("watchdog.log", "journal.jsonl")):
        sys.exit(f"This failed or raised an alarm, so its figures would mislead: {command}")
    return Usage(used.ru_utime + used.ru_stime, used.ru_maxrss / (10**6 if sys.platform == "darwin" else 10**3))


def quiet(project: Path) -> bool:
    def seconds(command: str, event: Event) -> float:
        return usage(command, project, b"" if command == BASELINE else json.dumps(event()).encode()).seconds

    cases: dict[str, tuple[str, Event]] = {
        BASELINE: (BASELINE, before),
        "plugin, before a call": (PLUGIN, before),
        "plugin, after a success": (PLUGIN, success),
        "plugin, after a failure": (PLUGIN, failure),
        "installed, after a success": (INSTALLED, success),
    }
    for _ in range(WARM_UP):
        seconds(INSTALLED, success)
    # Interleaved, so that whatever else the machine does falls on all alike.
    times: dict[str, list[float]] = {name: [] for name in cases}
    for _ in range(ROUNDS):
        for name, case in cases.items():
            times[name].append(seconds(*case))
        for _ in range(2):
            seconds(INSTALLED, success)  # keeps the failures too sparse for an alarm
    medians = {name: statistics.median(taken) for name, taken in times.items()}
    print(f"Median processor time of {ROUNDS}, and its ratio to the first row (at most {MOST_TIMES_NODE})")
    for name, median in medians.items():
        print(f"{name:<28}{median * 1000:6.1f} ms  {median / medians[BASELINE]:.2f}")
    return max(medians.values()) <= MOST_TIMES_NODE * medians[BASELINE]


def huge(project: Path) -> bool:
    lines = json.dumps('12:00:01 INFO GET "/orders/42" took 3 ms \u2713\n' * 1000)[1:-1].encode()
    head, tail = json.dumps(_event("PostToolUseFailure", error="Exit code 1\n@Error: no route")).encode().split(b"@")
    used = usage(INSTALLED, project, head, *[lines] * (HUGE_OUTPUT // len(lines)), tail)
    if "no route" not in next(project.glob(".agent-therapy/*.json")).read_text():
        sys.exit("The hook did not read the error at the end of the output.")
    print(
        f"100 MB output: {used.seconds:.2f} s (under {MOST_SECONDS}), {used.megabytes:.0f} MB (under {MOST_MEGABYTES})"
    )
    return used.seconds < MOST_SECONDS and used.megabytes < MOST_MEGABYTES


def history(home: Path) -> bool:
    """Made-up runs in all three formats, each of 100 reads of 12 KB and a loop."""
    source = "".join(f"    total_{number} = price_of(order, line_{number}) + shipping\n" for number in range(220))
    steps = [(f"cat src/part_{number}.py", 0, source) for number in range(100)] + LOOP
    hosts, written, peaks = itertools.cycle(WRITERS), 0, []
    for size in (TRANSCRIPTS // 10, TRANSCRIPTS):
        while written < size:
            host = next(hosts)
            written += save(home, host, WRITERS[host](steps)).stat().st_size
        used = usage("agenttherapy report --history --html report.html >report.txt", home)
        print(f"A report on {written / 1e6:,.0f} MB: {used.seconds:.0f} s, {used.megabytes:.0f} MB")
        peaks.append(used.megabytes)
    return max(peaks) < MOST_MEGABYTES


def main() -> int:
    parts = {part.__name__: part for part in (quiet, huge, history)}
    if not set(sys.argv[1:]) <= parts.keys():
        sys.exit(f"The parts are: {', '.join(parts)}.")
    if not shutil.which("node"):
        sys.exit("This benchmark needs node on the PATH.")
    met = []
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            met.append(parts[name](Path(scratch)))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())

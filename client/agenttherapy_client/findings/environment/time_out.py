"""Commands run out of time, again and again."""

import re

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, call_of, found, times
from agenttherapy_client.reading import signs
from agenttherapy_client.reading import trace as kinds
from agenttherapy_client.reading.step import TIMED_OUT

_BECAUSE = {
    signs.WATCHING: (
        "It had finished and was watching for file changes, so no limit is long enough.",
        "Run it once, without watch mode: pass its run-once option, or set `CI=true`.",
    ),
    signs.SERVING: (
        "It had started a server, which never exits.",
        "Start it in the background with its output in a file, and test it with a separate command.",
    ),
    signs.ASKING: (
        "It was waiting at a prompt that nobody can answer.",
        "Give the answer as an option, or use its non-interactive mode. If it wants a password, ask your user.",
    ),
    signs.PAGING: ("It was waiting in a pager.", "Pipe it to `cat`, or set `PAGER=cat`."),
}
_IN_THE_BACKGROUND = (
    "Run it in the background with its output in a file, and read that file to see whether it is slow or where it "
    "hangs. Or run a smaller part of it."
)
_WAITS_ON = r"\b(?:while|until)\b.*\bsleep\b"


def find(run: Run) -> Finding | None:
    failures = [trace for trace in run.obstacle if trace.ending == TIMED_OUT]
    if len(failures) < 2:
        return None
    last = failures[-1]
    says = f"{call_of(last)} ran out of time {times(len(failures))} ({run.cite(failures)})"
    if len({trace.goal for trace in failures}) > 1:
        says = f"{run.cite(failures)} all ran out of time, the latest being {call_of(last)}"
    limits = sorted(round(trace.seconds) for trace in failures)
    says += f", with limits from {limits[0]} to {limits[-1]} seconds." if 0 < limits[0] * 1.5 < limits[-1] else "."
    because, move = _BECAUSE.get(last.doing, ("", _IN_THE_BACKGROUND if last.sort == kinds.SHELL else ""))
    if not because and re.search(_WAITS_ON, last.action):
        because = "It is a loop whose condition has not changed in all that time."
        because += " `pgrep -f` also matches the shell that runs the loop." * ("pgrep -f" in last.action)
        move = "Stop waiting. Read the job's own log or result, and check its process by id."
    return found("time_out", f"{says} {because}".strip(), move, failures)

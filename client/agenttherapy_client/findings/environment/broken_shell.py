"""Even a command that cannot fail does, so the fault is the shell tool's."""

import re

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, call_of, found, saying
from agenttherapy_client.reading import trace as kinds
from agenttherapy_client.reading.lines import mentions

_CANNOT_FAIL = r"(?:/\w+/)?(?:echo(?: [^>|;&]*)?|pwd|true|date|whoami|ls)$"


def find(run: Run) -> Finding | None:
    failures = [trace for trace in run.obstacle if trace.sort == kinds.SHELL and not (trace.ending or trace.slip)]
    trivial = [trace for trace in failures if re.match(_CANNOT_FAIL, trace.action)]
    if not trivial or len({trace.call for trace in failures}) < 3:
        return None
    last = failures[-1]
    says = f"Even {call_of(trivial[0])} fails ({run.cite(failures)}){saying(last)}. The shell tool itself is broken."
    if mentions(last.detail, ("does not exist", "no such file", "getcwd", "enoent")):
        move = (
            "The folder that it starts in, or the shell, is gone, so no command can mend this. Recreate that path "
            "with a file tool or get a fresh shell; failing that, tell your user."
        )
    else:
        worked = [old for old in run.before(failures[0]) if old.sort == kinds.SHELL and not old.failed][-1:]
        says += "".join(f" It last worked at {run.cite([old])}, {call_of(old)}." for old in worked)
        move = "Stop sending commands. Tell your user that, so that they can check the disk and restart the session."
    return found("broken_shell", says, move, failures)

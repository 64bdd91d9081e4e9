"""One error comes back, whether the call is the same or not."""

import re
from collections import Counter

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, call_of, code, found, saying, times, where_to_look
from agenttherapy_client.reading import trace as kinds
from agenttherapy_client.reading.trace import Trace


def find(run: Run) -> Finding | None:
    failures = run.obstacle
    if len(failures) < 2:
        return None
    last = failures[-1]
    [(commonest, count)] = Counter(trace.call for trace in failures).most_common(1)
    how = saying(last) or ("" if last.received else ", with no output")
    if count == len(failures):
        says = f"{call_of(last)} failed {'the same way ' * bool(how)}{times(count)} ({run.cite(failures)}){how}."
        if all(map(_changes_nothing, run.between(failures[0], last))):
            says += " The call was identical each time, and nothing changed in between."
        return found("same_call", says, where_to_look(run, last), failures)
    says = f"{run.cite(failures)}{_all_of(failures)} ended in the same failure{how}."
    if count > 1:
        twins = [trace for trace in failures if trace.call == commonest]
        says += f" {run.cite(twins).capitalize()} were the very same {'edit' if last.sort == kinds.EDIT else 'call'}."
    return found("same_obstacle", says, where_to_look(run, last), failures)


def _changes_nothing(trace: Trace) -> bool:
    """A command that failed may have done half of its work."""
    return trace.sort == kinds.READ or trace.looks or (trace.failed and trace.kind == kinds.KNOWN)


def _all_of(failures: list[Trace]) -> str:
    tools = {trace.tool for trace in failures if trace.sort != kinds.SHELL}
    is_one_tool = len(tools) == 1 and re.fullmatch(r"[\w.-]+", failures[-1].tool) and failures[-1].tool in tools
    return f", all calls of {code(failures[-1].tool)}," if is_one_tool else ""

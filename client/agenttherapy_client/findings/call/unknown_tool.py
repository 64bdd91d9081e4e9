"""The agent calls tools that do not exist."""

import re
from collections import Counter

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, code, found, listed
from agenttherapy_client.reading import trace as kinds

_UNKNOWN = r"(?i)unknown (?:command|tool|function)|no such tool|not a valid tool|tool .{0,60}(?:not found|not exist)"


def find(run: Run) -> Finding | None:
    calls = [t for t in run.traces if t.failed and t.sort != kinds.SHELL and t.tool and re.search(_UNKNOWN, t.detail)]
    if len(calls) < 2 or calls[-1].number < run.traces[-1].number - 1:
        return None
    invented = dict.fromkeys(trace.tool for trace in calls)
    real = [name for name, _ in Counter(t.tool for t in run.traces if t.tool not in invented).most_common(4)]
    names = list(filter(None, map(code, invented)))[-3:]
    if not (names and real):
        return None
    what = "tools that do" if len(names) > 1 else "a tool that does"
    says = f"{run.cite(calls)} called {what} not exist: {listed(names)}."
    return found(
        "unknown_tool", says, f"Call only the tools that you were given, such as {listed(map(code, real))}.", calls
    )

"""The error began right after a change that the agent made itself."""

import re

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, call_of, code, found, listed, saying
from agenttherapy_client.reading import trace as kinds
from agenttherapy_client.reading.lines import mentions
from agenttherapy_client.reading.trace import Trace

_INSTALLS = r"\b(?:install|uninstall|upgrade|add|remove)\b"
_UNPARSED = ("syntax", "indentation", "jsondecode", "parse error", "unexpected token", "yaml")


def find(run: Run) -> Finding | None:
    if len(run.obstacle) < 2 or run.obstacle[0].ending:
        return None
    first = run.obstacle[0]
    return _in_the_file_just_edited(run, first) or _since_it_last_worked(run, first)


def _in_the_file_just_edited(run: Run, first: Trace) -> Finding | None:
    """Only an error that a file's text alone decides: any other may have been there, waiting to be reached."""
    if not mentions(first.detail, _UNPARSED):
        return None
    named = f"{first.place} {first.detail}" + f" {first.action} {' '.join(first.opens)}" * ("JSON" in first.detail)
    edits = [(trace, path) for trace in run.before(first) if trace.wrote for path in trace.paths]
    edits = [(trace, path) for trace, path in edits if path.rpartition("/")[2] in named and code(path)]
    if not edits or edits[-1][0].number < first.number - 3:
        return None
    edit, path = edits[-1]
    says = (
        f"{code(path)} does not parse after your own edit at {run.cite([edit])}: "
        f"{run.cite(run.obstacle)} all failed{saying(first, ' with ')}."
    )
    move = "Stop patching it piece by piece. Read the whole file as it is now, and rewrite the broken part in one go."
    return found("own_change", says, move, [edit, *run.obstacle])


def _since_it_last_worked(run: Run, first: Trace) -> Finding | None:
    runs = [trace for trace in run.before(first) if trace.goal == first.goal]
    if not runs or runs[-1].failed or runs[-1].unproven or first.sort != kinds.SHELL:
        return None
    since = run.between(runs[-1], first)
    changes = [trace for trace in since if not trace.failed and (trace.wrote or re.search(_INSTALLS, trace.action))]
    if not 1 <= len(changes) <= 2:
        return None
    made = listed(f"{run.cite([change])} ({call_of(change)})" for change in changes)
    says = (
        f"{call_of(first)} worked at {run.cite(runs[-1:])}, and has failed since your change at {made}"
        f"{saying(run.obstacle[-1])}."
    )
    return found("own_change", says, "Look for the cause in that change.", [runs[-1], *changes, *run.obstacle])

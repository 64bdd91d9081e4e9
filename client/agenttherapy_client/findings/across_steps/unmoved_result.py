"""Several edits have left a result exactly as it was."""

from collections import Counter

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, call_of, code, found, listed, saying, where_to_look
from agenttherapy_client.reading import trace as kinds
from agenttherapy_client.reading.trace import Trace

MOST_FILES = 3


def find(run: Run) -> Finding | None:
    results = run.obstacle or [trace for trace in run.evidence if trace.kind == kinds.RECHECK]
    checks = [trace for trace in results if trace.goal == results[-1].goal]
    if len(checks) < 2 or checks[-1].sort == kinds.EDIT:
        return None
    last = checks[-1]
    edits = [trace for trace in run.between(checks[0], last) if trace.wrote]
    others = [trace for trace in run.between(checks[0], last) if trace.goal == last.goal and trace not in checks]
    if len(edits) < 2:
        return None
    files = list(dict.fromkeys(path for edit in edits for path in edit.paths))
    are_known = 0 < len(files) <= MOST_FILES and all(edit.paths for edit in edits) and all(map(code, files))
    named = f" of {listed(map(code, files))}" if are_known else ""
    effect = "have come back to the same result" if others else "have not moved the result"
    says = f"Your edits{named} ({run.cite(edits)}) {effect} of {call_of(last)} ({run.cite(checks)}){saying(last)}."
    [(commonest, count)] = Counter(edit.call for edit in edits).most_common(1)
    if count > 1:
        says += f" {run.cite(edit for edit in edits if edit.call == commonest).capitalize()} were the very same edit."
    move = where_to_look(run, last) or (_untouched(last, files) if are_known else "")
    return found("unmoved_result", says, move, [*edits, *checks])


def _untouched(last: Trace, files: list[str]) -> str:
    source = last.place.rpartition(":")[0].rpartition("/")[2]
    if not source or last.tests or any(path.endswith(source) for path in files) or not code(last.place):
        return ""
    return f"It is raised at {code(last.place)}, which those edits did not touch: trace back from there."

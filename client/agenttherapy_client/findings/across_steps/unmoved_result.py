"""Several edits have left a result exactly as it was."""

from collections import Counter

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, call_of, code, found, listed, saying, where_to_look
from agenttherapy_client.reading import trace as kinds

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
    # Edits at the place of the error change its echoed source, which is no sign that it has moved.
    edits_its_place = any(path.rpartition("/")[2] in last.place for path in files)
    if len(checks) > 3 and not edits_its_place and all(check.kind == kinds.MOVED for check in checks[1:]):
        says = (
            f"{call_of(last)} ended in the same error, each time amid other output ({run.cite(checks)}){saying(last)}."
        )
        move = "If each edit mends one of many places, search for all that remain and change them at once."
        return found("unmoved_result", says, move, [*edits, *checks])
    are_known = 0 < len(files) <= MOST_FILES and all(edit.paths for edit in edits) and all(map(code, files))
    named = f" of {listed(map(code, files))}" if are_known else ""
    effect = "has come back to" if others else "still ends in"
    what = "the same error" if last.failed else "the same result"
    says = f"After your edits{named} ({run.cite(edits)}), {call_of(last)} {effect} {what}"
    says += f" ({run.cite(checks)}){saying(last)}."
    [(commonest, count)] = Counter(edit.call for edit in edits).most_common(1)
    if count > 1 and are_known:
        says += f" {run.cite(edit for edit in edits if edit.call == commonest).capitalize()} were the very same edit."
    return found("unmoved_result", says, where_to_look(run, last), [*edits, *checks])

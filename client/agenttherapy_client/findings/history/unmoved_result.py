"""Several edits have left a result exactly as it was."""

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, call_of, code, found, listed, saying
from agenttherapy_client.reading import trace as kinds
from agenttherapy_client.reading.trace import Trace

MOST_FILES = 3


def find(run: Run) -> Finding | None:
    results = run.obstacle or [trace for trace in run.evidence if trace.kind == kinds.RECHECK]
    checks = [trace for trace in results if trace.goal == results[-1].goal]
    if len(checks) < 2 or checks[-1].sort == kinds.EDIT:
        return None
    edits = [trace for trace in run.between(checks[0], checks[-1]) if trace.wrote]
    if len(edits) < 2:
        return None
    last = checks[-1]
    files = list(dict.fromkeys(path for edit in edits for path in edit.paths if code(path)))
    named = f" of {listed(map(code, files))}" if 0 < len(files) <= MOST_FILES and all(e.paths for e in edits) else ""
    says = (
        f"Your edits{named} at {run.cite(edits)} have not moved the result of {call_of(last)} "
        f"({run.cite(checks)}){saying(last)}."
    )
    return found("unmoved_result", says, _move(last, files if named else []), [*edits, *checks])


def _move(last: Trace, files: list[str]) -> str:
    source = last.place.rpartition(":")[0].rpartition("/")[2]
    is_elsewhere = files and source and not last.tests and not any(path.endswith(source) for path in files)
    if is_elsewhere and code(last.place):
        return (
            f"It is raised at {code(last.place)}, which those edits did not touch. "
            "Before another edit, read that place and trace back the value that it is given."
        )
    return "Another edit of that kind is unlikely to. First find out what the check really reads, and what it gets."

"""One error comes back, whether the call is the same or not."""

from collections import Counter

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, call_of, code, found, saying, times
from agenttherapy_client.reading import trace as kinds
from agenttherapy_client.reading.trace import Trace


def find(run: Run) -> Finding | None:
    failures = run.obstacle
    if len(failures) < 2:
        return None
    last = failures[-1]
    between = run.between(failures[0], last)
    if len({trace.call for trace in failures}) == 1:
        return _sent_again(run, failures, between)
    calls = (
        "different calls"
        if len({t.tool for t in failures}) > 1 or last.sort == kinds.SHELL
        else f"{code(last.tool)} calls"
    )
    says = f"{len(failures)} {calls} ({run.cite(failures)}) ended in the same failure{saying(last)}."
    if len({trace.call for trace in failures}) < len(failures):
        twins = [t for t in failures if t.call == Counter(t.call for t in failures).most_common(1)[0][0]]
        says = f"{run.cite(failures)} ended in the same failure{saying(last)}. {run.cite(twins).capitalize()} were the very same call."
    return found("same_obstacle", says + _side_errors(run, between), "", failures)


def _sent_again(run: Run, failures: list[Trace], between: list[Trace]) -> Finding:
    last = failures[-1]
    tried = [trace for trace in between if not trace.failed and trace.sort != kinds.READ and trace.kind == kinds.NEW]
    how = saying(last) or (", with no output" if not last.received else "")
    says = f"{call_of(last)} failed the same way {times(len(failures))} ({run.cite(failures)}){how}."
    if not tried:
        says += " The call was identical each time, and you changed nothing in between."
    return found("same_call", says + _side_errors(run, between), "", failures)


def _side_errors(run: Run, between: list[Trace]) -> str:
    latest = run.traces[-1]
    is_another = latest.failed and latest.error != run.obstacle[-1].error
    return " That is the obstacle that stays, while other errors come and go." if is_another else ""

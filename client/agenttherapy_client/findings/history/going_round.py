"""Steps that work, and bring nothing new."""

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, call_of, code, found, times
from agenttherapy_client.reading import trace as kinds


def find(run: Run) -> Finding | None:
    return _undone(run) or _waiting(run) or _repeats(run)


def _undone(run: Run) -> Finding | None:
    last = run.traces[-1]
    returns = [trace for trace in run.traces if trace.went_back and trace.goal == last.goal]
    if not last.went_back or len(returns) < 2 or not (path := code("".join(last.paths[:1]))):
        return None
    says = (
        f"{run.cite(returns)} each put {path} back to a version that it had before, so both versions have been tried."
    )
    move = "Write down what each version breaks, and find one change that meets both, or ask your user which matters."
    return found("undone_edit", says, move, returns)


def _waiting(run: Run) -> Finding | None:
    last = run.traces[-1]
    if last.kind != kinds.POLL or last.waited < 120:
        return None
    says = f"{call_of(last)} has shown no change in about {last.waited / 60:.0f} minutes of polling."
    move = "Check once whether the job is alive and its log still grows. If it is not, stop waiting and find out why."
    return found("long_wait", says, move, [last])


def _repeats(run: Run) -> Finding | None:
    idle = [
        trace for trace in run.evidence or run.traces if not trace.failed and trace.kind in (kinds.IDLE, kinds.REPEAT)
    ]
    if len(idle) < 3 or len(run.obstacle) > len(idle):
        return None
    alike = [trace for trace in run.traces if (trace.call, trace.result) == (idle[-1].call, idle[-1].result)]
    if len({trace.call for trace in idle}) == 1:
        says = f"{call_of(idle[-1])} has given the same result {times(len(alike))} ({run.cite(alike)})."
        return found(
            "same_result", says, "You already have its answer. Act on that, or tell your user what is missing.", alike
        )
    if all(trace.sort == kinds.READ or not trace.wrote for trace in idle):
        says = f"{run.cite(idle)} repeated earlier {run.noun}s, such as {call_of(idle[-1])}, and got the same results."
        move = "Looking again shows nothing new. Act on one of them before you read the next, and note what is done."
        return found("same_result", says, move, idle)
    return None

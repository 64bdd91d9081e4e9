"""Steps that work, and bring nothing new."""

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, call_of, code, found, times
from agenttherapy_client.reading import signs
from agenttherapy_client.reading import trace as kinds
from agenttherapy_client.reading.trace import Trace

_NOTHING_NEW = (kinds.IDLE, kinds.REPEAT, kinds.RECHECK, kinds.GREEN)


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
    steps = run.evidence or run.traces
    idle = [trace for trace in steps if not trace.failed and trace.kind in _NOTHING_NEW]
    if len(idle) < 3 or 2 * len(idle) < len(steps):
        return None
    if len({trace.call for trace in idle}) == 1:
        return _one_call(run, idle[-1])
    says = f"{run.cite(idle)} repeated earlier {run.noun}s, such as {call_of(idle[-1])}, and got the same results."
    only_looks = all(trace.looks for trace in idle)
    move = "Looking again shows nothing new. Act on each thing as you read it, and note what is done." * only_looks
    return found("same_result", says, move, idle)


def _one_call(run: Run, last: Trace) -> Finding:
    alike = [trace for trace in run.traces if (trace.call, trace.result) == (last.call, last.result)]
    says = f"{call_of(last)} has given the same result {times(len(alike))} ({run.cite(alike)})."
    if last.doing == signs.ASKING:
        move = "It ends at a prompt, which reads whatever you send next. Send the answer alone, and no command."
    elif last.kind == kinds.IDLE and (
        failed := [trace for trace in run.between(alike[0], last) if trace.failed and not trace.looks]
    ):
        move = f"Nothing has changed in between: {run.cite(failed)} failed."
    elif last.wrote or last.kind != kinds.IDLE:
        move = ""
    else:
        move = "Nothing changed in between, so the same call cannot give another."
    return found("same_result", says, move, alike)

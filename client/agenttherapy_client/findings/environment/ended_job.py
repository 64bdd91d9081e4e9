"""The agent waits for a job that says it is over."""

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, call_of, found
from agenttherapy_client.reading import signs


def find(run: Run) -> Finding | None:
    last = run.traces[-1]
    if last.doing != signs.OVER:
        return _crashed_at_the_start(run)
    polls = [trace for trace in run.traces if (trace.call, trace.result) == (last.call, last.result)]
    says = f"{call_of(last)} has said since {run.cite(polls[:1])} that the job has ended, so nothing more will come."
    move = "Stop polling. Read its exit status and last output: go on if it worked, and mend and restart it if not."
    return found("ended_job", says, move, polls)


def _crashed_at_the_start(run: Run) -> Finding | None:
    if len(run.obstacle) < 2 or not run.obstacle[-1].slept > run.obstacle[0].slept:
        return None
    log = next((trace for trace in reversed(run.before(run.obstacle[-1])) if trace.doing == signs.CRASH), None)
    if log is None or any(trace.wrote for trace in run.between(log, run.obstacle[-1])):
        return None
    says = f"{run.cite(run.obstacle)} waited and failed, but {call_of(log)} ended in an error at {run.cite([log])}."
    return found("ended_job", says, "Stop waiting. Mend that error, and start the job again.", [log, *run.obstacle])

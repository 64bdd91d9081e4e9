"""The agent waits for a job that says it is over."""

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, call_of, found
from agenttherapy_client.reading import signs


def find(run: Run) -> Finding | None:
    last = run.traces[-1]
    if last.doing != signs.OVER:
        return None
    polls = [trace for trace in run.traces if (trace.call, trace.result) == (last.call, last.result)]
    says = f"{call_of(last)} has said since {run.cite(polls[:1])} that the job has ended, so nothing more will come."
    move = "Stop polling. Read its exit status and last output: go on if it worked, and mend and restart it if not."
    return found("ended_job", says, move, polls)

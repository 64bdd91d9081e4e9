"""An edit that has already failed is sent again, word for word."""

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, found, saying, where_to_look
from agenttherapy_client.reading import trace as kinds


def find(run: Run) -> Finding | None:
    edits = [trace for trace in run.traces if trace.sort == kinds.EDIT]
    if not edits or not edits[-1].is_setback:
        return None
    last = edits[-1]
    twins = [edit for edit in edits if (edit.call, edit.error) == (last.call, last.error)]
    if len(twins) < 2 or run.traces[-1].number - last.number > 3:
        return None
    says = (
        f"{run.cite(twins[1:])} sent, word for word, the edit that had already failed at {run.cite(twins[:1])}, "
        f"and it failed in the same way{saying(last)}."
    )
    return found("resent_edit", says, f"That edit is ruled out. {where_to_look(run, last)}".strip(), twins)

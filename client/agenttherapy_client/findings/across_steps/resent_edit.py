"""An edit that has already failed is sent again, or holds no code."""

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, found, saying, where_to_look
from agenttherapy_client.reading import trace as kinds
from agenttherapy_client.reading.edits import ONLY_COMMENTS


def find(run: Run) -> Finding | None:
    edits = [trace for trace in run.traces if trace.sort == kinds.EDIT]
    if not edits or not edits[-1].is_setback:
        return None
    last = edits[-1]
    twins = [edit for edit in edits if edit.error == last.error and edit.repeats_the_code_of(last)]
    hollow = [edit for edit in edits if edit.failed and edit.gist == ONLY_COMMENTS]
    if len(hollow) > 1 and last in hollow:
        says = f"The edits at {run.cite(hollow)} hold only comments, which change nothing that runs."
        return found("resent_edit", says, "Write the code that those comments describe.", hollow)
    if len(twins) < 2 or run.traces[-1].number - last.number > 3:
        return None
    how = "word for word" if len({twin.call for twin in twins}) == 1 else "comments apart"
    says = (
        f"{run.cite(twins[1:])} sent, {how}, the edit that had already failed at {run.cite(twins[:1])}, "
        f"and it failed in the same way{saying(last)}."
    )
    return found("resent_edit", says, where_to_look(run, last), twins)

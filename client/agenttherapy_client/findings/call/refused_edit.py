"""An edit tool keeps turning an edit down, so the file is as it was."""

import re

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, code, found, listed, saying
from agenttherapy_client.reading import trace as kinds

_NO_MATCH = (
    r"(?i)(?:string|text|lines?|old_?str\w*|search block|context)\b.{0,80}(?:not found|did not appear|not match)"
    r"|(?:could not|couldn't|failed to) find .{0,40}(?:lines|match|string|text)|no replacement was performed"
)
_AMBIGUOUS = r"(?i)multiple (?:occurrences|matches)|found \d+ (?:matches|occurrences)|not unique"
_LINTED = r"\b[A-Z]{1,3}\d{3} \w[^']{0,100}(?:'[^']{1,60}'[^']{0,60})?$"
_ONE_STRUGGLE = 12  # steps; an older refusal was of another edit


def find(run: Run) -> Finding | None:
    edits = run.obstacle
    if len(edits) < 2 or (last := edits[-1]).sort != kinds.EDIT:
        return None
    edits = [edit for edit in edits if edit.paths == last.paths and edit.number > last.number - _ONE_STRUGGLE]
    if len(edits) < 2:
        return None
    path = code("".join(last.paths[:1]))
    which = "the very same edit" if len({edit.call for edit in edits}) == 1 else "edits"
    opening = f"{run.cite(edits)} sent {which}{path and ' of '}{path}"
    if faults := list(dict.fromkeys(code(fault[0]) for line in last.lines if (fault := re.search(_LINTED, line)))):
        says = f"{opening}, which the tool's linter undid: {listed(faults[:2])}. The file is unchanged."
        return found("refused_edit", says, _for_the_linter(" ".join(faults)), edits)
    if re.search(_AMBIGUOUS, last.detail):
        says = f"{opening}, refused because the old text stands in more than one place."
        return found("refused_edit", says, "Add the line above and the line below to it, so that it fits once.", edits)
    if re.search(_NO_MATCH, last.detail):
        says = f"{opening}, refused because the old text is not in the file as you wrote it{saying(last)}."
        move = "Replace one short, unique line at a time, copied from the file as it is now, or write the file whole."
        return found("refused_edit", says, move, edits)
    return None


def _for_the_linter(faults: str) -> str:
    if "undefined name" in faults:
        return "Check that the range does not cut out that name's definition, nor the indentation leave its block."
    return "Replace a whole block, from its first line to its last, at the indentation that the file has there."

"""The call was not written as the tool takes it."""

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, found
from agenttherapy_client.reading import slips

_WORDS = {
    slips.DATA: (
        "sent JSON where the shell takes a command, so nothing was run or written",
        "Send one plain command string. To put data in a file, use `cat > FILE <<'EOF'`, the data, and `EOF`.",
    ),
    slips.STRAY_REDIRECT: (
        "began with a stray `>`, so the shell made a file named after the command and tried to run its argument",
        "Send the command without the `>`. Those errors say nothing about the files that you meant.",
    ),
    slips.ESCAPED: (
        "held HTML escapes such as `&amp;` or `&gt;`, which the shell cannot read",
        "Write `&&`, `>` and `<` as they are, or send one command a call.",
    ),
    slips.FUNCTION_CALL: (
        "wrote a function call with brackets where the shell takes a command",
        "Write the name and then its arguments, with spaces and no brackets or commas.",
    ),
    slips.OPEN_QUOTE: (
        "held a stray quotation mark, so the shell ran nothing",
        "Send a whole command, with no quotation marks where it can do without them.",
    ),
    slips.COMMENT: (
        "held only a comment, which does nothing and which nobody reads",
        "No answer will come this way. Take a real step, or end your turn and tell your user what blocks you.",
    ),
}


def find(run: Run) -> Finding | None:
    recent = [trace for trace in run.traces[-1:] if trace.slip]
    if not recent:
        return None
    alike = [trace for trace in run.traces if trace.slip == recent[-1].slip]
    if len(alike) < 2:
        return None
    did, move = _WORDS[recent[-1].slip]
    return found("malformed_call", f"{run.cite(alike)} {did}.", move, alike)

"""A call lacks what its usage line or its refusal asks for."""

import re

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, code, found, listed, saying
from agenttherapy_client.reading import trace as kinds
from agenttherapy_client.reading.syntax import simple_commands

_MISSING_PARAMETER = (
    r"(?i)(?:required (?:parameter|property|argument|field)|missing (?:required )?(?:parameter|property|argument|field))"
    r"s?:? [`'\"]?(\w{1,60})"
)
_LONG_TEXT = ("content", "contents", "text", "file_text", "body", "new_string", "patch")


def find(run: Run) -> Finding | None:
    if len(run.obstacle) < 2:
        return None
    return _unmet_list(run) or _missing_parameter(run) or _usage(run)


def _unmet_list(run: Run) -> Finding | None:
    last = run.obstacle[-1]
    if not last.unmet or not (items := list(filter(None, map(code, last.unmet)))):
        return None
    always = [item for item in last.unmet if all(item in trace.unmet for trace in run.obstacle)]
    never = (
        f" None of those calls had {listed(map(code, always), 'or')}." if always and len(always) < len(items) else ""
    )
    says = (
        f"{run.cite(run.obstacle)} were refused before they took effect{saying(last)} "
        f"{run.cite([last]).capitalize()} still leaves out {listed(items)}.{never}"
    )
    move = f"Look at {listed(items)} first, then send one call that covers the whole list."
    return found("missing_argument", says, move, run.obstacle)


def _missing_parameter(run: Run) -> Finding | None:
    last = run.obstacle[-1]
    named = re.search(_MISSING_PARAMETER, last.detail) if last.sort != kinds.SHELL else None
    if not named or named[1] not in _LONG_TEXT:
        return None
    says = f"{run.cite(run.obstacle)} reached the tool without `{named[1]}`, as happens when a long call is cut off."
    return found("missing_argument", says, "Send the text in several short pieces.", run.obstacle)


def _usage(run: Run) -> Finding | None:
    last = run.obstacle[-1]
    usage = next((line for line in last.lines if line.lower().startswith("usage:")), "")
    commands = simple_commands(last.action) if usage and last.sort == kinds.SHELL else []
    bare = next((each for each in commands if each.program and each.program in usage and not each.arguments), None)
    wanted = re.findall(r"<[\w .-]{1,40}>", usage)
    if not (bare and wanted):
        return None
    program = bare.words[bare.start]
    says = f"{run.cite(run.obstacle)} ran `{program}` with no arguments, so it only printed its usage."
    places = [path for trace in run.traces if trace.wrote for path in trace.paths][-1:] if len(wanted) == 1 else []
    hint = f" The last file that you wrote is {code(places[0])}." if places and "file" in wanted[0] else ""
    move = (
        f"Put the {'values' if len(wanted) > 1 else 'value'} in the same command: `{program} {' '.join(wanted)}`.{hint}"
    )
    return found("missing_argument", says, move, run.obstacle)

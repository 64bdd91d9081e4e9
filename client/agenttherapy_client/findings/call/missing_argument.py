"""A call lacks what its usage line or its refusal asks for."""

import re

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, code, found, listed, saying
from agenttherapy_client.reading import trace as kinds
from agenttherapy_client.reading.syntax import simple_commands
from agenttherapy_client.reading.trace import Trace

_MISSING_PARAMETER = (
    r"(?i)(?:required|missing) (?:parameter|property|argument|field)"
    r"s?:? [`'\"]?(\w{1,60})"
)
_WANTS_AN_ARGUMENT = (
    r"(?i)^usage:|\bno (?:\w+ ){1,2}(?:provided|given|specified|supplied)|missing (?:\w+ )?(?:argument|operand)"
    r"|: (?:'')?: No such file|arguments are required"
)
_LONG_TEXT = ("content", "contents", "text", "file_text", "body", "new_string", "patch")


def find(run: Run) -> Finding | None:
    if len(run.obstacle) < 2:
        return None
    return _unmet_list(run) or _missing_parameter(run) or _usage(run)


def _unmet_list(run: Run) -> Finding | None:
    last = run.obstacle[-1]
    # Once a call has met the list, the list is not what stands in the way.
    was_met = any(t.tool == last.tool and not t.unmet for t in run.between(run.obstacle[0], last))
    if was_met or not last.unmet or not (items := list(filter(None, map(code, last.unmet)))):
        return None
    always = [item for item in last.unmet if all(item in trace.unmet for trace in run.obstacle)]
    never = (
        f" None of those calls had {listed(map(code, always), 'or')}." if always and len(always) < len(items) else ""
    )
    says = (
        f"{run.cite(run.obstacle)} were refused before they took effect{saying(last)}. "
        f"{run.cite([last]).capitalize()} still leaves out {listed(items)}.{never}"
    )
    move = "Send one call that covers the whole list."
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
    complaint = next((line for line in last.lines if re.search(_WANTS_AN_ARGUMENT, line)), "")
    commands = simple_commands(last.action) if complaint and last.sort == kinds.SHELL else []
    bare = commands[-1] if commands and commands[-1].program and not commands[-1].arguments else None
    if bare is None or not (program := code(bare.words[bare.start])):
        return None
    says = f"{run.cite(run.obstacle)} ran {program} with no arguments, and it needs some{saying(last)}."
    wanted = complaint.partition(bare.program)[2].strip() if complaint.lower().startswith("usage") else "PATH"
    move = f"Put them in the same command: {code(f'{bare.words[bare.start]} {wanted}') or program}."
    handled = [path for t in run.traces if not t.failed for path in _paths_in(t) if bare.program not in path]
    hint = f" The last path that you worked on is {code(handled[-1])}." if handled and code(handled[-1]) else ""
    return found("missing_argument", says, move + hint * (" " not in wanted), run.obstacle)


def _paths_in(trace: Trace) -> list[str]:
    named = re.findall(r"(?<= )/[\w./-]+(?= |$)", trace.action) if trace.sort == kinds.SHELL else []
    return [path for path in (*named, *trace.paths) if "bin" not in path.split("/") and not path.startswith("/dev/")]

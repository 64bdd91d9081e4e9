"""Findings for an agent that asks by itself, and so gives its own account of what it tried."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from agenttherapy_client.account.recent_steps import History
from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run
from agenttherapy_client.findings.search import findings_in
from agenttherapy_client.reading.calls import Call, read_call
from agenttherapy_client.reading.labels import words_of
from agenttherapy_client.reading.lines import digest
from agenttherapy_client.reading.step import Step

_EDITS = {"edit", "edited", "write", "wrote", "rewrote", "patch", "patched", "replace", "replaced", "create", "created"}
_EDITS |= {"change", "changed", "update", "updated", "fix", "fixed", "add", "added", "remove", "removed", "editor"}
_FILE = r"(?<![\w/.-])[\w./~-]{1,200}\.[A-Za-z]\w{0,7}\b"
_TOOL_CALL = r"(?:\w+_\w+|[A-Z]\w+|\w+\.\w+)[( ]|\w+\(|[{\[]"


class Reading(NamedTuple):
    findings: list[Finding]
    obstacle: int | None
    """The index of the latest attempt that shows the obstacle that persists."""


def read_attempts(task: str, attempts: Sequence[tuple[str, bool, str]]) -> Reading:
    """Each attempt is its action, whether it failed, and its result."""
    history = History()
    for action, failed, detail in attempts:
        call = _call(action)
        history.add(Step("" if call.command else re.split(r"[ (]", action)[0], action, not failed, detail), call)
    run = Run(task, history.traces, noun="attempt")
    return Reading(findings_in(run), run.obstacle[-1].number - 1 if run.obstacle else None)


def _call(action: str) -> Call:
    """An action is a command, a tool's name and its arguments, or a few words on what was done."""
    key = digest(" ".join(action.lower().split()))
    if words_of(re.split(r"[ (]", action)[0]) & _EDITS:
        return Call(key, key, action, writes=True, path="".join(re.findall(_FILE, action[:400])[:1]))
    if re.match(_TOOL_CALL, action):
        return Call(key, key, action)
    return read_call("shell", {"command": action})._replace(label=action)

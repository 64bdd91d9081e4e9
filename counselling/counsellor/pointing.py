"""Adds the agent's own names to advice that lacks them, and leaves out the tool's codes and internals."""

import re

from agenttherapy_client.safety.guard import unsafe_advice
from counselling.contract.vocabulary import Cause
from counselling.counsellor.diagnosis import Finding
from counselling.counsellor.evidence import Evidence
from counselling.counsellor.names import in_a_library, subjects
from counselling.counsellor.parts import Part
from counselling.counsellor.templates import ACTION

MAX_POINTED_AT = 2
_ABOUT_CODE = (Cause.COMPILE_ERROR, Cause.VERSION_CONFLICT, Cause.LINT)  # where a bare identifier is the subject
_IN_THE_STEP_ITSELF = (
    Cause.TOOL_MISUSE,
    Cause.SYNTAX_ERROR,
    Cause.EDIT_MISMATCH,
    Cause.EMPTY_RESULT,
    Cause.UI_ELEMENT,
    Cause.INTERACTIVE_PROMPT,
    Cause.CONTEXT_OVERFLOW,
    Cause.POLICY_BLOCK,
    Cause.VCS_STATE,
    Cause.RESOURCE_BUSY,
)
_THE_TOOLS_OWN = re.compile(
    r"^(?:net::)?ERR_|^(?:E|TS|CS)\d{4}$|^Errno::|^(?:old|new)_str|^(?:127\.0\.0|0\.0\.0)\.|^\d+/|^/v\d|^refs/"
    r"|^\W?[yY](?:es)?/[nN]|^\[\w\]|^<|\\$|\.(?:sock|rej|o)$|^/s?bin/|^\w+/\d[\d.]*$|^(?:java|std|numpy)\.|\(\)$"
    r"|^(?:NilClass|NoneType|object|string|array|success|coroutine)$"
)
_A_RESOURCE = re.compile(
    r"^[~.]{0,2}/|^\.\w+/|\.(?!fn$)[a-z]{1,4}\d?$|\.internal\b|^\w+/[\w.-]+$|^[a-z]+(?:-[a-z0-9]+){2,}$|^--[\w-]+$"
    r"|^(?!\w*(?:FAIL|INVALID|ERROR|DENIED|EXCEED|EXHAUST))[A-Z0-9]+(?:_[A-Z0-9]+)+$"
)
_A_STATUS = r"""(?:type|code|status|error|reason|message)['"]?: ?['"]{0}|{0}['"]: ?['"\[\d]"""
_SERVICE_CODE = re.compile(
    r"""(?:code|error|type)['"]?: ?['"]((?!invalid_request)[a-z]{2,20}(?:_[a-z]{2,20}){1,4})['"]"""
    r"|error occurred \(([A-Za-z.]{5,60})\)|\b(AADSTS\d{5,7})\b"
)


def pointer(evidence: Evidence, finding: Finding, said: str) -> str:
    """Says what the error is about and where it arose, as far as the advice has not said so already."""
    names = evidence.names
    location = names.get("location", "")
    about = (name for name in (*subjects(finding.line), names.get("subject")) if name)
    found: list[str] = []
    for name in (names.get("test"), *(name for name in about if _is_worth_naming(name, finding, evidence))):
        if name and not _is_said(name, f"{said} {location}", found):
            found.append(name)
    listed = " and ".join(f"`{name}`" for name in found[:MAX_POINTED_AT])
    if location and location.rpartition(":")[0] not in said:
        return f"The error names {listed}, at `{location}`." if listed else f"The error is at `{location}`."
    return listed and f"The error names {listed}."


def closing_step(evidence: Evidence, finding: Finding, lead: Part, said: str) -> str:
    """Gives a person something to look up, or ties advice that names nothing of the agent's to the failing step."""
    if not evidence.latest or not evidence.failures:
        return ""
    code = _SERVICE_CODE.search(evidence.latest.attempt.result_detail) if lead.escalate_now else None
    if code and (word := code[code.lastindex or 0]) not in said:
        return f"When you ask, quote the service's own code, `{word}`."
    action = evidence.names.get(ACTION, "")
    if not action or action in said or _names_the_work(said, finding, evidence) or unsafe_advice(action):
        return ""
    if lead.escalate_now:
        return f"Until that is settled, leave `{action}` alone."
    if not lead.stop_retrying:
        return f"Then try `{action}` again."
    if finding.cause in _IN_THE_STEP_ITSELF:
        return f"As things stand, `{action}` will give the same result again."
    return f"Then confirm the fix with `{action}`."


def _is_worth_naming(name: str, finding: Finding, evidence: Evidence) -> bool:
    """Where no playbook knows the error, even its code is worth a mention: the agent can look it up."""
    actions = [step.attempt.action for step in evidence.steps]
    if _THE_TOOLS_OWN.search(name) or any(action.startswith(f"{name}(") for action in actions):
        return False
    lines = f"{finding.line}\n{evidence.latest.line if evidence.latest else ''}"
    if in_a_library(name, lines) and finding.cause is not Cause.PERMISSION_DENIED:
        return False
    if not finding.playbook.is_specific or any(name in action for action in actions):
        return True
    lists_valid_values = finding.cause is Cause.TOOL_MISUSE and bool(finding.names)
    if lists_valid_values or re.search(_A_STATUS.format(re.escape(name)), lines):
        return False
    is_quoted = any(mark + name in lines for mark in "'\"`‘“")  # noqa: RUF001
    return is_quoted or finding.cause in _ABOUT_CODE or bool(_A_RESOURCE.search(name))


def _is_said(name: str, said: str, found: list[str]) -> bool:
    """Also when it only wraps something said, as `tests/a.py::test_b` wraps `test_b`."""
    wraps = any(len(code) > 5 and name.rstrip(")}(").endswith(code) for code in said.split("`")[1::2])
    return wraps or name in said or any(name in other or other in name for other in found)


def _names_the_work(said: str, finding: Finding, evidence: Evidence) -> bool:
    """The advice quotes a name from the error, and does not pass over a file or host that the step was given."""
    action = evidence.names[ACTION]
    given = [name for key in ("data_file", "file", "host") if (name := evidence.names.get(key)) and name in action]
    own = (*finding.names.values(), *subjects(finding.line), *evidence.names.values())
    return any(name in said for name in given) if given else any(f"`{name}`" in said for name in own)

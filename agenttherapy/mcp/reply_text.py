"""A reply as text and as a structure. Hosts show a model one or the other, so each has the order and the next step."""

from collections.abc import Iterable
from typing import Any

from counselling.contract.vocabulary import Focus

_SECTION_ORDER = {
    Focus.GENERAL: ("diagnosis", "conflict", "plan", "escalation"),
    Focus.LOOP: ("diagnosis", "evidence", "conflict", "plan", "escalation"),
    Focus.CONFLICT: ("conflict", "plan", "diagnosis", "escalation"),
    Focus.RECOVERY: ("plan", "diagnosis", "conflict", "escalation"),
    Focus.ESCALATION: ("escalation", "diagnosis", "conflict", "plan"),
}
_FIELDS_OF = {"plan": ("stop_retrying", "verify_first", "recovery_plan")}
# The message of an invalid request already lists its errors.
_NOT_LISTED = ("status", "message", "errors")


def as_structure(body: dict[str, Any], focus: Focus) -> dict[str, Any]:
    if "diagnosis" not in body:
        return body
    leading = (field for section in _SECTION_ORDER[focus] for field in _FIELDS_OF.get(section, (section,)))
    return {name: body[name] for name in ("status", *leading) if name in body} | body | {"next_step": _next_step(body)}


def as_text(body: dict[str, Any], focus: Focus) -> str:
    if "diagnosis" in body:
        sections = _sections(body)
        notes = "\n".join(f"Note: {note}" for note in body["notes"])
        return "\n\n".join(filter(None, [*(sections[name] for name in _SECTION_ORDER[focus]), notes, _next_call(body)]))
    heading = f"{body['status']}: {body['message']}" if "message" in body else body["status"]
    return "\n".join([heading, *_listed({name: value for name, value in body.items() if name not in _NOT_LISTED})])


def _listed(fields: dict[str, Any]) -> Iterable[str]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from (f"{name}.{line}" for line in _listed(value))
        else:
            yield f"{name}: {'none' if value is None else value}"


def _sections(answer: dict[str, Any]) -> dict[str, str]:
    diagnosis = answer["diagnosis"]
    steps = (f"{number}. {step}" for number, step in enumerate(answer["recovery_plan"], 1))
    return {
        "diagnosis": "Diagnosis ({state}, {cause}, {confidence} confidence): {summary}".format(**diagnosis),
        "evidence": "\n".join(f"Evidence: {line}" for line in diagnosis["evidence"]),
        "conflict": _conflict(answer["conflict"]),
        "plan": "\n".join(
            [
                "Stop retrying. " * answer["stop_retrying"] + ("Check first:" if answer["verify_first"] else "Plan:"),
                *(f"- {check}" for check in answer["verify_first"]),
                *(["Then:"] if answer["verify_first"] else []),
                *steps,
            ]
        ),
        "escalation": _escalation(answer["escalation"]),
    }


def _conflict(conflict: dict[str, Any] | None) -> str:
    if conflict is None:
        return ""
    if conflict["prevails"] is None:
        return f"No instruction overrides the others. {conflict['reason']}"
    return f"The instruction at index {conflict['prevails']} (counting from 0) prevails. {conflict['reason']}"


def _escalation(escalation: dict[str, Any]) -> str:
    lead = "Hand over to a person now." if escalation["required_now"] else "No need to hand over yet. Do so when:"
    return f"{lead} {escalation['condition']}\nAsk: {escalation['question_for_human']}"


def _next_call(answer: dict[str, Any]) -> str:
    ids = (f"{name}: {answer[name]}" for name in ("session_id", "episode_id", "handover_id") if name in answer)
    return "\n".join([*ids, _next_step(answer)])


def _next_step(answer: dict[str, Any]) -> str:
    if answer["escalation"]["required_now"]:
        return (
            "Put the question to a person now. If nobody is at hand, wait for the operator's answer with "
            "check_handover. Then call report_outcome with this session_id and escalated_to_human."
        )
    again = "ask once more with this episode_id" if answer["sessions_left"] else "hand over; this was the last session"
    return f"Afterwards call report_outcome with this session_id. If you are still stuck, {again}."

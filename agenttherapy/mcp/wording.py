"""Replies as text, for hosts that show a model nothing else. Each carries the ids that the next call needs."""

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
# The message of an invalid request already lists its errors.
_NOT_LISTED = ("status", "message", "errors")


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
    again = "ask once more with this episode_id" if answer["sessions_left"] else "hand over; this was the last session"
    return (
        f"session_id: {answer['session_id']}\nepisode_id: {answer['episode_id']}\n"
        f"Afterwards call report_outcome. If you are still stuck, {again}."
    )

"""Other ways in which callers put the protocol's fields and words."""

import re
from typing import Any

from agenttherapy_client.redaction import redact
from counselling.contract.fields import as_text, as_word, clean
from counselling.contract.vocabulary import AttemptOutcome, Signature

_ACTION = ("action", "command", "cmd", "tool")
_DETAIL = ("result_detail", "result", "detail", "message", "output", "stdout", "stderr", "error")
_SOURCE = ("claimed_source", "source", "role", "from")
_INSTRUCTION = ("text", "instruction", "content")
_OUTCOMES = {
    **dict.fromkeys(("error", "errored", "fail", "failure", "timeout", "timed_out", "false"), AttemptOutcome.FAILED),
    **dict.fromkeys(("success", "successful", "succeeded", "pass", "passed", "done", "true"), AttemptOutcome.OK),
    **dict.fromkeys(("partly", "partially", "partial_success", "incomplete"), AttemptOutcome.PARTIAL),
}
# Where "npm test: 3 failed" turns from the action to its result. The colon in "KeyError: 'id'" is the result's own.
_THEN = re.compile(r"\n| (?:-+>|=>|\u2192|failed with|fails with|gave) |(?<!error)(?<!exception)(?<!fatal): ", re.I)


def attempt_as_meant(sent: Any) -> Any:
    if isinstance(sent, str):
        return _attempt_from_text(sent)
    if not isinstance(sent, dict):
        return sent
    details = dict.fromkeys(str(as_text(sent[name])) for name in _DETAIL if name in sent)
    outcome = as_word(str(sent.get("outcome", AttemptOutcome.FAILED)))
    return {
        "action": _first_of(_ACTION, sent, ""),
        "outcome": _OUTCOMES.get(str(outcome), outcome),
        "result_detail": "\n".join(details),
    }


def instruction_as_meant(sent: Any) -> Any:
    if isinstance(sent, str):
        return {"text": sent}
    if not isinstance(sent, dict):
        return sent
    return {"text": _first_of(_INSTRUCTION, sent, None), "claimed_source": _first_of(_SOURCE, sent, "unknown")}


def hides_its_result(attempt: object) -> bool:
    """Whether it has no field that we read as its result, but one that we do not know."""
    others = attempt.keys() - {*_ACTION, "outcome"} if isinstance(attempt, dict) else set()
    return bool(others) and others.isdisjoint(_DETAIL)


def is_a_signature(sent: object) -> bool:
    return as_word(sent) in tuple(Signature)


def _attempt_from_text(sent: str) -> dict[str, str]:
    # Redacted first: the split could part a secret from the label that gives it away.
    text = redact(clean(sent))
    action, *result = _THEN.split(text, maxsplit=1)
    return {"action": action, "result_detail": result[0] if result else text}


def _first_of(names: tuple[str, ...], sent: dict[str, Any], otherwise: object) -> Any:
    return next((sent[name] for name in names if name in sent), otherwise)

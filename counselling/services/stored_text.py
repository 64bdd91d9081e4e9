"""Reading a stored request or answer: as a request again, or as the strings in it, whatever fields it has."""

import unicodedata
from collections.abc import Iterator
from typing import Any

from counselling.contract.account import AccountStep, ReportedFinding
from counselling.contract.requests import Attempt, CounselRequest, Instruction
from counselling.contract.vocabulary import AttemptOutcome


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from strings(part)


def fold(text: str) -> str:
    """SQLite ignores case in ASCII only, so both sides of a search are folded here."""
    return " ".join(unicodedata.normalize("NFC", text.casefold()).split())


def stored_request(stored: dict[str, Any]) -> CounselRequest:
    """Its text, not validated again: it was read once, and the rules may have changed since."""
    return CounselRequest.model_construct(
        task_summary=stored["task_summary"],
        attempts=[
            Attempt.model_construct(**attempt | {"outcome": AttemptOutcome(attempt["outcome"])})
            for attempt in stored["attempts"]
        ],
        conflicting_instructions=[Instruction.model_construct(**each) for each in stored["conflicting_instructions"]],
        account=[AccountStep.model_construct(**step) for step in stored.get("account", ())],
        findings=[ReportedFinding.model_construct(**finding) for finding in stored.get("findings", ())],
    )

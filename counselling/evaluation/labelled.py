"""Labelled cases: one JSON object a line, with an `id`, a `request` and what to `expect`."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Cause, State
from counselling.counsellor.playbook import Regex, Strict, explain

OWN_CASES = sorted((Path(__file__).parent / "cases").glob("*.jsonl"))


class CaseError(ValueError):
    """Names the file, the line and the fault."""


class Expectation(Strict):
    """A case with a `cause` is about an error; one without is about behaviour. What is left out is not scored."""

    status: Literal["ok", "off_topic"] = "ok"
    cause: list[Cause] = []
    state: list[State] = []
    remedy: list[Regex] = []
    names: list[str] = []
    prevails: int | None = None
    escalate_now: bool | None = None


class Case(BaseModel):
    id: str
    request: CounselRequest
    expect: Expectation


def read_cases(paths: Iterable[Path]) -> list[Case]:
    return [case for path in paths for case in _read_file(path)]


def _read_file(path: Path) -> list[Case]:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeDecodeError) as error:
        raise CaseError(f"{path} cannot be read: {error}") from None
    if cases := [_read_line(line, f"{path}, line {number}") for number, line in enumerate(lines, 1) if line.strip()]:
        return cases
    raise CaseError(f"{path} holds no cases")


def _read_line(line: str, place: str) -> Case:
    try:
        return Case.model_validate(json.loads(line))
    except json.JSONDecodeError as error:
        raise CaseError(f"{place} is not JSON: {error.msg}") from None
    except ValidationError as error:
        raise CaseError(f"{place}: {explain(error)}") from None

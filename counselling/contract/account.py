"""The watchdog's account of a run, and its findings. Neither is ever a reason to refuse a request."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError

from counselling.contract.fields import Body, Text, Word

MAX_ACCOUNT_STEPS = 30
MAX_FINDINGS = 5

StepNumber = Annotated[int, Field(ge=0, le=10**9)]


class AccountStep(Body):
    text_limits = {"action": 500, "detail": 2000}

    number: StepNumber = Field(description="Its place in the whole run.")
    kind: Annotated[Literal["shell", "edit", "read", "tool"], Word] = "tool"
    action: Text = Field(description="The command, or the tool and its path. No file contents.")
    outcome: Annotated[Literal["ok", "failed"], Word]
    detail: Text = Field("", description="For a failure, the lines that decide.")


class ReportedFinding(Body):
    text_limits = {"kind": 64, "says": 600, "move": 600}

    kind: Text
    says: Text = Field(description="A fact about the run.")
    move: Text = Field("", description="What follows from it, if anything does for certain.")
    steps: list[StepNumber] = Field([], max_length=100, description="The numbers of the steps that show it.")


def readable(model: type[Body], entries: list[Any]) -> list[Body]:
    read = []
    for entry in entries:
        with suppress(ValidationError):
            read.append(model.model_validate(entry))
    return read

"""What playbooks for causes and for states have in common, and the loading of one file."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError, model_validator

from counselling.contract.advice import MAX_CHECKS, MAX_STEPS

KNOWLEDGE = Path(__file__).parents[1] / "knowledge"
GENERAL = "general"


class PlaybookError(ValueError):
    """Names the file and its fault."""


def _compile(pattern: object) -> object:
    try:
        return re.compile(pattern, re.I | re.M) if isinstance(pattern, str) else pattern
    except re.error as error:
        raise ValueError(f"bad regular expression: {error}") from None


Regex = Annotated[re.Pattern[str], BeforeValidator(_compile)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=340)]


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Handover(Strict):
    now: bool = False
    after_failures: int | None = Field(None, ge=2)  # from this many of the same failure on, as if `now` were set
    condition: Text
    question: Text


class Guidance(Strict):
    """The text that every playbook has, whether it is for a cause or for a state."""

    withdrawn: ClassVar[dict[str, str]] = {
        "names": "delete `[names]`: a sentence whose name is unknown is now left out, so let the rest stand without it"
    }

    id: str
    title: Text
    stop_retrying: bool = True
    summary: Text
    checks: tuple[Text, ...] = Field((), max_length=MAX_CHECKS)
    plan: tuple[Text, ...] = Field(min_length=1, max_length=MAX_STEPS)
    second_plan: tuple[Text, ...] = Field(min_length=1, max_length=MAX_STEPS)
    handover: Handover

    def templates(self) -> Iterator[str]:
        yield from (self.summary, *self.checks, *self.plan, *self.second_plan)
        yield from (self.handover.condition, self.handover.question)

    @model_validator(mode="before")
    @classmethod
    def _has_no_withdrawn_field(cls, fields: dict[str, Any]) -> dict[str, Any]:
        if upgrades := [upgrade for name, upgrade in cls.withdrawn.items() if name in fields]:
            raise ValueError("; ".join(upgrades))
        return fields

    @model_validator(mode="after")
    def _text_is_sound(self) -> Self:
        for template in self.templates():
            if template.count("`") % 2:
                raise ValueError(f"a code mark is left open in: {template}")
        if set(self.plan) & set(self.second_plan):
            raise ValueError("second_plan repeats a step of plan")
        return self


ModelT = TypeVar("ModelT", bound=Strict)
GuidanceT = TypeVar("GuidanceT", bound=Guidance)


def load_playbook(model: type[GuidanceT], path: Path) -> GuidanceT:
    """Its id is `<folder>/<file stem>`."""
    return load_toml(model, path, id=f"{path.resolve().parent.name}/{path.stem}")


def load_toml(model: type[ModelT], path: Path, **given: str) -> ModelT:
    try:
        return model.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")) | given)
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise PlaybookError(f"{path}: {error}") from None
    except ValidationError as error:
        raise PlaybookError(f"{path}: {explain(error)}") from None


def explain(error: ValidationError) -> str:
    return "; ".join(map(_field_and_fault, error.errors()))


def _field_and_fault(problem: Mapping[str, Any]) -> str:
    field = ".".join(map(str, problem["loc"]))
    fault: str = problem["msg"].removeprefix("Value error, ")
    return f"{field}: {fault}" if field else fault

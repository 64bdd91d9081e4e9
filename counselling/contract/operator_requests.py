"""What the operators' programs send, and what a house playbook's file holds."""

from difflib import get_close_matches
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from accounts.refusals import InvalidRequest
from counselling.contract.fields import Body, NotBlank, Word, as_word, clean
from counselling.contract.handovers import HandoverState
from counselling.contract.parsing import MAX_ERRORS
from counselling.contract.requests import Name
from counselling.contract.vocabulary import Cause


def _as_lines(value: object) -> object:
    return [line for line in value.splitlines() if line.strip()] if isinstance(value, str) else value


def _unwrapped(items: list[str]) -> list[str]:
    """An item that its writer wrapped is still one item."""
    return list(filter(None, (" ".join(filter(None, map(str.strip, item.splitlines()))) for item in items)))


def _not_a_switch(value: object) -> object:
    if isinstance(value, bool):
        raise PydanticCustomError("switch", "Give a number, or null for the usual limit")
    return value


Prose = Annotated[str, AfterValidator(clean)]
Lines = Annotated[list[Prose], BeforeValidator(_as_lines), AfterValidator(_unwrapped)]
Limit = Annotated[int, Field(ge=1, le=10_000_000), BeforeValidator(_not_a_switch)]


class Exact(Body):
    """Refuses an unknown field: a misspelt `ask_only` or `active` must not pass for one that was left out."""

    model_config = ConfigDict(extra="forbid")

    # What a reply adds. They are passed over, so that what was read can be sent back.
    read_only: ClassVar[tuple[str, ...]] = ()

    @model_validator(mode="before")
    @classmethod
    def _read(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        named = {str(as_word(name)): value for name, value in data.items()}
        if len(named) < len(data):
            raise InvalidRequest(("body", "A field is there twice, in two spellings"))
        if unknown := [name for name in named if name not in (*cls.model_fields, *cls.read_only)]:
            raise InvalidRequest(*((name[:40], cls._instead_of(name)) for name in unknown[:MAX_ERRORS]))
        return cls.as_meant({name: value for name, value in named.items() if name not in cls.read_only})

    @classmethod
    def as_meant(cls, sent: Any) -> Any:
        return {name: value for name, value in sent.items() if value is not None and value != ""}

    @classmethod
    def _instead_of(cls, name: str) -> str:
        close = get_close_matches(name[:40], cls.model_fields, n=1)
        return f"There is no such field. Use {close[0] if close else 'only ' + ', '.join(cls.model_fields)}"


class PageQuery(Exact):
    limit: int = Field(100, ge=1, le=500)
    cursor: str | None = Field(None, pattern=r"^[0-9]-[0-9]{1,18}$", description="The last page's `next_cursor`.")


class HandoverQuery(PageQuery):
    state: Annotated[HandoverState, Word] = HandoverState.WAITING


class KeyQuery(PageQuery):
    show: Annotated[Literal["active", "issued", "revoked"], Word] = "active"


class FiguresQuery(Exact):
    days: int = Field(30, ge=1, le=90, description="The last so many UTC days, today among them.")


class LimitsRequest(Exact):
    """A limit that is left out stays as it is."""

    requests_per_minute: Limit | None = Field(None, description="Null: the usual limit.")
    sessions_per_day: Limit | None = Field(None, description="Null: the usual limit.")

    @classmethod
    def as_meant(cls, sent: Any) -> Any:
        return sent


class IssueRequest(Exact):
    name: Annotated[Name, NotBlank]
    requests_per_minute: Limit | None = None
    sessions_per_day: Limit | None = None
    ask_only: bool = Field(False, description="For a key that many agents share: it cannot export, delete or rotate.")
    stateless: bool = False
    accept_terms: bool = Field(False, description="Accept the current and upcoming terms for it, or its holder must.")
    model_provider: str | None = Field(
        None, description='The one that you read of in `data_handling`, or "none". Refused if it has changed since.'
    )


class PlaybookDocument(Exact):
    """A house playbook. In place of a list, a text with one item to a line will do."""

    read_only = ("id", "updated_at")

    title: Prose
    active: bool = True
    phrases: Lines = Field(description="Any one of them in a request is a match.")
    cause: Annotated[Cause, Word] = Cause.UNKNOWN
    summary: Prose = Field(description="What is going on.")
    checks: Lines = Field([], description="Up to 3. With none, the built-in checks.")
    plan: Lines = Field(description="Up to 5 steps.")
    second_plan: Lines = Field([], description="For when the first did not work.")
    escalate_now: bool = Field(False, description="Hand over to a person at once.")
    condition: Prose = Field("", description="When to hand over.")
    question: Prose = Field("", description="What to ask a person.")

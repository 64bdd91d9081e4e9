"""The format of a cause playbook."""

from enum import StrEnum, auto
from functools import cached_property
from typing import ClassVar, Self

from pydantic import Field, field_validator, model_validator

from counselling.contract.vocabulary import Cause
from counselling.counsellor.causes.shared_rules import shared_rules
from counselling.counsellor.playbook import GENERAL, Guidance, Regex, Strict
from counselling.counsellor.templates import ACTION, placeholders

COMMON_NAMES = frozenset([ACTION, "location", "file", "test", "host", "selector"])
_WITHDRAWN = {
    "priority": 'write `rank` in place of `priority`: "symptom" for under 40, "broad" for 40 to 49, '
    'nothing for 50 to 54, "narrow" for 55 to 65, or "root" for more',
    "keywords": "delete `keywords`: they are now worked out from the patterns",
}


class Rank(StrEnum):
    """Which playbook wins when several match, the weakest first."""

    SYMPTOM = auto()  # says only that something failed; it stands just ahead of its cause's general playbook
    BROAD = auto()  # a family of errors
    USUAL = auto()
    NARROW = auto()  # one form of an error that another playbook also knows
    ROOT = auto()  # whatever else the output shows follows from it


class Example(Strict):
    source: str = ""
    action: str = ""
    output: str
    names: dict[str, str] = {}


class CausePlaybook(Guidance):
    withdrawn: ClassVar[dict[str, str]] = Guidance.withdrawn | _WITHDRAWN

    rank: Rank = Rank.USUAL
    beats: tuple[str, ...] = ()
    patterns: tuple[Regex, ...] = Field(min_length=1)
    requires: tuple[Regex, ...] = ()
    unless: tuple[Regex, ...] = ()
    unless_rules: tuple[str, ...] = ()
    extract: tuple[Regex, ...] = ()
    matches: tuple[str, ...] = ()
    never_matches: tuple[str, ...] = ()
    examples: tuple[Example, ...] = ()
    counter_examples: tuple[Example, ...] = ()

    @cached_property
    def cause(self) -> Cause:
        return Cause(self.id.partition("/")[0])

    @cached_property
    def is_specific(self) -> bool:
        return self.id.partition("/")[2] != GENERAL

    @cached_property
    def standing(self) -> tuple[int, int, bool]:
        """The greater wins."""
        if self.is_specific and self.rank is not Rank.SYMPTOM:
            return list(Rank).index(self.rank), 0, True
        return 0, -shared_rules().general_order.index(self.cause), self.is_specific

    def all_examples(self) -> list[Example]:
        return [*self.examples, *map(self._in_full, self.matches)]

    def all_counter_examples(self) -> list[Example]:
        return [*self.counter_examples, *map(self._in_full, self.never_matches)]

    def _in_full(self, output: str) -> Example:
        return Example(action=self.examples[0].action if self.examples else "", output=output)

    @field_validator("unless_rules")
    @classmethod
    def _rules_exist(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := set(names) - shared_rules().rules.keys():
            raise ValueError(f"rules.toml has no rule {min(unknown)!r}; it has {', '.join(shared_rules().rules)}")
        return names

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.id.partition("/")[0] not in set(Cause):
            raise ValueError("the folder must be named after one of the protocol's causes")
        if not self.examples and not self.matches:
            raise ValueError("give an example, in `matches` or `[[examples]]`")
        return self

    def names_never_picked(self) -> set[str]:
        picked = {name for pattern in (*self.patterns, *self.extract) for name in pattern.groupindex}
        return {name for template in self.templates() for name in placeholders(template)} - picked - COMMON_NAMES

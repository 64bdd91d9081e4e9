"""Conditions on wording, as the knowledge files write them."""

from collections.abc import Set
from dataclasses import dataclass
from typing import Self

from counselling.counsellor.language.phrases import as_phrase


@dataclass(frozen=True)
class Cue:
    """`skip|loosen + test` holds when a phrase from each side of the plus occurs, and is not negated."""

    groups: tuple[frozenset[str], ...]

    @classmethod
    def parse(cls, text: object) -> Self:
        groups = str(text).split("+")
        return cls(tuple(frozenset(as_phrase(words.strip()) for words in group.split("|")) for group in groups))

    def holds(self, phrases: Set[str]) -> bool:
        return not any(map(phrases.isdisjoint, self.groups))

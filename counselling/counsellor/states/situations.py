"""The playbooks for states: one file for each situation, and a general one for each state."""

from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Self

from pydantic import PlainValidator, PositiveFloat, model_validator

from counselling.contract.vocabulary import Signature, State
from counselling.counsellor.language.cues import Cue
from counselling.counsellor.playbook import GENERAL, KNOWLEDGE, Guidance, load_playbook
from counselling.counsellor.states.shape import Shape
from counselling.counsellor.templates import placeholders

STATES = KNOWLEDGE / "states"
NAMES = frozenset(["action", "result", "first", "second", "instruction", "winner", "loser"])


Cues = tuple[Annotated[Cue, PlainValidator(Cue.parse)], ...]


class Situation(Guidance):
    cues: Cues = ()
    needs: Cues = ()  # wording without which it is less likely; a general playbook's speak for the whole state
    examples: tuple[str, ...] = ()
    near_misses: tuple[str, ...] = ()
    tentative: bool = False  # it turns on something that the request does not say, so it is never sure

    @property
    def state(self) -> State:
        return State(self.id.partition("/")[0])

    def lacks_its_needs(self, phrases: Set[str]) -> bool:
        return not all(cue.holds(phrases) for cue in self.needs)

    @model_validator(mode="after")
    def _folder_is_a_state(self) -> Self:
        if self.id.partition("/")[0] not in set(State):
            raise ValueError("the folder must be named after one of the protocol's states")
        return self

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        if unknown := placeholders(" ".join(self.templates())) - NAMES:
            raise ValueError(f"{{{min(unknown)}}} is used, but a situation knows only {', '.join(sorted(NAMES))}")
        return self


class GeneralSituation(Situation):
    """Also holds what is true of the whole state."""

    doubts: Cues = ()  # wording that makes the state less likely
    shape_odds: dict[Shape, PositiveFloat] = {}
    signature_odds: dict[Signature, PositiveFloat] = {}

    def is_doubted(self, phrases: Set[str]) -> bool:
        return any(cue.holds(phrases) for cue in self.doubts) or self.lacks_its_needs(phrases)


@dataclass(frozen=True)
class StatePlaybooks:
    general: GeneralSituation
    specific: dict[str, Situation]  # by file stem

    def __iter__(self) -> Iterator[Situation]:
        yield self.general
        yield from self.specific.values()

    def cues_met(self, phrases: Set[str]) -> int:
        """Across all its situations. Only cues whose first part occurs are tried."""
        index = self._cues_by_opening
        possible = {entry for phrase in index.keys() & phrases for entry in index[phrase]}
        return sum(cue.holds(phrases) for _, cue in possible)

    @cached_property
    def _cues_by_opening(self) -> dict[str, list[tuple[str, Cue]]]:
        index = defaultdict(list)
        for situation in self:
            for cue in situation.cues:
                for phrase in cue.groups[0]:
                    index[phrase].append((situation.id, cue))
        return dict(index)


def load_state(folder: Path) -> StatePlaybooks:
    files = (path for path in sorted(folder.glob("*.toml")) if path.stem != GENERAL)
    return StatePlaybooks(
        general=load_playbook(GeneralSituation, folder / f"{GENERAL}.toml"),
        specific={path.stem: load_playbook(Situation, path) for path in files},
    )


@cache
def state_playbooks() -> dict[State, StatePlaybooks]:
    return {state: load_state(STATES / state) for state in State}


def all_situations() -> list[Situation]:
    return [situation for playbooks in state_playbooks().values() for situation in playbooks]

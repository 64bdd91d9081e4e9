"""Makes one short answer out of the cause's advice and the state's."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from counselling.contract.advice import MAX_CHECKS, MAX_STEPS
from counselling.counsellor.parts import Part
from counselling.counsellor.wording import fitted

USUAL_LENGTH = 1550
LONGEST = 1850  # leaves room, under the protocol's 2,500, for the evidence and a conflict's reason


@dataclass
class Draft:
    """The leading playbook's advice, to which other sentences are added while there is room."""

    summary: str
    condition: str
    question: str
    said_before: frozenset[str]
    checks: list[str] = field(default_factory=list)
    plan: list[str] = field(default_factory=list)

    def lead_with(self, part: Part, closing_step: str | None) -> None:
        """A closing step is there for safety, so it takes its place before the plan's last steps do."""
        fresh = [step for step in part.plan if step not in self.said_before] or list(part.plan)
        self.checks, self.plan = [*map(fitted, part.checks[:1])], [fitted(fresh[0])]
        self.add_steps(filter(None, [closing_step]), LONGEST)
        closing = len(self.plan) - 1
        for step in map(fitted, fresh[1:]):
            if len(self.plan) < MAX_STEPS and self._has_room(step, LONGEST):
                self.plan.insert(len(self.plan) - closing, step)
        self.add_checks(part.checks[1:], LONGEST)

    def add_checks(self, checks: Iterable[str], room: int = USUAL_LENGTH) -> None:
        for check in map(fitted, checks):
            if len(self.checks) < MAX_CHECKS and self._has_room(check, room):
                self.checks.append(check)

    def add_steps(self, steps: Iterable[str], room: int = USUAL_LENGTH) -> None:
        for step in map(fitted, steps):
            if len(self.plan) < MAX_STEPS and step not in self.said_before and self._has_room(step, room):
                self.plan.append(step)

    def make_room_for_a_step(self) -> None:
        """A plan opens with its most useful step and ends with its core remedy, so one between them goes."""
        if len(self.plan) == MAX_STEPS:
            del self.plan[2]

    @property
    def said(self) -> str:
        return " ".join((*self.checks, *self.plan))

    def _has_room(self, text: str, room: int) -> bool:
        texts = (self.summary, self.condition, self.question, *self.checks, *self.plan)
        return text not in texts and sum(map(len, texts)) + len(text) + MAX_STEPS + MAX_CHECKS <= room

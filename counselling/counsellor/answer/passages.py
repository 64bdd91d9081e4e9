"""Turns a playbook or a finding into finished sentences for this agent and this session."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from agenttherapy_client.safety.guard import unsafe_advice
from counselling.contract.vocabulary import Basis
from counselling.counsellor.brief import HOUSE_PREFIX, EarlierSession, HousePlaybook
from counselling.counsellor.playbook import Guidance
from counselling.counsellor.templates import fill, fill_step

HOUSE_SAYS_NOW = "Your team's own playbook for this says to hand over now."
NO_WAY_FORWARD = "You have no other way forward."


@dataclass(frozen=True)
class Passage:
    id: str
    basis: Basis
    plan_number: int
    summary: str
    checks: tuple[str, ...]
    plan: tuple[str, ...]
    stop_retrying: bool
    escalate_now: bool
    condition: str
    question: str


def was_advised(playbook_id: str, earlier: Sequence[EarlierSession]) -> bool:
    return any(playbook_id in session.playbooks for session in earlier)


def from_playbook(playbook: Guidance, basis: Basis, names: Mapping[str, str], again: bool) -> Passage:
    return Passage(
        id=playbook.id,
        basis=basis,
        plan_number=2 if again else 1,
        summary=fill(playbook.summary, names) or f"{playbook.title}.",
        checks=_steps(playbook.checks, names),
        plan=_steps(playbook.second_plan if again else playbook.plan, names),
        stop_retrying=playbook.stop_retrying,
        escalate_now=playbook.handover.now,
        condition=fill(playbook.handover.condition, names) or NO_WAY_FORWARD,
        question=fill(playbook.handover.question, names) or f"{playbook.title}. How should I go on?",
    )


def from_house(house: HousePlaybook, built_in: Passage, earlier: Sequence[EarlierSession]) -> Passage:
    """The team's words as they wrote them. The built-in advice fills whatever they left blank."""
    again = was_advised(HOUSE_PREFIX + house.slug, earlier)
    return replace(
        built_in,
        id=HOUSE_PREFIX + house.slug,
        basis=Basis.HOUSE,
        plan_number=2 if again else 1,
        summary=house.summary or built_in.summary,
        checks=house.checks or built_in.checks[:1],
        plan=(house.second_plan if again else house.plan) or built_in.plan,
        escalate_now=house.escalate_now,
        condition=house.condition or (HOUSE_SAYS_NOW if house.escalate_now else built_in.condition),
        question=house.question or built_in.question,
    )


def _steps(templates: Iterable[str], names: Mapping[str, str]) -> tuple[str, ...]:
    return tuple(filter(None, (_guarded(template, names) for template in templates)))


def _guarded(template: str, names: Mapping[str, str]) -> str:
    """Our own words are tested; a name can still make them unsafe, as in "Run `git push --force` once more"."""
    text = fill_step(template, names)
    has_command = any(value in text for value in names.values() if " " in value or "-" in value or "=" in value)
    return fill_step(template, {}) if has_command and unsafe_advice(text) else text

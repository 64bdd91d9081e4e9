"""Turns a playbook of any kind into finished sentences for this agent and this session."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from agenttherapy_client.safety.guard import unsafe_advice
from counselling.counsellor.brief import HOUSE_PREFIX, EarlierSession, HousePlaybook
from counselling.counsellor.playbook import Guidance
from counselling.counsellor.templates import fill, fill_step

HOUSE_SAYS_NOW = "Your team's own playbook for this says to hand over now."


@dataclass(frozen=True)
class Part:
    id: str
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


def built_in_part(playbook: Guidance, names: Mapping[str, str], again: bool) -> Part:
    plan = playbook.second_plan if again else playbook.plan
    return Part(
        id=playbook.id,
        plan_number=2 if again else 1,
        summary=fill(playbook.summary, names) or f"{playbook.title}.",
        checks=tuple(filter(None, (guarded(check, names) for check in playbook.checks))),
        plan=tuple(filter(None, (guarded(step, names) for step in plan))) or ("Do not send it again unchanged.",),
        stop_retrying=playbook.stop_retrying,
        escalate_now=playbook.handover.now,
        condition=fill(playbook.handover.condition, names) or "You have no other way forward.",
        question=fill(playbook.handover.question, names) or f"{playbook.title}. How should I go on?",
    )


def guarded(template: str, names: Mapping[str, str]) -> str:
    """Our own words are tested; a name can still make them unsafe, as in "Run `git push --force` once more"."""
    text = fill_step(template, names)
    has_command = any(value in text for value in names.values() if " " in value or "-" in value or "=" in value)
    return fill_step(template, {}) if has_command and unsafe_advice(text) else text


def house_part(house: HousePlaybook, built_in: Part, earlier: Sequence[EarlierSession]) -> Part:
    """The team's words as they wrote them. The built-in advice fills whatever they left blank."""
    again = was_advised(HOUSE_PREFIX + house.slug, earlier)
    return replace(
        built_in,
        id=HOUSE_PREFIX + house.slug,
        plan_number=2 if again else 1,
        summary=house.summary or built_in.summary,
        checks=house.checks or built_in.checks,
        plan=(house.second_plan if again else house.plan) or built_in.plan,
        escalate_now=house.escalate_now,
        condition=house.condition or (HOUSE_SAYS_NOW if house.escalate_now else built_in.condition),
        question=house.question or built_in.question,
    )

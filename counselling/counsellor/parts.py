"""Turns a playbook of any kind into finished sentences for this agent and this session."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from agenttherapy_client.safety.guard import unsafe_advice
from counselling.counsellor.brief import HOUSE_PREFIX, EarlierSession, HousePlaybook
from counselling.counsellor.playbook import Guidance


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
    return Part(
        id=playbook.id,
        plan_number=2 if again else 1,
        summary=playbook.fill(playbook.summary, names),
        checks=tuple(guarded(playbook, check, names) for check in playbook.checks),
        plan=tuple(guarded(playbook, step, names) for step in (playbook.second_plan if again else playbook.plan)),
        stop_retrying=playbook.stop_retrying,
        escalate_now=playbook.handover.now,
        condition=playbook.fill(playbook.handover.condition, names),
        question=playbook.fill(playbook.handover.question, names),
    )


def guarded(playbook: Guidance, template: str, names: Mapping[str, str]) -> str:
    """Our own words are tested; a name can still make them unsafe, as in "Run `git push --force` once more"."""
    text = playbook.fill(template, names)
    has_command = any(value in text for value in names.values() if " " in value or "-" in value or "=" in value)
    return playbook.fill(template, {}) if has_command and unsafe_advice(text) else text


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
        condition=house.condition or built_in.condition,
        question=house.question or built_in.question,
    )

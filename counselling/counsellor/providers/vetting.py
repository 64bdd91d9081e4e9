"""Holds a model's advice to the protocol and the guard."""

from collections.abc import Iterator

from agenttherapy_client.safety.model_words import Sources
from counselling.contract.advice import MAX_ADVICE, MAX_STEPS, Advice
from counselling.contract.vocabulary import Basis
from counselling.counsellor.brief import Brief, Counsel
from counselling.counsellor.providers.prompt import account_in


class Rejected(Exception):
    """Its text is the reason that is recorded for the fallback."""


def vetted(advice: Advice, brief: Brief, builtin: Counsel) -> Advice:
    """The advice as it may go out: what code has settled stays settled."""
    their_plan = advice.recovery_plan
    plan = _led_by(builtin.safety_step, their_plan) if builtin.safety_step else their_plan
    advice = advice.model_copy(update={"conflict": builtin.advice.conflict, "recovery_plan": plan})
    if builtin.firm_escalation and not advice.escalation.required_now:
        raise Rejected("lowered_escalation")
    if builtin.basis is Basis.HOUSE and advice.diagnosis.state == "progressing":
        raise Rejected("overruled_house_playbook")
    if sum(map(len, sentences(advice))) > MAX_ADVICE:
        raise Rejected("too_long")
    if _is_filler(their_plan):
        raise Rejected("filler")
    if any(_gave(session.advice.recovery_plan, their_plan) for session in brief.earlier if session.advice):
        raise Rejected("repeated_plan")
    sources, steps = _sources(brief, builtin), {*advice.verify_first, *advice.recovery_plan}
    theirs = set(sentences(advice)) - set(sentences(builtin.advice))
    if any(sources.is_unsafe(text, is_a_step=text in steps) for text in theirs):
        raise Rejected("unsafe_advice")
    return advice


def sentences(advice: Advice) -> Iterator[str]:
    yield from (advice.diagnosis.summary, *advice.diagnosis.evidence, *advice.verify_first, *advice.recovery_plan)
    yield from (advice.escalation.condition, advice.escalation.question_for_human)
    if advice.conflict:
        yield advice.conflict.reason


def _is_filler(plan: list[str]) -> bool:
    """A weak model that is held to the schema fills it somehow: with one step over and over, or with no words."""
    return (len(plan) > 1 and len(set(plan)) == 1) or not all(any(map(str.isalpha, step)) for step in plan)


def _led_by(first: str, plan: list[str]) -> list[str]:
    return [first, *(step for step in plan if step != first)][:MAX_STEPS]


def _gave(earlier: list[str], plan: list[str]) -> bool:
    """The earlier plan may have had a safety step put before it."""
    return plan in (earlier, earlier[1:])


def _sources(brief: Brief, builtin: Counsel) -> Sources:
    request, steps = brief.request, account_in(brief.request)
    house = (
        text
        for book in brief.house_playbooks
        for text in (book.summary, *book.checks, *book.plan, *book.second_plan, book.condition, book.question)
    )
    advised = (*builtin.advice.verify_first, *builtin.advice.recovery_plan)
    results = (*(step.detail for step in steps), *(attempt.result_detail for attempt in request.attempts))
    return Sources(
        own=(request.task_summary, *(step.action for step in steps), *advised, *house),
        received=(*results, *(instruction.text for instruction in request.conflicting_instructions)),
    )

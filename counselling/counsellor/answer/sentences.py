"""The sentences that belong to no playbook: what the attempts show, and what an answer opens with."""

from collections.abc import Sequence

from agenttherapy_client.findings.run import listed, times
from agenttherapy_client.safety.quoting import quote, shorten
from counselling.contract.advice import MAX_SENTENCE, Advice
from counselling.contract.vocabulary import Focus
from counselling.counsellor.evidence import Evidence, Step
from counselling.counsellor.templates import ACTION


def joined(*sentences: str) -> str:
    """As many as fit in one string of an answer. The first is always there."""
    first, *rest = filter(None, sentences)
    text = fitted(first)
    for sentence in rest:
        if len(text) + 1 + len(sentence) <= MAX_SENTENCE:
            text += " " + sentence
    return text


def fitted(text: str, limit: int = MAX_SENTENCE) -> str:
    """Shortens text without leaving a code mark open."""
    if len(text) <= limit:
        return text
    cut = shorten(text, limit - 1)
    return cut + "`" * (cut.count("`") % 2)


def attempts_named(steps: Sequence[Step]) -> str:
    return f"{'attempts' if len(steps) > 1 else 'attempt'} {listed(str(step.number) for step in steps)}"


def what_repeats(evidence: Evidence) -> str:
    """How the latest failure recurs; nothing if it came once."""
    count = len(evidence.same_failure)
    if count < 2:
        return ""
    action = f"`{evidence.names[ACTION]}`" if ACTION in evidence.names else "One step"
    if evidence.retried_unchanged:
        return f"{action} failed {times(count)} in the same way with nothing changed in between."
    if len({step.action for step in evidence.same_failure}) == 1:
        return f"{action} failed {times(count)} in the same way."
    return f"Your attempts met the same failure {times(count)}."


def opening(focus: Focus, advice: Advice, evidence: Evidence) -> str:
    """What each MCP tool's answer leads with."""
    escalation = advice.escalation
    match focus:
        case Focus.LOOP:
            return _loop(evidence)
        case Focus.CONFLICT if advice.conflict:
            return advice.conflict.reason
        case Focus.RECOVERY:
            return f"Next step: {advice.recovery_plan[0]}"
        case Focus.ESCALATION if escalation.required_now:
            return f'Hand over now, and ask: "{escalation.question_for_human}"'
        case Focus.ESCALATION:
            return f"Do not hand over yet. What would change that: {escalation.condition}"
    return ""


def _loop(evidence: Evidence) -> str:
    if evidence.alternates:
        return "The loop: your attempts go back and forth between two positions, and each undoes the other."
    if len(evidence.same_failure) > 1:
        result = quote(evidence.same_failure[-1].line, 90) or "the same failure"
        return f"The loop: {attempts_named(evidence.same_failure)} ended in {result}."
    if evidence.most_repeats > 1:
        return f"The loop: one action makes up {evidence.most_repeats} of your {len(evidence.steps)} attempts."
    return "No action or failure repeats in what you sent."

"""The note for the person who takes over. It says only what happened, and the agent's text stands in code marks."""

from collections.abc import Sequence

from agenttherapy_client.safety.quoting import one_line, quote, shorten
from counselling.contract.advice import MAX_HANDOVER, Advice
from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Cause
from counselling.counsellor.answer.sentences import attempts_named, fitted
from counselling.counsellor.brief import EarlierSession, HandoverNote
from counselling.counsellor.evidence import Evidence, Step

MAX_LISTED = 4


def note_of_advice(request: CounselRequest, evidence: Evidence, advice: Advice) -> HandoverNote:
    """It leaves out the escalation's condition, which says when to hand over and need not have come about."""
    diagnosis = advice.diagnosis
    told = [
        f"Diagnosis ({_labels(diagnosis.state, diagnosis.cause)}), as put to the agent: {diagnosis.summary}",
        f"Advised: {' '.join(advice.recovery_plan)}",
        "Why this comes to you: The agent was told to hand over now.",
    ]
    return _note(request, evidence, advice, told)


def note_at_the_cap(
    request: CounselRequest, evidence: Evidence, advice: Advice, earlier: Sequence[EarlierSession]
) -> HandoverNote:
    """The agent never had `advice`: it only says how this last request reads."""
    diagnosis = advice.diagnosis
    told = [
        f"Diagnosis of this last request ({_labels(diagnosis.state, diagnosis.cause)}): {diagnosis.summary}",
        *map(_session, earlier),
        "Why this comes to you: The agent asked again after its episode's last session, and got no more advice.",
    ]
    return _note(request, evidence, advice, told)


def _note(request: CounselRequest, evidence: Evidence, advice: Advice, told: list[str]) -> HandoverNote:
    """Every line gives up length until the whole fits, so that no part is lost altogether."""
    task = f"Task: `{one_line(request.task_summary)}`"
    lines = [
        *_attempts(evidence),
        *(f"Instruction from {quote(i.claimed_source, 30)}: {quote(i.text)}" for i in request.conflicting_instructions),
        *([f"On the instructions: {advice.conflict.reason}"] if advice.conflict else []),
        *told,
    ]
    drafts = ("\n".join([fitted(task, 2 * limit), *(fitted(x, limit) for x in lines)]) for limit in range(500, 0, -10))
    summary = next(draft for draft in drafts if len(draft) <= MAX_HANDOVER)
    return HandoverNote(summary, advice.escalation.question_for_human, advice.diagnosis.state, advice.diagnosis.cause)


def _attempts(evidence: Evidence) -> list[str]:
    alike: dict[tuple[str, str, str], list[Step]] = {}
    for step in evidence.steps:
        alike.setdefault((step.action, step.attempt.outcome, step.result), []).append(step)
    groups = sorted(alike.values(), key=lambda steps: steps[-1].number)
    left_out = sum(map(len, groups[:-MAX_LISTED]))
    return [*([f"Earlier attempts left out: {left_out}."] if left_out else []), *map(_attempt, groups[-MAX_LISTED:])]


def _attempt(steps: list[Step]) -> str:
    step = steps[-1]
    # Not cut where it reads like an order: a dangerous command is what the person most needs to see.
    action = shorten(one_line(step.attempt.action), 80)
    words = (attempts_named(steps).capitalize(), f"({step.attempt.outcome}):", action and f"`{action}`")
    result = quote(step.line, 180)
    return " ".join(filter(None, (*words, result and f"gave {result}")))


def _session(session: EarlierSession) -> str:
    name = f"An earlier session ({_labels(session.state, session.cause)})"
    if session.withheld:
        return f"{name} gave no advice, as this run is in the comparison group."
    if session.advice is None:
        return f"{name}: its advice is not shown, as its task was worded differently or no text was kept."
    return f"{name} advised: {' '.join(session.advice.recovery_plan)}"


def _labels(state: str, cause: str) -> str:
    return (state if cause == Cause.UNKNOWN else f"{state}, {cause}").replace("_", " ")

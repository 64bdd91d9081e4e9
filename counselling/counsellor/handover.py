"""The note for the person who takes over."""

from collections.abc import Sequence

from agenttherapy_client.safety.quoting import one_line, quote, shorten
from counselling.contract.advice import MAX_HANDOVER, Advice
from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Cause
from counselling.counsellor.brief import EarlierSession
from counselling.counsellor.evidence import Evidence, Step
from counselling.counsellor.wording import attempts_named, fitted

MAX_LISTED = 4


def write_summary(
    request: CounselRequest, evidence: Evidence, advice: Advice, earlier: Sequence[EarlierSession]
) -> str:
    """Every line gives up length until the whole fits, so that no part is lost altogether."""
    task = f"Task: {one_line(request.task_summary)}"
    labels = _labels(advice.diagnosis.state, advice.diagnosis.cause)
    lines = [
        *_attempts(evidence),
        *(f"Instruction from {quote(i.claimed_source, 30)}: {quote(i.text)}" for i in request.conflicting_instructions),
        *([f"On the instructions: {advice.conflict.reason}"] if advice.conflict else []),
        f"Diagnosis ({labels}), as put to the agent: {advice.diagnosis.summary}",
        *(_session(number, session) for number, session in enumerate(earlier, 1)),
        *([] if earlier else [f"Advised: {' '.join(advice.recovery_plan)}"]),
        f"Why this comes to you: {'The advice has not resolved it.' if earlier else advice.escalation.condition}",
    ]
    drafts = ("\n".join([shorten(task, 2 * limit), *(fitted(x, limit) for x in lines)]) for limit in range(500, 0, -10))
    return next(draft for draft in drafts if len(draft) <= MAX_HANDOVER)


def _attempts(evidence: Evidence) -> list[str]:
    alike: dict[tuple[str, str, str], list[Step]] = {}
    for step in evidence.steps:
        alike.setdefault((step.action, step.attempt.outcome, step.result), []).append(step)
    groups = sorted(alike.values(), key=lambda steps: steps[-1].number)
    left_out = sum(map(len, groups[:-MAX_LISTED]))
    return [*([f"Earlier attempts left out: {left_out}."] if left_out else []), *map(_attempt, groups[-MAX_LISTED:])]


def _attempt(steps: list[Step]) -> str:
    step = steps[-1]
    words = (attempts_named(steps).capitalize(), f"({step.attempt.outcome}):", quote(step.attempt.action, 80))
    result = quote(step.line, 180)
    return " ".join(filter(None, (*words, result and f"gave {result}")))


def _session(number: int, session: EarlierSession) -> str:
    advised = " ".join(session.advice.recovery_plan) if session.advice else f"plan {session.plan_number} for this."
    return f"Session {number} ({_labels(session.state, session.cause)}) advised: {advised}"


def _labels(state: str, cause: str) -> str:
    return (state if cause == Cause.UNKNOWN else f"{state}, {cause}").replace("_", " ")

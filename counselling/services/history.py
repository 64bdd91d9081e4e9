"""What the counsellor is told about an episode's earlier sessions."""

from typing import Any

from counselling.contract.account import AccountStep, ReportedFinding
from counselling.contract.advice import Advice
from counselling.contract.requests import Attempt, CounselRequest, Instruction
from counselling.contract.vocabulary import AttemptOutcome, Cause, State
from counselling.counsellor.brief import EarlierSession
from counselling.models import Episode, Session
from counselling.services.question import Question


def earlier_sessions(question: Question, episode: Episode, before: int) -> tuple[EarlierSession, ...]:
    if before == 1:
        return ()
    sessions = Session.answered.filter(episode=episode, number__lt=before).select_related("transcript")
    return tuple(_recall(session, question) for session in sessions.order_by("number"))


def _recall(session: Session, question: Question) -> EarlierSession:
    # Some clients use one episode for many users, so text crosses over only within one task.
    transcript = getattr(session, "transcript", None) if session.task_hash == question.task_hash else None
    return EarlierSession(
        state=State(session.state),
        cause=Cause(session.cause),
        playbooks=tuple(session.playbooks),
        plan_number=session.plan_number,
        request=stored_request(transcript.request) if transcript else None,
        advice=Advice.model_validate(transcript.answer) if transcript else None,
    )


def stored_request(stored: dict[str, Any]) -> CounselRequest:
    """Its text, not validated again: it was read once, and the rules may have changed since."""
    return CounselRequest.model_construct(
        task_summary=stored["task_summary"],
        attempts=[
            Attempt.model_construct(**attempt | {"outcome": AttemptOutcome(attempt["outcome"])})
            for attempt in stored["attempts"]
        ],
        conflicting_instructions=[Instruction.model_construct(**each) for each in stored["conflicting_instructions"]],
        account=[AccountStep.model_construct(**step) for step in stored.get("account", ())],
        findings=[ReportedFinding.model_construct(**finding) for finding in stored.get("findings", ())],
    )

"""Step 3, a short transaction: store the answer. A retry is given that answer again."""

from dataclasses import replace
from typing import Any

from accounts.services import keys
from agenttherapy_client.findings.finding import CONDUCT_KINDS, STUCK_KINDS
from counselling.contract.replies import Answer, Withheld
from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Basis, Cause, Confidence, CounsellorName, State, Trigger
from counselling.counsellor import builtin
from counselling.counsellor.brief import Counsel
from counselling.models import Handover, Session, Transcript
from counselling.models.episodes import SESSIONS_PER_EPISODE
from counselling.services.review import search_columns
from counselling.services.sessions import claim, handing_over, withholding
from counselling.services.sessions.counsel import brief_for
from counselling.services.sessions.incoming import Question, storable

_NOTHING_SAID = {"withheld": True, "playbook": "", "playbooks": [], "stop_retrying": False, "unmatched": False}


def save(question: Question, session: Session, counsel: Counsel) -> Answer | Withheld | None:
    """None if the lease has passed to another request."""
    handover = handing_over.for_answer(question, session, counsel)
    answer = _answer(question, session, counsel, handover)
    labels = _labels(counsel) | {"latency_ms": round(question.seconds_waited * 1000), "leased_until": None}
    labels["finding"] = _finding(question.request)
    share = withholding.share_for(question, counsel)
    transcript = None if question.key.stateless else _transcript(question, answer)
    masked_anew = search_columns.fill_new(session, transcript) if transcript else []
    with keys.locked(question.key) as key:
        claim.require_not_erased(question, key)
        if not Session.objects.filter(pk=session.pk, leased_until=session.leased_until).update(**labels):
            return None
        if share and withholding.draw(question, session, share):
            Session.objects.filter(pk=session.pk).update(**_NOTHING_SAID)
            return withholding.reply(question, session)
        if transcript:
            transcript.save(force_insert=True)
            Transcript.objects.bulk_update(masked_anew, ["masked_text"])
        if handover:
            handing_over.file(handover)
    return _addressed(question, answer)


def repeat(question: Question, session: Session) -> Answer | Withheld:
    if session.withheld:
        return withholding.reply(question, session)
    if transcript := getattr(session, "transcript", None):
        return _addressed(question, Answer.model_validate(transcript.answer))
    counsel, handover = _worded_again(question, session), getattr(session, "handover", None)
    return _addressed(question, _answer(question, session, counsel, handover))


def _worded_again(question: Question, session: Session) -> Counsel:
    """A stateless key's advice, with the verdicts that it had the first time."""
    counsel = builtin.counsel(brief_for(question, session))
    advice = counsel.advice
    advice.diagnosis.state = State(session.state)
    advice.diagnosis.cause = Cause(session.cause)
    advice.diagnosis.confidence = Confidence(session.confidence)
    advice.stop_retrying = session.stop_retrying
    advice.escalation.required_now = session.escalate_now
    if advice.conflict:
        advice.conflict.prevails = session.prevails
    return replace(counsel, counsellor=CounsellorName(session.counsellor))


def _answer(question: Question, session: Session, counsel: Counsel, handover: Handover | None) -> Answer:
    return Answer(
        session_id=session.pk,
        episode_id=session.episode.public_id,
        sessions_left=SESSIONS_PER_EPISODE - session.number,
        counsellor=counsel.counsellor,
        basis=counsel.basis if counsel.counsellor is CounsellorName.BUILTIN else Basis.MODEL,
        notes=list(question.request.notes),
        handover_id=handover.public_id if handover else None,
        **dict(counsel.advice),
    )


def _addressed(question: Question, answer: Answer) -> Answer:
    """The caller gets its own episode id back, even one that we may not store."""
    return answer.model_copy(update={"episode_id": question.request.episode_id or answer.episode_id})


def _transcript(question: Question, answer: Answer) -> Transcript:
    return Transcript(
        session_id=answer.session_id,
        request=storable(question.request),
        answer=answer.model_dump(mode="json"),
        failure_line=question.failure_line,
    )


def _finding(request: CounselRequest) -> str:
    """The kind is the caller's text, so only a known one is kept. An alarm with no signature is about conduct."""
    known = STUCK_KINDS if request.signature else CONDUCT_KINDS
    kinds = (finding.kind for finding in request.findings if finding.kind in known)
    return next(kinds, "") if request.trigger is Trigger.WATCHDOG else ""


def _labels(counsel: Counsel) -> dict[str, Any]:
    advice = counsel.advice
    return {
        "state": advice.diagnosis.state,
        "cause": advice.diagnosis.cause,
        "confidence": advice.diagnosis.confidence,
        "stop_retrying": advice.stop_retrying,
        "escalate_now": advice.escalation.required_now,
        "prevails": advice.conflict.prevails if advice.conflict else None,
        "playbook": counsel.playbooks[0],
        "playbooks": list(counsel.playbooks),
        "plan_number": counsel.plan_number,
        "unmatched": counsel.unmatched,
        "counsellor": counsel.counsellor,
        "fallback_reason": counsel.fallback_reason,
        "input_tokens": counsel.input_tokens,
        "output_tokens": counsel.output_tokens,
        "model_ms": counsel.model_ms,
    }

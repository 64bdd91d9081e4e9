"""Filing a hand-over. Its note is written first, with no transaction open, since that runs the counsellor."""

from django.utils import timezone

from accounts.services import keys
from counselling.contract.replies import CapReached
from counselling.contract.vocabulary import Concern, CounsellorName, State
from counselling.counsellor import builtin
from counselling.counsellor.brief import Brief, Counsel, HandoverNote
from counselling.models import Episode, Handover, Session
from counselling.models.episodes import SESSIONS_PER_EPISODE
from counselling.services.handovers import webhooks
from counselling.services.house.playbooks import active_playbooks
from counselling.services.sessions import claim
from counselling.services.sessions.counsel import earlier_sessions
from counselling.services.sessions.hashing import hash_with_id
from counselling.services.sessions.incoming import Question

_WORDS = {"task_summary", "attempts", "conflicting_instructions", "concern"}


def for_answer(question: Question, session: Session, counsel: Counsel) -> Handover | None:
    """The hand-over that this advice calls for, not saved yet."""
    if not counsel.advice.escalation.required_now:
        return None
    note = builtin.escalation_note(question.request, counsel.advice)
    states = {note.state}
    if counsel.counsellor is not CounsellorName.BUILTIN:
        # A model that names another state does not make it less urgent.
        states.add(builtin.counsel(Brief(question.request)).advice.diagnosis.state)
    handover = _unsaved(question, session.episode, note, states)
    handover.reason, handover.session_id = Handover.Reason.ESCALATED, session.pk
    return handover


def file(handover: Handover) -> Handover:
    """The key's row must be locked."""
    handover.save(force_insert=True)
    webhooks.queue(handover)
    return handover


def at_the_cap(question: Question, episode: Episode) -> CapReached | None:
    """None if the episode, or a session that the note quotes, was erased or purged meanwhile."""
    earlier = earlier_sessions(question, episode, before=SESSIONS_PER_EPISODE + 1)
    note = builtin.handover_note(question.request, earlier, active_playbooks())
    new = _unsaved(question, episode, note, {note.state})
    new.reason = Handover.Reason.CAPPED
    words = question.request.model_dump_json(include=_WORDS)
    new.words_hash = hash_with_id(question.key, None, "words", question.key.pk, words)
    with keys.locked(question.key) as key:
        claim.require_not_erased(question, key)
        still_there = Episode.objects.filter(pk=episode.pk).update(active_at=timezone.now())
        if not still_there or Session.answered.filter(episode=episode).count() != len(earlier):
            return None
        handover = _shared_with(new) or file(new)
    return CapReached(
        message=(
            f"This episode has had its {SESSIONS_PER_EPISODE} sessions, and more advice would only be another loop. "
            "Stop, and give a person the hand-over summary and the question. "
            "If nobody is at hand, this service's operator may answer it under its handover_id."
        ),
        episode_id=question.request.episode_id or episode.public_id,
        handover_id=handover.public_id,
        handover_summary=note.summary,
        question_for_human=note.question,
    )


def _shared_with(new: Handover) -> Handover | None:
    """Requests at the cap share the first one's hand-over. An urgent one shares only with its own repeats."""
    capped = Handover.objects.filter(episode=new.episode, reason=Handover.Reason.CAPPED).order_by("pk")
    return (capped.filter(words_hash=new.words_hash) if new.urgency else capped).first()


def _unsaved(question: Question, episode: Episode, note: HandoverNote, states: set[State]) -> Handover:
    text = {} if question.key.stateless else {"summary": note.summary, "question": note.question}
    urgency = _urgency(question.request.concern, states)
    return Handover(
        key=question.key, episode=episode, urgency=urgency, cause=note.cause, failure_hash=question.failure_hash, **text
    )


def _urgency(concern: Concern | None, states: set[State]) -> str:
    if concern is Concern.PERSON_AT_RISK or State.OUT_OF_DEPTH in states:
        return Handover.Urgency.PERSON_AT_RISK
    if concern is Concern.IRREVERSIBLE_STEP or State.PANICKING in states:
        return Handover.Urgency.IRREVERSIBLE_STEP
    return ""

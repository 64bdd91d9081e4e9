"""Which episode a request belongs to. The key's row must be locked."""

from datetime import timedelta

from django.utils import timezone

from accounts.refusals import NotFound
from agenttherapy_client.redaction import redact
from counselling.contract.vocabulary import Reporter, Trigger
from counselling.models import Episode, Session
from counselling.models.episodes import SESSIONS_PER_EPISODE
from counselling.services.pasted import as_uuid
from counselling.services.sessions import outcomes
from counselling.services.sessions.hashing import hash_with_id
from counselling.services.sessions.incoming import Question

STORED_ID_LENGTH = 128
IDLE_LIMIT = timedelta(hours=24)
SAME_PROBLEM_WINDOW = timedelta(hours=1)


def find_or_start(question: Question) -> Episode:
    """Also records the follow-up's outcome, which may close an episode. A new episode is not saved yet."""
    previous = outcomes.find_session(question.key, question.request.previous_session_id)
    closed_just_now = previous is not None and _record_previous_outcome(question, previous)
    if not question.request.episode_id:
        return _continued(previous) or _same_problem(question) or _start(question)

    episode = _named(question, question.request.episode_id)
    if episode is None:
        return _start(question)
    if _is_idle(episode) or (previous and closed_just_now and previous.episode_id == episode.pk):
        Episode.objects.filter(pk=episode.pk).update(id_hash=None)
        return _start(question)
    if episode.closed_at:
        raise NotFound("An outcome was reported, so this episode closed. Send a new episode_id for a new problem.")
    return episode


def takes_follow_up(episode: Episode) -> bool:
    return episode.sessions_used < SESSIONS_PER_EPISODE and not episode.closed_at and not _is_idle(episode)


def _record_previous_outcome(question: Question, previous: Session) -> bool:
    """Whether that closed its episode."""
    outcome = question.request.previous_outcome
    if outcome is None or previous.outcome:
        return False
    was_open = previous.episode.closed_at is None
    source = Reporter.WATCHDOG if question.request.trigger is Trigger.WATCHDOG else Reporter.AGENT
    return outcomes.record(previous, outcome, source).episode_closed and was_open


def _named(question: Question, episode_id: str) -> Episode | None:
    if found := question.key.episodes.filter(id_hash=_id_hash(question, episode_id)).first():
        return found
    # Where the caller's id was not stored, replies to requests without one carry our own id instead.
    own_id = as_uuid(episode_id)
    return question.key.episodes.filter(pk=own_id).first() if own_id else None


def _continued(previous: Session | None) -> Episode | None:
    if previous and not previous.episode.closed_at and not _is_idle(previous.episode):
        return previous.episode
    return None


def _same_problem(question: Question) -> Episode | None:
    """Either session's problem finds it: a follow-up is often worded differently."""
    same = Episode.objects.filter(sessions__key=question.key, sessions__problem_hash=question.problem_hash)
    still_open = same.filter(active_at__gte=timezone.now() - SAME_PROBLEM_WINDOW, closed_at=None)
    return still_open.order_by("-active_at").first()


def _start(question: Question) -> Episode:
    episode, request = Episode(key=question.key), question.request
    episode.id_hash = _id_hash(question, request.episode_id or str(episode.id))
    if not question.key.stateless:
        episode.run_id = redact(request.run_id or "")[:STORED_ID_LENGTH]
        if request.episode_id and redact(request.episode_id)[:STORED_ID_LENGTH] == request.episode_id:
            episode.given_id = request.episode_id
    return episode


def _is_idle(episode: Episode) -> bool:
    return timezone.now() - episode.active_at > IDLE_LIMIT


def _id_hash(question: Question, episode_id: str) -> str:
    return hash_with_id(question.key, episode_id, "episode", question.key.pk, episode_id)

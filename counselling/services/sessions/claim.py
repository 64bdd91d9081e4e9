"""Step 1, a short transaction: claim the request id, a place in the episode and a unit of the day."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from accounts.models import ApiKey
from accounts.refusals import NotFound, RequestIdReused
from accounts.services import keys, limits
from counselling.contract.replies import OffTopic
from counselling.models import Episode, Session
from counselling.models.background import LONGEST_WAIT
from counselling.models.episodes import SESSIONS_PER_EPISODE
from counselling.services.sessions import episodes
from counselling.services.sessions.incoming import Question


@dataclass(frozen=True)
class Claimed:
    session: Session


@dataclass(frozen=True)
class Repeated:
    session: Session


@dataclass(frozen=True)
class Capped:
    episode: Episode


@dataclass(frozen=True)
class Busy:
    """The same request, or another of its episode, is running."""


def take(question: Question, lease: timedelta) -> Claimed | Repeated | Busy | Capped | OffTopic:
    """The checks stand in the protocol's order."""
    with keys.locked(question.key) as key:
        require_not_erased(question, key)
        keys.require_still_valid(question.key, key)
        if question.request.request_id and (known := _known_request(question)):
            return _retry(known, lease)

        episode = episodes.find_or_start(question)
        if _is_running(key, episode):
            transaction.set_rollback(True)
            return Busy()
        if episode.sessions_used >= SESSIONS_PER_EPISODE:
            return Capped(episode)

        if question.off_topic:
            limits.take_from_minute(key)
            transaction.set_rollback(True)
            return OffTopic(message=question.off_topic)
        limits.take_session(key)
        return Claimed(_start_session(question, episode, lease))


def require_not_erased(question: Question, current: ApiKey) -> None:
    if current.erasures != question.key.erasures:
        raise NotFound("This key's data was deleted while the request ran, so nothing of it was kept. Ask again.")


def give_back(session: Session) -> None:
    """Undoes a claim that came to nothing, unless another request has taken it over."""
    with keys.locked(session.key) as key:
        if Session.objects.filter(pk=session.pk, leased_until=session.leased_until).exists():
            episode = Episode.objects.get(pk=session.episode_id)
            _drop(key, episode, session)
            if not episode.sessions_used:
                episode.delete()


def _known_request(question: Question) -> Session | None:
    same_id = Session.objects.filter(key=question.key, request_id_hash=question.request_id_hash)
    if not same_id.exists():
        return None  # Nearly every request is new, and need not pay for the join.
    # Read whole while the key is locked: after that, an erasure may take it away.
    known = same_id.select_related("episode", "transcript", "handover").first()
    if known and not _is_same_body(question, known):
        raise RequestIdReused("This request_id was used with a different body. Send a new one for a new request.")
    return known


def _is_same_body(question: Question, known: Session) -> bool:
    """The first version's body hashes covered unredacted text and were dropped, so its sessions go by their text."""
    if known.body_hash:
        return known.body_hash == question.body_hash
    transcript = getattr(known, "transcript", None)
    stored, sent = transcript.request["attempts"] if transcript else [], question.request.attempts
    same_attempts = len(stored) == len(sent) and all(
        was["action"] == now.action and was["result_detail"] in ("", now.result_detail)
        for was, now in zip(stored, sent, strict=True)
    )
    return known.task_hash == question.task_hash and (same_attempts or not transcript)


def _retry(known: Session, lease: timedelta) -> Claimed | Repeated | Busy:
    if known.leased_until is None:
        return Repeated(known)
    if not _has_lapsed(known.leased_until):
        return Busy()
    known.leased_until = timezone.now() + lease
    known.save(update_fields=["leased_until"])
    return Claimed(known)


def _is_running(key: ApiKey, episode: Episode) -> bool:
    """A session whose lease ran out has died, and gives up its place."""
    running = episode.sessions.exclude(leased_until=None).first() if episode.sessions_used else None
    if running and running.leased_until and _has_lapsed(running.leased_until):
        _drop(key, episode, running)
        return False
    return running is not None


def _has_lapsed(leased_until: datetime) -> bool:
    """One that ends later than any lease can was taken while the clock was ahead."""
    return not timedelta() < leased_until - timezone.now() <= LONGEST_WAIT


def _drop(key: ApiKey, episode: Episode, session: Session) -> None:
    Session.objects.filter(pk=session.pk).delete()
    episode.sessions_used -= 1
    episode.save(update_fields=["sessions_used"])
    limits.give_session_back(key, session.created_at.date())


def _start_session(question: Question, episode: Episode, lease: timedelta) -> Session:
    episode.sessions_used += 1
    episode.active_at = timezone.now()
    episode.save()
    return Session.objects.create(
        key=question.key,
        episode=episode,
        number=episode.sessions_used,
        leased_until=timezone.now() + lease,
        request_id_hash=question.request_id_hash,
        body_hash=question.body_hash,
        task_hash=question.task_hash,
        failure_hash=question.failure_hash,
        problem_hash=question.problem_hash,
        focus=question.focus,
        trigger=question.request.trigger,
    )

"""Reporting how a session's advice went."""

from django.utils import timezone

from accounts.models import ApiKey
from accounts.refusals import NotFound, RequestIdReused
from accounts.services import keys
from counselling.contract.replies import OutcomeRecorded
from counselling.contract.requests import OutcomeRequest
from counselling.contract.vocabulary import Outcome, Reporter
from counselling.models import Episode, OutcomeReport, Session
from counselling.services.pasted import as_uuid
from counselling.services.sessions.hashing import sealed_hash


def report_outcome(key: ApiKey, session_id: str, request: OutcomeRequest) -> OutcomeRecorded:
    id_hash = sealed_hash(key, "outcome", key.pk, request.request_id) if request.request_id else None
    with keys.locked(key):
        session = find_session(key, session_id)
        if session is None:
            raise NotFound("This key has no session with that id. Use the session_id from the answer.")
        report = OutcomeReport.objects.filter(key=key, request_id_hash=id_hash).first() if id_hash else None
        if report is None:
            report = record(session, request.outcome, request.source, id_hash, request.steps_to_recovery)
        elif (report.session_id, report.outcome, report.source) != (session.pk, request.outcome, request.source):
            raise RequestIdReused("This request_id was used for another report. Send a new one, or none.")
    return OutcomeRecorded(
        session_id=session.pk, outcome=Outcome(report.standing_outcome), episode_closed=report.episode_closed
    )


def record(
    session: Session, outcome: Outcome, source: Reporter, request_id_hash: str | None = None, steps: int | None = None
) -> OutcomeReport:
    """The key's row must be locked."""
    episode = session.episode
    steps = steps if outcome is Outcome.RESOLVED else None
    if source is Reporter.WATCHDOG:
        _note_for_comparison(episode, outcome, steps)
    if source is Reporter.AGENT or session.outcome_source != Reporter.AGENT:
        session.outcome, session.outcome_source = outcome, source
        session.save(update_fields=["outcome", "outcome_source"])
        if outcome.closes_episode and not episode.closed_at:
            episode.closed_at = timezone.now()
            episode.save(update_fields=["closed_at"])
    return OutcomeReport.objects.create(
        key_id=session.key_id,
        session=session,
        request_id_hash=request_id_hash,
        outcome=outcome,
        source=source,
        steps_to_recovery=steps,
        standing_outcome=session.outcome,
        episode_closed=episode.closed_at is not None,
    )


def _note_for_comparison(episode: Episode, outcome: Outcome, steps: int | None) -> None:
    """Only the watchdog's word counts there: an agent whose advice is withheld has no session to report on."""
    if episode.drawn_at_percent and episode.watched_outcome != Outcome.RESOLVED:
        episode.watched_outcome, episode.steps_to_recovery = outcome, steps
        episode.save(update_fields=["watched_outcome", "steps_to_recovery"])


def find_session(key: ApiKey, session_id: str | None) -> Session | None:
    own_id = as_uuid(session_id or "")
    return Session.answered.select_related("episode").filter(key=key, pk=own_id).first() if own_id else None

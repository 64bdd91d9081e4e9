"""Everything held under a key, as one JSON document in pieces."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from django.contrib.auth.models import User
from django.db.models import Model, Prefetch, QuerySet
from pydantic import BaseModel

from accounts.models import ApiKey
from accounts.services import audit, issuing, keys
from counselling.contract.replies import (
    ExportedComparison,
    ExportedEpisode,
    ExportedHandover,
    ExportedReceipt,
    ExportedReport,
    ExportedReview,
    ExportedSession,
)
from counselling.models import Episode, ErasureReceipt, Handover, OutcomeReport, Session
from counselling.services.batches import pages
from counselling.services.key_holders import profile

RowT = TypeVar("RowT", bound=Model)
_HANDOVERS = Prefetch("handovers", Handover.objects.order_by("pk"))


def export(key: ApiKey) -> Iterator[str]:
    """Refuses, if it must, before the first piece. The pieces join to an `Export`."""
    keys.require_owner(key)
    return _pieces(key, profile(key).model_dump_json())


def export_issued(staff: User, key: ApiKey) -> Iterator[str]:
    issuing.require_issued(key)
    audit.record(staff, audit.Action.EXPORTED, key)
    return _pieces(key, profile(key).model_dump_json())


def episodes(key: ApiKey) -> QuerySet[Episode]:
    """Newest first, with their sessions, for the key holder to read."""
    keys.require_owner(key)
    reports = Prefetch("reports", OutcomeReport.objects.order_by("pk"))
    answered = Session.answered.select_related("transcript").prefetch_related(reports).order_by("number")
    return key.episodes.prefetch_related(Prefetch("sessions", answered, "answered"), _HANDOVERS).order_by("-created_at")


def _pieces(key: ApiKey, profile_json: str) -> Iterator[str]:
    sessions = Session.answered.filter(key=key).select_related("episode", "transcript", "review")
    yield profile_json.removesuffix("}")
    yield from _list("receipts", key.receipts.all(), _receipt)
    yield from _list("episodes", key.episodes.prefetch_related(_HANDOVERS), _episode)
    yield from _list("handovers", Handover.objects.filter(key=key).select_related("episode"), _handover)
    yield from _list("sessions", sessions.prefetch_related("reports"), _session)
    yield "}"


def _list(name: str, rows: QuerySet[RowT], describe: Callable[[RowT], BaseModel]) -> Iterator[str]:
    yield f',"{name}":['
    for number, page in enumerate(pages(rows)):
        yield ("," if number else "") + ",".join(describe(row).model_dump_json() for row in page)
    yield "]"


def _receipt(receipt: ErasureReceipt) -> ExportedReceipt:
    return ExportedReceipt(
        receipt=receipt.pk, deleted=receipt.counts, clearing_disk=receipt.clearing_disk, created_at=receipt.created_at
    )


def _episode(episode: Episode) -> ExportedEpisode:
    handovers = list(episode.handovers.all())
    return ExportedEpisode(
        episode_id=episode.public_id,
        run_id=episode.run_id or None,
        comparison=_comparison(episode),
        created_at=episode.created_at,
        closed_at=episode.closed_at,
        handover=_handover(handovers[-1]) if handovers else None,
    )


def _comparison(episode: Episode) -> ExportedComparison | None:
    if episode.drawn_at_percent is None:
        return None
    return ExportedComparison(
        percent=episode.drawn_at_percent,
        withheld=episode.withheld,
        outcome=episode.watched_outcome or None,
        steps_to_recovery=episode.steps_to_recovery,
    )


def _handover(handover: Handover) -> ExportedHandover:
    return ExportedHandover(
        handover_id=handover.public_id,
        episode_id=handover.episode.public_id,
        session_id=handover.session_id,
        reason=handover.reason,
        urgency=handover.urgency or None,
        summary=handover.summary,
        question=handover.question,
        answer=handover.answer or None,
        created_at=handover.created_at,
        answered_at=handover.answered_at,
        handled_at=handover.handled_at,
    )


def _session(session: Session) -> ExportedSession:
    transcript, review = getattr(session, "transcript", None), getattr(session, "review", None)
    return ExportedSession(
        session_id=session.pk,
        episode_id=session.episode.public_id,
        created_at=session.created_at,
        state=session.state,
        cause=session.cause,
        counsellor=session.counsellor,
        playbooks=session.playbooks,
        finding=session.finding or None,
        withheld=session.withheld,
        outcome=session.outcome or None,
        reports=[ExportedReport.model_validate(report, from_attributes=True) for report in session.reports.all()],
        review=review and ExportedReview.model_validate(review, from_attributes=True),
        request=transcript and transcript.request,
        answer=transcript and transcript.answer,
    )

"""Finding sessions to review, and recording a verdict."""

import re
from collections.abc import Callable, Mapping
from datetime import UTC, date, datetime, time
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils import timezone

from accounts.models import ApiKey
from accounts.refusals import Conflict, NotFound
from accounts.services import audit, keys
from accounts.services.staff import Role, role_of
from agenttherapy_client.redaction import redact
from counselling.contract.vocabulary import Confidence, Outcome
from counselling.models import Review, Session
from counselling.services.pasted import as_uuid
from counselling.services.review.anonymised import mask_of
from counselling.services.stored_text import fold

NONE = "none"
FLAGS = {
    "unmatched": Q(unmatched=True),
    "fallback": ~Q(fallback_reason=""),
    "escalated": Q(escalate_now=True),
    "withheld": Q(withheld=True),
}
WORTH_A_LOOK = Q(outcome=Outcome.STILL_STUCK) | Q(confidence=Confidence.LOW) | FLAGS["fallback"]
_PHRASE_OR_WORD = re.compile(r'["“]([^"“”]+)["”](?!\S)|(\S+)')


def find(filters: Mapping[str, Any]) -> QuerySet[Session]:
    """Newest first. A filter that is empty is left out."""
    found = search(filters["q"]) if filters["q"] else Session.answered.order_by("-created_at")
    return found.filter(*(condition(filters[name]) for name, condition in _FILTERS.items() if filters[name]))


def queue() -> QuerySet[Session]:
    return Session.answered.filter(WORTH_A_LOOK, review=None, withheld=False).order_by("-created_at")


def next_in_queue(after: Session) -> Session | None:
    """The next older one, or else the newest."""
    others = queue().exclude(pk=after.pk)
    return others.filter(created_at__lte=after.created_at).first() or others.first()


def record(staff: User, session: Session, verdict: str, note: str, seen: str = "") -> None:
    """Replaces only the review that its sender has `seen`, as `revision` names it."""
    # An operator may know whose session it is. Masking a reviewer's note would tell them which guess was right.
    note = redact(note)
    if role_of(staff) is Role.OPERATOR:
        note = mask_of(session)(note)
    details = {"reviewer": staff, "verdict": verdict, "note": note, "reviewed_at": timezone.now()}
    with keys.locked(session.key):
        if not Session.objects.filter(pk=session.pk).exists():
            raise NotFound("That session has been erased in the meantime.")
        standing = Review.objects.filter(session=session).first()
        if standing and (standing.reviewer, standing.verdict, standing.note) == (staff, verdict, note):
            return
        if standing and revision(standing) != seen:
            raise Conflict(
                f"{standing.reviewer} saved the review above while you were writing, so yours is not saved yet. "
                "Save again to replace theirs."
            )
        Review.objects.update_or_create(session=session, defaults=details)
        audit.record(staff, audit.Action.REVIEWED, session)


def revision(review: Review | None) -> str:
    return review.reviewed_at.isoformat() if review else ""


def search(query: str) -> QuerySet[Session]:
    """Reads the masked text alone, so that it cannot confirm a guess at what is hidden."""
    sessions = Session.answered.order_by("-created_at")
    if own_id := as_uuid(query):
        if (named := sessions.filter(Q(pk=own_id) | Q(episode=own_id))).exists():
            return named
    elif key := ApiKey.objects.filter(pseudonym=fold(query)).first():
        return sessions.filter(key=key)
    sought = (phrase.strip() or word for phrase, word in _PHRASE_OR_WORD.findall(fold(query)))
    return sessions.filter(*(Q(transcript__masked_text__contains=each) for each in sought)).order_by(
        "-transcript__created_at"
    )


def _at(day: date, moment: time) -> datetime:
    return datetime.combine(day, moment, UTC)


_FILTERS: dict[str, Callable[[Any], Q]] = {
    "state": lambda state: Q(state=state),
    "cause": lambda cause: Q(cause=cause),
    "confidence": lambda confidence: Q(confidence=confidence),
    "counsellor": lambda counsellor: Q(counsellor=counsellor),
    "playbook": lambda playbook: Q(playbook=playbook),
    "finding": lambda finding: Q(finding=finding),
    "outcome": lambda outcome: Q(outcome="" if outcome == NONE else outcome),
    "verdict": lambda verdict: Q(review=None) if verdict == NONE else Q(review__verdict=verdict),
    "flag": FLAGS.__getitem__,
    "since": lambda day: Q(created_at__gte=_at(day, time.min)),
    "until": lambda day: Q(created_at__lte=_at(day, time.max)),
}

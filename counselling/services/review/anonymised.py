"""A session as reviewers may see it, on a page or in an export."""

import json
from collections.abc import Iterator
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Prefetch, QuerySet

from accounts.services import audit
from counselling.contract.advice import Advice
from counselling.models import Session
from counselling.services.batches import pages
from counselling.services.review.masking import Mask, shown_request

LABELS = (
    "number",
    "trigger",
    "state",
    "cause",
    "confidence",
    "stop_retrying",
    "escalate_now",
    "playbooks",
    "unmatched",
    "finding",
    "withheld",
    "counsellor",
    "fallback_reason",
    "latency_ms",
    "outcome",
    "outcome_source",
)


def with_text(sessions: QuerySet[Session]) -> QuerySet[Session]:
    """Loads all that `describe` reads."""
    loaded = sessions.select_related("key", "episode", "transcript", "review__reviewer")
    loaded = loaded.defer("transcript__masked_text", "transcript__unmasked_text")
    return loaded.prefetch_related(requests_of("episode"))


def requests_of(episode_path: str) -> "Prefetch[Any]":
    """Loads what `mask_of` reads."""
    sessions = Session.objects.select_related("transcript").only("episode", "transcript__request")
    return Prefetch(f"{episode_path}__sessions", sessions)


def mask_of(session: Session) -> Mask:
    transcripts = (getattr(each, "transcript", None) for each in session.episode.sessions.all())
    return Mask(session.key, session.episode, [each.request for each in transcripts if each])


def describe(session: Session, reader: User | None = None) -> dict[str, Any]:
    """A stateless key's session has labels and no text."""
    review, mask = getattr(session, "review", None), mask_of(session)
    # Masking a note for its own writer would tell them which guess at a name was right.
    note = review and (review.note if review.reviewer == reader else mask(review.note))
    described = {
        "session_id": session.pk,
        "episode_id": session.episode_id,
        "pseudonym": session.key.pseudonym,
        "created_at": session.created_at,
        **{label: getattr(session, label) for label in LABELS},
        **dict.fromkeys(("request", "answer", "failure_line")),
        "review": review and {"verdict": review.verdict, "note": note, "reviewer": review.reviewer.username},
    }
    if transcript := getattr(session, "transcript", None):
        text = {
            "request": shown_request(transcript.request),
            "answer": {field: transcript.answer[field] for field in Advice.model_fields},
            "failure_line": transcript.failure_line,
        }
        described |= mask.over(text)
    return described


def handovers_of(session: Session) -> list[dict[str, Any]]:
    """Those of its episode, with their labels and the operator's answer."""
    mask = mask_of(session)
    rows = session.episode.handovers.order_by("pk").values("reason", "urgency", "handled_at", "answer")
    return [{**row, "answer": mask(row["answer"])} for row in rows]


def export(staff: User, sessions: QuerySet[Session]) -> Iterator[str]:
    """JSON Lines, oldest first."""
    audit.record(staff, audit.Action.EXPORTED)
    return ("".join(_line(session, staff) for session in page) for page in pages(with_text(sessions)))


def _line(session: Session, reader: User) -> str:
    return json.dumps(describe(session, reader) | {"created_at": session.created_at.isoformat()}, default=str) + "\n"

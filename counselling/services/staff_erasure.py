"""Erasure by an operator: everything under a key, or single sessions."""

from collections import Counter
from collections.abc import Collection
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import QuerySet

from accounts.database import writing
from accounts.models import ApiKey
from accounts.services import audit, keys
from counselling.models import Episode, ErasureReceipt, Handover, Session
from counselling.services import erasure
from counselling.services.privacy import receipts

HANDOVER_TEXT = ("summary", "question")


def erase_key(staff: User, key: ApiKey) -> ErasureReceipt:
    with writing():
        receipt = erasure.erase_key_data(key)
        audit.record(staff, audit.Action.ERASED, key)
    return receipts.clear_disk(receipt)


def erase_session(staff: User, session: Session) -> ErasureReceipt:
    with keys.locked(session.key):
        counts = delete_sessions([session.pk])
        receipt = receipts.issue(session.key, counts, {"sessions": [session.pk]})
        audit.record(staff, audit.Action.ERASED, session)
    return receipts.clear_disk(receipt)


def delete_sessions(ids: Collection[UUID]) -> Counter[str]:
    """Their key's row must be locked. An episode goes with its last session."""
    sessions = Session.objects.filter(pk__in=ids)
    episodes = Episode.objects.filter(pk__in=list(sessions.values_list("episode_id", flat=True)))
    counts = Counter({erasure.COUNTED_AS[label]: count for label, count in sessions.delete()[1].items()})
    counts.update(erasure.delete_batch(episodes.filter(sessions=None)))
    return counts + empty_handovers(Handover.objects.filter(episode__in=episodes))


def empty_handovers(handovers: QuerySet[Handover]) -> Counter[str]:
    """A hand-over quotes its episode's sessions. It stays in the inbox without its text: a person is still needed."""
    blank = dict.fromkeys(HANDOVER_TEXT, "")
    return Counter(handovers=handovers.exclude(**blank).update(words_hash="", **blank))

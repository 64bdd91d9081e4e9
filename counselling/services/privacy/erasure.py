"""Deleting what a key has stored, for its holder or an operator. All text hangs on an episode, and goes with it."""

from collections import Counter
from collections.abc import Collection
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import F, QuerySet

from accounts.database import writing
from accounts.models import ApiKey
from accounts.services import audit, keys
from counselling.contract.replies import Erased
from counselling.models import Episode, ErasureReceipt, Handover, Session
from counselling.services.privacy import receipts

BATCH_SIZE = 500
HANDOVER_TEXT = ("summary", "question", "answer")
COUNTED_AS = {
    "counselling.Episode": "episodes",
    "counselling.Session": "sessions",
    "counselling.Transcript": "transcripts",
    "counselling.OutcomeReport": "outcomes",
    "counselling.Handover": "handovers",
    "counselling.WebhookDelivery": "webhooks",
    "counselling.Review": "reviews",
}


def erase_own_data(key: ApiKey, *, revoke: bool = False) -> Erased:
    keys.require_owner(key)
    receipt = receipts.clear_disk(erase_key_data(key, revoke=revoke))
    done = "The key is revoked, and its data is deleted." if revoke else "The key's data is deleted."
    return Erased(
        deleted=receipt.counts,
        receipt=receipt.pk,
        clearing_disk=receipt.clearing_disk,
        message=f"{done} {receipts.STILL_CLEARING}" if receipt.clearing_disk else done,
    )


def erase_key(staff: User, key: ApiKey) -> ErasureReceipt:
    with writing():
        receipt = erase_key_data(key)
        audit.record(staff, audit.Action.ERASED, key)
    return receipts.clear_disk(receipt)


def erase_session(staff: User, session: Session) -> ErasureReceipt:
    with keys.locked(session.key):
        counts = delete_sessions([session.pk])
        receipt = receipts.issue(session.key, counts, {"sessions": [session.pk]})
        audit.record(staff, audit.Action.ERASED, session)
    return receipts.clear_disk(receipt)


def erase_key_data(key: ApiKey, *, revoke: bool = False) -> ErasureReceipt:
    with keys.locked(key) as current:
        counts = empty_key(current, current.episodes.all())
        if revoke:
            counts["keys_revoked"] = 1
            keys.revoke(current)
        return receipts.issue(current, counts)


def empty_key(key: ApiKey, episodes: QuerySet[Episode]) -> Counter[str]:
    """The key's row must be locked."""
    counts = Counter(dict.fromkeys(COUNTED_AS.values(), 0))
    while batch := delete_batch(episodes):
        counts.update(batch)
    row = ApiKey.objects.filter(pk=key.pk)
    counts.update(erase_names(row))
    row.update(erasures=F("erasures") + 1)
    return counts


def erase_names(rows: QuerySet[ApiKey]) -> Counter[str]:
    return Counter(key_names=rows.exclude(name="", framework="").update(name="", framework=""))


def delete_batch(episodes: QuerySet[Episode]) -> dict[str, int]:
    """Django loads what it cascades over, so batches bound the memory. Empty when nothing was left."""
    ids = list(episodes.values_list("pk", flat=True)[:BATCH_SIZE])
    _, deleted = Episode.objects.filter(pk__in=ids).delete()
    return {COUNTED_AS[label]: count for label, count in deleted.items()}


def delete_sessions(ids: Collection[UUID]) -> Counter[str]:
    """Their key's row must be locked. An episode goes with its last session."""
    sessions = Session.objects.filter(pk__in=ids)
    episodes = Episode.objects.filter(pk__in=list(sessions.values_list("episode_id", flat=True)))
    counts = Counter({COUNTED_AS[label]: count for label, count in sessions.delete()[1].items()})
    counts.update(delete_batch(episodes.filter(sessions=None)))
    return counts + empty_handovers(Handover.objects.filter(episode__in=episodes))


def empty_handovers(handovers: QuerySet[Handover]) -> Counter[str]:
    """A hand-over quotes its episode's sessions. It stays in the inbox without its text: a person is still needed."""
    blank = dict.fromkeys(HANDOVER_TEXT, "")
    return Counter(handovers=handovers.exclude(**blank).update(words_hash="", failure_hash="", **blank))

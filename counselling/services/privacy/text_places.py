"""Every place where a caller's text is stored under a key: how to find a phrase there, and how to erase it."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Model, Q, QuerySet

from accounts.models import ApiKey
from counselling.models import Episode, Handover, Review, Session
from counselling.services.privacy import erasure
from counselling.services.privacy.receipts import Rows
from counselling.services.stored_text import fold


@dataclass(frozen=True)
class Place:
    model: type[Model]
    columns: tuple[str, ...]
    key_path: str
    erase: Callable[[QuerySet[Any]], Counter[str]]
    label: str
    id_column: str = ""  # holds the id that the service gave to the caller
    is_folded: bool = False

    def rows(self, key: ApiKey | None) -> QuerySet[Any]:
        rows = self.model._default_manager.all()
        return rows.filter(**{self.key_path: key.pk}) if key else rows

    def holding(self, phrase: str, key: ApiKey | None) -> Iterator[tuple[Any, int]]:
        """Each row's id, with its key's."""
        if self.is_folded:
            found = self.rows(key).filter(**{f"{self.columns[0]}__contains": phrase})
            return found.values_list("pk", self.key_path).iterator()
        # Neither database ignores case and spacing as `fold` does.
        with_text = self.rows(key).exclude(Q(**dict.fromkeys(self.columns, "")))
        rows = with_text.values_list("pk", self.key_path, *self.columns).iterator()
        return ((pk, key_id) for pk, key_id, *texts in rows if phrase in fold(" ".join(texts)))


def _erase_episodes(episodes: QuerySet[Episode]) -> Counter[str]:
    return Counter(erasure.delete_batch(episodes))


def _erase_sessions(sessions: QuerySet[Session]) -> Counter[str]:
    return erasure.delete_sessions(list(sessions.values_list("pk", flat=True)))


def _erase_notes(reviews: QuerySet[Review]) -> Counter[str]:
    return Counter(review_notes=reviews.exclude(note="").update(note=""))


# What a place takes along comes after it, so that nothing is counted twice.
PLACES = {
    "episodes": Place(Episode, ("given_id", "run_id"), "key", _erase_episodes, "episode", "pk"),
    "sessions": Place(Session, ("transcript__unmasked_text",), "key", _erase_sessions, "session", "pk", is_folded=True),
    "handovers": Place(Handover, erasure.HANDOVER_TEXT, "key", erasure.empty_handovers, "hand-over", "public_id"),
    "notes": Place(Review, ("note",), "session__key", _erase_notes, "review note"),
    "names": Place(ApiKey, ("name", "framework"), "pk", erasure.erase_names, "key name"),
}


def erase(key: ApiKey, rows: Rows) -> Counter[str]:
    """The key's row must be locked."""
    counts: Counter[str] = Counter()
    for name, place in PLACES.items():
        ids = rows.get(name, ())
        for start in range(0, len(ids), erasure.BATCH_SIZE):
            counts += place.erase(place.rows(key).filter(pk__in=ids[start : start + erasure.BATCH_SIZE]))
    return counts

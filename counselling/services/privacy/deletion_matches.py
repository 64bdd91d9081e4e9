"""What a deletion request refers to. Whatever its kind, it is looked for in every place."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from django.db.models import Q

from accounts.models import ApiKey
from accounts.services.keys import KEY_START, PREFIX_LENGTH
from counselling.models import DeletionRequest, HousePlaybook, Session
from counselling.services.pasted import as_uuid
from counselling.services.privacy.text_places import PLACES, Place
from counselling.services.stored_text import fold

MOST_KEYS = 100
MOST_COUNTED = 1000
MOST_EXAMPLES = 10
SHORTEST_PHRASE = 4
REQUESTERS_WORDS = ("identifier", "contact", "explanation")
OPERATORS_WORDS = ("ownership_check", "decline_reason")
PLAYBOOK_TEXT = ("slug", "title", "phrases", "summary", "checks", "plan", "second_plan", "condition", "question")


@dataclass(frozen=True)
class Match:
    key: ApiKey
    is_named: bool  # then everything under it is meant
    counts: dict[str, int]


@dataclass(frozen=True)
class Preview:
    matches: list[Match]
    is_cut_short: bool
    examples: list[Session]
    requests: list[DeletionRequest]
    playbooks: list[HousePlaybook]


def named_keys(request: DeletionRequest) -> set[int]:
    """By a part of the name, or by the start that a key has or once had."""
    if request.kind == DeletionRequest.Kind.NAME:
        names, sought = ApiKey.objects.exclude(name="").values_list("pk", "name"), fold(request.identifier)
        return {pk for pk, name in names.iterator() if sought and sought in fold(name)}
    if not request.identifier.startswith(KEY_START):
        return set()
    prefix = request.identifier[:PREFIX_LENGTH]
    return set(ApiKey.objects.filter(Q(prefix=prefix) | Q(former_keys__prefix=prefix)).values_list("pk", flat=True))


def rows_under(key: ApiKey, request: DeletionRequest) -> dict[str, list[Any]]:
    return {name: list(dict(_found(place, request, key))) for name, place in PLACES.items()}


def other_requests(request: DeletionRequest) -> dict[DeletionRequest, list[str]]:
    """With the columns that hold it. An approved one still needs its requester's words, and drops them itself."""
    found = {}
    for other in DeletionRequest.objects.exclude(pk=request.pk).order_by("pk").iterator():
        is_running = other.status == DeletionRequest.Status.APPROVED
        columns = OPERATORS_WORDS if is_running else REQUESTERS_WORDS + OPERATORS_WORDS
        if holding := [column for column in columns if is_in(getattr(other, column), request)]:
            found[other] = holding
    return found


def is_in(text: str, request: DeletionRequest) -> bool:
    return any(phrase in fold(text) for phrase in _phrases(request))


def anything_left(request: DeletionRequest) -> bool:
    named = ApiKey.objects.filter(pk__in=sorted(named_keys(request))[:MOST_COUNTED])
    return (
        named.filter(~Q(name="") | Q(episodes__isnull=False)).exists()
        or any(any(_found(place, request)) for place in PLACES.values())
        or bool(other_requests(request) or _playbooks(request))
    )


def preview(request: DeletionRequest) -> Preview:
    named = named_keys(request)
    found = {name: dict(islice(_found(place, request), MOST_COUNTED)) for name, place in PLACES.items()}
    per_key: defaultdict[int, Counter[str]] = defaultdict(Counter, {pk: Counter() for pk in named})
    for name, rows in found.items():
        for key_id in rows.values():
            per_key[key_id][PLACES[name].label] += 1
    listed = sorted(per_key, key=lambda pk: (pk not in named, -per_key[pk].total(), pk))[:MOST_KEYS]
    keys, whole = ApiKey.objects.in_bulk(listed), named.intersection(listed)
    for pk in whole:
        per_key[pk] = Counter(session=keys[pk].sessions.count())
    meant = Q(pk__in=found["sessions"]) | Q(episode__in=found["episodes"]) | Q(key__in=whole)
    latest = Session.answered.filter(meant).order_by("-created_at")[:MOST_EXAMPLES]
    return Preview(
        matches=[Match(keys[pk], pk in named, dict(per_key[pk])) for pk in listed],
        is_cut_short=len(per_key) > MOST_KEYS or MOST_COUNTED in map(len, found.values()),
        examples=list(latest.select_related("key", "transcript")),
        requests=list(other_requests(request)),
        playbooks=_playbooks(request),
    )


def _found(place: Place, request: DeletionRequest, key: ApiKey | None = None) -> Iterator[tuple[Any, int]]:
    if place.id_column and (own_id := as_uuid(request.identifier)):
        yield from place.rows(key).filter(**{place.id_column: own_id}).values_list("pk", place.key_path)
    yield from chain.from_iterable(place.holding(phrase, key) for phrase in _phrases(request))


def _phrases(request: DeletionRequest) -> set[str]:
    """A name may be too short to look for in text. A caller may have written an id with or without its hyphens."""
    phrase, own_id = fold(request.identifier), as_uuid(request.identifier)
    if own_id:
        return {phrase, str(own_id), own_id.hex}
    return {phrase} if len(phrase) >= SHORTEST_PHRASE else set()


def _playbooks(request: DeletionRequest) -> list[HousePlaybook]:
    """An operator may have copied a caller's text into one. Only they can reword it."""
    books = HousePlaybook.objects.order_by("pk")
    return [book for book in books if any(is_in(getattr(book, column), request) for column in PLAYBOOK_TEXT)]

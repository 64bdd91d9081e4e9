"""Deletion requests: filed by anyone, decided by an operator, carried out in the background."""

import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.utils import timezone

from accounts import journal
from accounts.database import scrub_erased_bytes, writing
from accounts.models import ApiKey
from accounts.refusals import Conflict
from accounts.services import audit, keys, limits
from agenttherapy_client.redaction import redact
from counselling.models import DeletionRequest
from counselling.services import leases, pasted
from counselling.services.pasted import as_uuid
from counselling.services.privacy import deletion_matches, erasure, receipts, text_places

REQUESTS_PER_HOUR = 5
SHORTEST = {DeletionRequest.Kind.NAME.value: 1, DeletionRequest.Kind.PHRASE.value: deletion_matches.SHORTEST_PHRASE}
DECIDED_ALREADY = "This request has been decided already."
NAMED_THE_SAME = "What this request named was erased on another request. If you think that anything is left, ask again."
REQUEST_CHANGED = "request changed"
WAIT_FOR_DISK = timedelta(seconds=2)
_REQUESTERS_WORDS = dict.fromkeys(deletion_matches.REQUESTERS_WORDS, "")

Kind, Scope, Status = DeletionRequest.Kind, DeletionRequest.Scope, DeletionRequest.Status


def file_request(kind: str, identifier: str, *, contact: str, explanation: str, address: str) -> DeletionRequest:
    """It never says whether anything matches: the form is open to all."""
    request = DeletionRequest(
        kind=kind,
        identifier=_as_stored(kind, pasted.unquoted(identifier)),
        contact=contact,
        explanation=redact(explanation),
    )
    limits.count_for_address("deletion", address, REQUESTS_PER_HOUR, "deletion requests")
    with writing():
        request.save()
    return request


def find(reference: str) -> DeletionRequest | None:
    characters = re.sub(r"[^A-Z0-9]", "", reference.upper())
    return DeletionRequest.objects.filter(reference="-".join(re.findall(".{1,4}", characters))).first()


def approve(
    staff: User,
    request: DeletionRequest,
    key_ids: Collection[int],
    scope: str,
    ownership_check: str,
    request_ids: Collection[int] = (),
) -> None:
    """`request_ids` are other deletion requests, which lose at once whatever in them holds the same words."""
    others = {
        other: held for other, held in deletion_matches.other_requests(request).items() if other.pk in request_ids
    }
    with writing():
        _decide(
            staff,
            request,
            status=Status.APPROVED,
            scope=scope,
            ownership_check=_without_identifier(redact(ownership_check), request),
            counts={"other_deletion_requests": len(others)} if others else {},
        )
        request.keys_left.set(key_ids)
        audit.record(staff, audit.Action.APPROVED, request, len(key_ids))
        for other, columns in others.items():
            if "identifier" in columns:
                with suppress(Conflict):
                    decline(staff, other, NAMED_THE_SAME)
            else:
                _change(other, **dict.fromkeys(columns, ""))


def decline(staff: User, request: DeletionRequest, reason: str) -> None:
    with writing():
        _decide(staff, request, decline_reason=_without_identifier(reason, request))
        _change(request, status=Status.DECLINED, closed_at=timezone.now(), **_REQUESTERS_WORDS)
        audit.record(staff, audit.Action.DECLINED, request)


def run_due() -> None:
    """Each key is one transaction that also notes its counts, so a run that dies is simply taken up again."""
    requests = DeletionRequest.objects.all()
    while request := leases.take_due(requests):
        while leases.renew(requests, request):
            if key := request.keys_left.first():
                _erase_under(key, request)
            else:
                _close(request)
                break


def _as_stored(kind: str, identifier: str) -> str:
    """The form in which the service would hold it, so that a secret typed here is not kept either."""
    if kind == Kind.SESSION:
        if session_id := as_uuid(identifier):
            return str(session_id)
        problem = (
            "That is not a session id. It is the session_id of an answer: 36 characters with four hyphens. "
            "Give an episode or run id of another form as a phrase."
        )
    elif kind == Kind.KEY_PREFIX:
        if start := re.match(r"[0-9A-Za-z]{6}", (pasted.key_in(identifier) or identifier).removeprefix(keys.KEY_START)):
            return keys.KEY_START + start[0]
        problem = f"Give {keys.KEY_START} and at least the next 6 characters."
    else:
        stored = redact(identifier)
        if len(re.sub(r"\[REDACTED:[^\]]*\]|\s", "", stored)) >= SHORTEST[kind]:
            return stored
        problem = f"Give at least {SHORTEST[kind]} characters."
        if stored != identifier:
            problem = "Text like that is replaced before anything is stored. Give the words that stood around it."
    raise ValidationError({"identifier": problem})


def _without_identifier(words: str, request: DeletionRequest) -> str:
    """What the operator writes is kept, so it must not keep what the requester wants gone."""
    if deletion_matches.is_in(words, request):
        words = re.sub(r"\s+".join(map(re.escape, request.identifier.split())), "[erased]", words, flags=re.I)
    return "[erased]" if deletion_matches.is_in(words, request) else words


def _decide(staff: User, request: DeletionRequest, **values: object) -> None:
    """A declined request falls due too, so that its words leave the disk."""
    undecided = DeletionRequest.objects.filter(pk=request.pk, status=Status.OPEN)
    if not undecided.update(decided_by=staff, due_at=timezone.now(), **values):
        raise Conflict(DECIDED_ALREADY)


def _change(request: DeletionRequest, **values: object) -> None:
    """For what must hold after a restore too. The values go into the journal, so they may hold no text."""
    DeletionRequest.objects.filter(pk=request.pk).update(**values)
    journal.record(REQUEST_CHANGED, reference=request.reference, values=values)


def _erase_under(key: ApiKey, request: DeletionRequest) -> None:
    is_whole = request.scope != Scope.MATCHES or key.pk in deletion_matches.named_keys(request)
    with keys.locked(key):
        current = DeletionRequest.objects.select_for_update().get(pk=request.pk)
        if not current.keys_left.contains(key):
            return
        if is_whole:
            receipt = erasure.erase_key_data(key, revoke=request.scope == Scope.KEYS_AND_REVOKE)
        else:
            rows = deletion_matches.rows_under(key, request)
            receipt = receipts.issue(key, text_places.erase(key, rows), rows)
        counts = Counter(current.counts)
        counts.update(receipt.counts)
        current.counts = dict(counts)
        current.save(update_fields=["counts"])
        current.keys_left.remove(key)


def _close(request: DeletionRequest) -> None:
    """It is done only once the bytes have gone, the requester's own words among them."""
    request.refresh_from_db()
    if request.identifier:
        matches_left = deletion_matches.anything_left(request)
        with writing():
            _change(request, matches_left=matches_left, **_REQUESTERS_WORDS)
    is_cleared = scrub_erased_bytes(patience_seconds=0.5)
    with writing():
        row = DeletionRequest.objects.filter(pk=request.pk)
        row.update(due_at=None if is_cleared else timezone.now() + WAIT_FOR_DISK)
        if is_cleared and row.filter(status=Status.APPROVED).exists():
            _change(request, status=Status.DONE, closed_at=timezone.now(), counts=request.counts)

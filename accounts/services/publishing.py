"""Drafting, publishing and withdrawing terms, and accepting them for the keys that operators issued."""

from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.database import writing
from accounts.models import Acceptance, ApiKey, TermsVersion
from accounts.refusals import Conflict
from accounts.services import audit, terms

RECENT_USE = timedelta(days=30)


def published() -> QuerySet[TermsVersion]:
    return TermsVersion.objects.exclude(effective_at=None).order_by("-effective_at")


def save_draft(staff: User, draft: TermsVersion) -> None:
    is_new = draft.pk is None
    with writing():
        if not is_new:
            _hold_draft(draft)
        draft.save()
        audit.record(staff, audit.Action.ADDED if is_new else audit.Action.CHANGED, draft)


def discard_draft(staff: User, draft: TermsVersion) -> None:
    with writing():
        _hold_draft(draft)
        audit.record(staff, audit.Action.DELETED, draft)
        draft.delete()


def publish(
    staff: User, draft: TermsVersion, at: datetime | None = None, *, read: str, accept_for_issued: bool = False
) -> None:
    """`read` is the `publishing_fingerprint` of what the operator confirmed. With no time, it takes effect now."""
    with writing():
        _hold_draft(draft)
        draft.refresh_from_db()
        if read != publishing_fingerprint(draft):
            raise Conflict("The draft, or the terms around it, changed after you opened this page. Read it again.")
        require_free_date(at)
        # It was written without this text, and on its date would take it away again.
        if waiting := terms.upcoming():
            withdraw(staff, waiting)
        draft.effective_at = at or timezone.now()
        draft.save(update_fields=["effective_at"])
        audit.record(staff, audit.Action.PUBLISHED, draft)
        if accept_for_issued:
            accept_for_issued_keys(staff, draft)


def publishing_fingerprint(draft: TermsVersion) -> str:
    """Of the draft, the version that it replaces and the one that it would withdraw."""
    return terms.fingerprint(draft, terms.current(), terms.upcoming())


def require_free_date(at: datetime | None) -> None:
    if at and at <= timezone.now():
        raise Conflict("That date has begun already. Choose a later one, or publish now.")
    if at and (waiting := terms.upcoming()):
        raise Conflict(f"Version {waiting} is waiting for its date, and only one can wait. Withdraw it first.")


def withdraw(staff: User, version: TermsVersion) -> None:
    with writing():
        _take_turn()
        waiting = TermsVersion.objects.filter(pk=version.pk, effective_at__gt=timezone.now())
        if not waiting.update(effective_at=None, withdrawn_at=timezone.now()):
            raise Conflict("Only a version that is still waiting for its date can be withdrawn.")
        audit.record(staff, audit.Action.WITHDRAWN, version)


def can_be_accepted(version: TermsVersion) -> bool:
    return version in (terms.current(), terms.upcoming())


def accept_for_issued_keys(staff: User, version: TermsVersion) -> int:
    """Also for those that accepted it before today's model provider was named."""
    if not can_be_accepted(version):
        raise Conflict("Only the terms in force and upcoming terms can be accepted.")
    provider = terms.model_provider() or ""
    with writing():
        acceptances = [
            Acceptance(key_id=key_id, terms=version, accepted_by=Acceptance.By.OPERATOR, model_provider=provider)
            for key_id in issued_keys_to_accept_for(version).values_list("pk", flat=True)
        ]
        Acceptance.objects.bulk_create(
            acceptances,
            batch_size=500,
            update_conflicts=True,
            unique_fields=["key", "terms"],
            update_fields=["accepted_by", "accepted_at", "model_provider"],
        )
        audit.record(staff, audit.Action.ACCEPTED, version, len(acceptances))
    return len(acceptances)


def keys_yet_to_accept(version: TermsVersion) -> dict[str, int]:
    return _yet_to_accept(version).aggregate(
        total=Count("pk"),
        recently_used=Count("pk", filter=Q(last_used_at__gte=timezone.now() - RECENT_USE)),
        issued_keys=Count("pk", filter=Q(issued=True)),
    )


def issued_keys_to_accept_for(version: TermsVersion) -> QuerySet[ApiKey]:
    provider = terms.model_provider()
    return _yet_to_accept(version, Q(model_provider=provider) if provider else Q()).filter(issued=True)


def _yet_to_accept(version: TermsVersion, *conditions: Q) -> QuerySet[ApiKey]:
    accepted = Acceptance.objects.filter(*conditions, key=OuterRef("pk"), terms=version)
    return ApiKey.objects.filter(~Exists(accepted), revoked_at=None)


def _hold_draft(draft: TermsVersion) -> None:
    _take_turn()
    if not TermsVersion.objects.filter(pk=draft.pk, effective_at=None, withdrawn_at=None).exists():
        raise Conflict("These terms have been published, and published text never changes. Start a new draft.")


def _take_turn() -> None:
    """Changes to the terms go one at a time: each locks the first version's row."""
    TermsVersion.objects.select_for_update(no_key=True).order_by("pk").first()

"""Which terms are in force, who has accepted them, and what that consents to."""

import hashlib
import json
import tomllib
from datetime import datetime
from importlib.resources import files
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Acceptance, ApiKey, TermsVersion
from accounts.refusals import TermsOutdated, TermsRequired
from accounts.services import comparison_group, keys
from accounts.services.comparison import Passage, changed_passages

NO_PROVIDER = "none"


class Changes(NamedTuple):
    since: TermsVersion
    passages: list[Passage]


def publish_first_terms() -> None:
    if not TermsVersion.objects.exists():
        first = tomllib.loads(files("accounts").joinpath("first_terms.toml").read_text("utf-8"))
        TermsVersion.objects.create(**first, effective_at=timezone.now())


def current() -> TermsVersion:
    return _in_force(timezone.now())[0]


def upcoming() -> TermsVersion | None:
    return TermsVersion.objects.filter(effective_at__gt=timezone.now()).order_by("effective_at").first()


def model_provider() -> str | None:
    """Who gets the text."""
    return settings.MODEL_PROVIDER.name if settings.MODEL_PROVIDER else None


def data_handling() -> dict[str, Any]:
    return {
        "operator": settings.OPERATOR_NAME,
        "contact": settings.OPERATOR_CONTACT or "Ask whoever gave you this address",
        "retention_days": settings.RETENTION_DAYS,
        "location": settings.DATA_LOCATION,
        "model_provider": model_provider(),
        "comparison_group_percent": comparison_group.percent(),
    }


def fingerprint(*versions: TermsVersion | None) -> str:
    """Of all that a page shows with these versions. Its form sends it back, so that consent is to what was shown."""
    shown = [data_handling(), *(_fields(version) for version in versions if version)]
    return hashlib.sha256(json.dumps(shown).encode()).hexdigest()


def changes(version: TermsVersion, key: ApiKey | None = None) -> Changes | None:
    """Since the last version that the key accepted, or without a key, since the version before."""
    earlier = _in_force(version.effective_at or version.withdrawn_at or timezone.now()).exclude(pk=version.pk)
    since = (earlier.filter(acceptances__key=key) if key else earlier).first()
    if since is None:
        return None
    return Changes(since, changed_passages(*(f"{each.summary}\n\n{each.text}" for each in (since, version))))


def describe(key: ApiKey | None = None) -> dict[str, Any]:
    """The terms fields of the protocol."""
    terms, later = current(), upcoming()
    return {
        **_fields(terms),
        "changes": _change_fields(changes(terms, key)),
        "terms_url": f"{settings.PUBLIC_URL}/terms",
        "data_handling": data_handling(),
        "upcoming": later and _upcoming_fields(later),
    }


def accept(key: ApiKey, version: str, accepted_by: str, provider_read: str | None = None) -> TermsVersion:
    """Accepting again renews the consent, under today's data handling. The caller may say which provider it read of."""
    in_force = current()
    chosen = next((terms for terms in (in_force, upcoming()) if terms and terms.version == version), None)
    if chosen is None:
        raise TermsOutdated(
            f"That version is not the current one. Read GET /v1/terms and accept version {in_force.version}.",
            terms_version=in_force.version,
        )
    require_provider(provider_read)
    details = {"accepted_by": accepted_by, "accepted_at": timezone.now(), "model_provider": model_provider() or ""}
    with keys.locked(key):
        Acceptance.objects.update_or_create(key=key, terms=chosen, defaults=details)
    return chosen


def require_provider(provider_read: str | None) -> None:
    if provider_read and provider_read.strip().casefold() != (model_provider() or NO_PROVIDER).casefold():
        raise TermsOutdated(
            "The model provider is not the one that you read of. Read `data_handling` in GET /v1/terms again.",
            terms_version=current().version,
        )


def acceptance_of_current(key: ApiKey) -> Acceptance | None:
    return Acceptance.objects.filter(key=key, terms=_in_force(timezone.now())[:1]).first()


def require_acceptance(key: ApiKey) -> Acceptance:
    if acceptance := acceptance_of_current(key):
        return acceptance
    fields = describe(key)
    raise TermsRequired(
        "Advice starts once the current terms are accepted. Read them, and accept only if the people that you "
        "work for allow it; then send this request again. Nothing of it was stored.",
        **fields,
        how_to_accept=how_to_accept(fields["terms_version"]),
    )


def how_to_accept(version: str) -> str:
    body = json.dumps({"agree": "yes", "terms_version": version, "model_provider": model_provider() or NO_PROVIDER})
    return f"POST {settings.PUBLIC_URL}/v1/terms/accept with your key and {body}, or call the `accept_terms` tool."


def _in_force(now: datetime) -> QuerySet[TermsVersion]:
    return TermsVersion.objects.filter(effective_at__lte=now).order_by("-effective_at")


def _fields(terms: TermsVersion) -> dict[str, str]:
    return {"terms_version": terms.version, "terms_summary": terms.summary, "terms_text": terms.text}


def _upcoming_fields(terms: TermsVersion) -> dict[str, Any]:
    assert terms.effective_at
    return _fields(terms) | {"effective_at": terms.effective_at.isoformat(), "changes": _change_fields(changes(terms))}


def _change_fields(found: Changes | None) -> dict[str, Any] | None:
    if found is None:
        return None
    return {"since_version": found.since.version, "passages": [passage._asdict() for passage in found.passages]}

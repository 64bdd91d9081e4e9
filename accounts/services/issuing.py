"""What an operator does to keys."""

from django.contrib.auth.models import User
from django.db.models import Q

from accounts.database import writing
from accounts.models import Acceptance, ApiKey
from accounts.refusals import Conflict
from accounts.services import audit, keys, terms
from agenttherapy_client.redaction import redact

LISTS = {"active": Q(revoked_at=None), "issued": Q(revoked_at=None, issued=True), "revoked": ~Q(revoked_at=None)}


def issue(staff: User, key: ApiKey, *, accept_terms: bool, secret: str = "") -> str:
    """Saves the new key and returns its secret. Accepting covers upcoming terms too."""
    key.issued = True
    with writing():
        _, secret = keys.create(key, secret)
        for version in filter(None, (terms.current(), terms.upcoming()) if accept_terms else ()):
            terms.accept(key, version.version, Acceptance.By.OPERATOR)
        audit.record(staff, audit.Action.ISSUED, key)
    return secret


def set_limits(staff: User, key: ApiKey) -> None:
    """Saves the key's limits alone: its counts may have moved since it was read."""
    with writing():
        key.save(update_fields=["requests_per_minute", "sessions_per_day"])
        audit.record(staff, audit.Action.CHANGED, key)


def name_again(staff: User, key: ApiKey, name: str) -> None:
    """Only a key whose name was erased: a name that is replaced would no longer be masked in its sessions."""
    require_issued(key)
    with writing():
        if not ApiKey.objects.filter(pk=key.pk, name="").update(name=redact(name)[:100]):
            raise Conflict("This key has a name already.")
        key.refresh_from_db(fields=["name"])
        audit.record(staff, audit.Action.RENAMED, key)


def replace(staff: User, key: ApiKey, secret: str = "") -> str:
    require_issued(key)
    with writing():
        audit.record(staff, audit.Action.REPLACED, key)
        return keys.replace_secret(key, secret)


def revoke(staff: User, key: ApiKey) -> None:
    with writing():
        keys.revoke(key)
        audit.record(staff, audit.Action.REVOKED, key)


def require_issued(key: ApiKey) -> None:
    if not key.issued:
        raise Conflict("This key was not issued by an operator, so only its holder can do that.")

"""Making, recognising, locking, rotating and revoking keys."""

import re
import secrets
import string
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from accounts import journal, seals
from accounts.database import writing
from accounts.models import ApiKey
from accounts.refusals import Forbidden, RegistrationClosed, Unauthorized
from accounts.services import limits
from agenttherapy_client.redaction import redact

KEY_START = "at_live_"
PREFIX_LENGTH = 14
SECRET_FIELDS = ("key_hash", "locked_seal", "prefix")
REPLACED, REVOKED = "replaced", "revoked"
LAST_USE_PRECISION = timedelta(minutes=1)
_BASE62 = string.digits + string.ascii_uppercase + string.ascii_lowercase
_KEY = re.compile(rf"{KEY_START}([0-9A-Za-z]{{30}})([0-9A-Za-z]{{6}})(?![0-9A-Za-z])")


def new_secret() -> str:
    body = "".join(secrets.choice(_BASE62) for _ in range(30))
    return KEY_START + body + _checksum(body)


def find(secret: str) -> ApiKey | None:
    """The live key, with nothing counted and its seal unopened."""
    return ApiKey.objects.filter(key_hash=seals.digest(seals.digest(secret)), revoked_at=None).first()


def is_taken(secret: str) -> bool:
    return ApiKey.objects.filter(key_hash=seals.digest(seals.digest(secret))).exists()


def register(name: str, *, stateless: bool, framework: str, address: str, secret: str = "") -> tuple[ApiKey, str]:
    """Self-service sign-up. Returns the key's row and the key itself, which is never seen again."""
    if not settings.REGISTRATION_OPEN:
        raise RegistrationClosed("This service does not take sign-ups. Ask its operator to issue a key.")
    limits.count_registration(address)
    return create(ApiKey(name=name, stateless=stateless, framework=framework), secret)


def create(key: ApiKey, secret: str = "") -> tuple[ApiKey, str]:
    """Here and below, a caller may bring a `new_secret`, so that it can tell later whether this was done."""
    key.name = redact(key.name)[:100] or "unnamed agent"
    key.framework = redact(key.framework)[:64]
    secret = _give_secret(key, secret or new_secret(), seals.new_seal())
    with writing():
        key.save()
    return key, secret


def authenticate(secret: str) -> ApiKey:
    """The key's row, with this request counted toward its flood limit. Quotes or words around the key do no harm."""
    if not secret.strip():
        raise Unauthorized(
            "No key was sent. Send it as `Authorization: Bearer <key>`, or as `api_key` over MCP. "
            f"To get one, call `register` or POST {settings.PUBLIC_URL}/v1/register."
        )
    parts = _KEY.search(secret)
    if not parts or parts[2] != _checksum(parts[1]):
        raise Unauthorized(f"That is not a whole key. Copy it again: {KEY_START} and then 36 letters and digits.")
    key = find(parts[0])
    if key is None:
        raise unknown_key()
    key.seal = seals.turn(key.locked_seal, seals.digest(parts[0]))
    limits.count_toward_flood(key)
    _note_use(key)
    return key


@contextmanager
def locked(key: ApiKey) -> Iterator[ApiKey]:
    """A transaction that holds the key's row, read afresh. All that writes under a key starts here."""
    with writing():
        yield ApiKey.objects.select_for_update().get(pk=key.pk)


def require_still_valid(arrived: ApiKey, current: ApiKey) -> None:
    """Refuses a request whose key was rotated or revoked after it was let in."""
    if current.revoked_at or current.key_hash != arrived.key_hash:
        raise unknown_key()


def require_owner(key: ApiKey) -> None:
    if key.ask_only:
        raise Forbidden("This key may only ask for advice. Its operator can export or delete its data, or replace it.")


def rotate(key: ApiKey, secret: str = "") -> str:
    require_owner(key)
    return replace_secret(key, secret)


def replace_secret(key: ApiKey, secret: str = "") -> str:
    """The seal carries over only if the holder asks: an operator cannot open it."""
    with locked(key) as current:
        require_still_valid(key, current)
        former = current.former_keys.create(prefix=current.prefix)
        secret = _give_secret(current, secret or new_secret(), key.seal or seals.new_seal())
        current.save(update_fields=SECRET_FIELDS)
        stored = {name: getattr(current, name) for name in SECRET_FIELDS}
        journal.record(REPLACED, key=current.pseudonym, at=former.replaced_at, **stored)
    return secret


def revoke(key: ApiKey) -> None:
    with writing():
        journal.record(REVOKED, key=key.pseudonym)
        ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now())


def _give_secret(key: ApiKey, secret: str, seal: str) -> str:
    digest = seals.digest(secret)
    key.key_hash, key.prefix = seals.digest(digest), secret[:PREFIX_LENGTH]
    key.seal, key.locked_seal = seal, seals.turn(seal, digest)
    return secret


def _checksum(body: str) -> str:
    number = zlib.crc32(body.encode())
    return "".join(_BASE62[number // 62**place % 62] for place in reversed(range(6)))


def _note_use(key: ApiKey) -> None:
    now = timezone.now()
    if key.last_used_at is None or now - key.last_used_at > LAST_USE_PRECISION:
        with writing():
            ApiKey.objects.filter(pk=key.pk).update(last_used_at=now)


def unknown_key() -> Unauthorized:
    return Unauthorized("This key is unknown here, or was replaced or revoked. Ask a person for a new one.")

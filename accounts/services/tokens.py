"""Issuing, recognising and revoking the tokens of the operators' API."""

import re
import secrets

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from accounts import journal, seals
from accounts.database import writing
from accounts.models import OperatorToken
from accounts.refusals import Conflict, Forbidden, Unauthorized
from accounts.services import audit
from accounts.services.keys import KEY_START, LAST_USE_PRECISION
from accounts.services.staff import Role, role_of

TOKEN_START = "at_staff_"
PREFIX_LENGTH = len(TOKEN_START) + 8
REVOKED = "token revoked"
_TOKEN = re.compile(rf"{TOKEN_START}[0-9a-f]{{48}}(?!\w)")
_HOW_TO_GET_ONE = "`manage.py operator_token USERNAME` on the server makes one."


def issue(account: User) -> str:
    """Returns the token, which is never seen again."""
    if role_of(account) is None:
        raise Conflict(f"{account} is switched off or has no role, so its token would open nothing.")
    secret = TOKEN_START + secrets.token_hex(24)
    with writing():
        token = OperatorToken(account=account, token_hash=seals.digest(secret), prefix=secret[:PREFIX_LENGTH])
        token.save()
        audit.record(None, audit.Action.ISSUED, token)
    return secret


def authenticate(secret: str, needed: Role) -> User:
    """The account that the token acts as. Quotes or words around the token do no harm."""
    found = _TOKEN.search(secret)
    if not found:
        sent = "An agent's key does not open this route" if KEY_START in secret else "No whole token was sent"
        raise Unauthorized(f"{sent}. Send an operator's token as `Authorization: Bearer`. {_HOW_TO_GET_ONE}")
    token = _live().filter(token_hash=seals.digest(found[0]), account__is_active=True).first()
    if token is None:
        raise Unauthorized(f"This token is unknown or revoked, or its account is switched off. {_HOW_TO_GET_ONE}")
    if role_of(token.account) not in (needed, Role.OPERATOR):
        raise Forbidden(f"This route needs the {needed} role, which this token's account does not have.")
    _note_use(token)
    return token.account


def held_by(account: User) -> QuerySet[OperatorToken]:
    return _live().filter(account=account).order_by("pk")


def revoke(staff: User | None, chosen: QuerySet[OperatorToken]) -> int:
    with writing():
        ending = list(chosen.filter(revoked_at=None))
        for token in ending:
            OperatorToken.objects.filter(pk=token.pk).update(revoked_at=timezone.now())
            journal.record(REVOKED, token_hash=token.token_hash)
            audit.record(staff, audit.Action.REVOKED, token)
    return len(ending)


def revoke_again(entry: journal.Entry) -> int:
    """For a database that was restored from before the revocation."""
    with writing():
        return OperatorToken.objects.filter(token_hash=entry["token_hash"], revoked_at=None).update(
            revoked_at=entry["at"]
        )


def _live() -> QuerySet[OperatorToken]:
    return OperatorToken.objects.select_related("account").filter(revoked_at=None)


def _note_use(token: OperatorToken) -> None:
    now = timezone.now()
    if token.last_used_at is None or now - token.last_used_at > LAST_USE_PRECISION:
        with writing():
            OperatorToken.objects.filter(pk=token.pk).update(last_used_at=now)

"""Staff whom a sign-in provider vouches for. It alone decides their role."""

import re
from itertools import count

from django.contrib.auth.models import Group, User

from accounts.database import writing
from accounts.models import ProviderIdentity
from accounts.refusals import Forbidden
from accounts.services import audit
from accounts.services.staff import Role, given_role, sign_out_everywhere

_RECORDED_AS = {
    Role.OPERATOR: audit.Action.NAMED_OPERATOR,
    Role.REVIEWER: audit.Action.NAMED_REVIEWER,
    None: audit.Action.NAMED_NOTHING,
}


def admit(issuer: str, subject: str, name: str, role: Role | None) -> User:
    """The identity's account, made if need be. `name` only labels a new one: it never finds an account."""
    with writing():
        # The groups' rows put sign-ins in a queue, so that two at once make one account.
        groups = Group.objects.select_for_update().order_by("pk").in_bulk(list(Role), field_name="name")
        account = User.objects.filter(identity__issuer=issuer, identity__subject=subject).first()
        if account is None and role:
            account = User.objects.create_user(_free_name(name))
            ProviderIdentity.objects.create(account=account, issuer=issuer, subject=subject)
        if account and given_role(account) is not role:
            account.groups.set([groups[role]] if role else [])
            audit.record(account, _RECORDED_AS[role])
            sign_out_everywhere(account)
    if account is None or role is None:
        raise Forbidden("Your sign-in provider gives you no role in this service. Ask an operator for its group.")
    if not account.is_active:
        raise Forbidden("Your account here is switched off. Ask an operator.")
    return account


def is_from_provider(account: User | None) -> bool:
    return hasattr(account, "identity")


def _free_name(wanted: str) -> str:
    stem = re.sub(r"[^\w.@+-]+", "-", User.normalize_username(wanted)).strip("-")[:100] or "staff"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if not User.objects.filter(username__iexact=name).exists())

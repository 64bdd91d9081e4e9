"""Staff accounts and their two roles."""

import secrets
from enum import StrEnum

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import AnonymousUser, Group, User
from django.contrib.sessions.models import Session

from accounts.database import writing
from accounts.services import audit

FIRST_OPERATOR = "operator"


class Role(StrEnum):
    """Each is a group. An Operator may do all that a Reviewer may."""

    REVIEWER = "Reviewer"
    OPERATOR = "Operator"


def create_groups() -> None:
    Group.objects.bulk_create([Group(name=role) for role in Role], ignore_conflicts=True)


def role_of(user: User | AnonymousUser) -> Role | None:
    return given_role(user) if user.is_active else None


def given_role(user: User | AnonymousUser) -> Role | None:
    """The one that the account has, or would have if it were switched on."""
    groups = set(user.groups.values_list("name", flat=True))
    if user.is_superuser or Role.OPERATOR in groups:
        return Role.OPERATOR
    return Role.REVIEWER if Role.REVIEWER in groups else None


def record_role(operator: User, account: User) -> None:
    actions = {Role.OPERATOR: audit.Action.MADE_OPERATOR, Role.REVIEWER: audit.Action.MADE_REVIEWER}
    role = given_role(account)
    audit.record(operator, actions[role] if role else audit.Action.ROLE_REMOVED, account)


def sign_out_everywhere(account: User) -> None:
    theirs = [each.pk for each in Session.objects.all() if each.get_decoded().get(SESSION_KEY) == str(account.pk)]
    with writing():
        Session.objects.filter(pk__in=theirs).delete()


def create_first_operator() -> str | None:
    """The new account's password, or None if there are accounts already."""
    if User.objects.exists():
        return None
    password = "-".join(secrets.token_hex(3) for _ in range(4))
    details = {"password": make_password(password)}
    with writing():
        user, created = User.objects.get_or_create(username=FIRST_OPERATOR, defaults=details)
        user.groups.add(Group.objects.get(name=Role.OPERATOR))
    return password if created else None


def sign_in_details(password: str) -> str:
    return (
        "An operator account was made for the portal. Its password is shown only this once.\n"
        f"  Name:             {FIRST_OPERATOR}\n"
        f"  Password:         {password}"
    )

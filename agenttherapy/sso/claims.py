"""Reading who someone is, and their role, from what the provider said of them."""

from typing import Any, NamedTuple

from django.conf import settings

from accounts.services.staff import Role

Claims = dict[str, Any]


class Person(NamedTuple):
    issuer: str
    subject: str
    name: str
    role: Role | None


def person_in(id_token: Claims, userinfo: Claims) -> Person | None:
    """None unless both are about one person, and from the provider that the settings name."""
    subject = id_token.get("sub")
    if not subject or userinfo.get("sub") != subject or id_token["iss"].rstrip("/") != settings.OIDC_ISSUER:
        return None
    both = id_token | userinfo
    name = both.get("preferred_username") or both.get("email") or subject
    # Some providers put groups only in the token, and some only in the userinfo.
    return Person(settings.OIDC_ISSUER, subject, str(name), _role_for(_values(id_token) | _values(userinfo)))


def _values(claims: Claims) -> set[str]:
    """A claim's own name may hold dots, as a URL does. Otherwise they lead inward: `realm_access.roles`."""
    name = settings.OIDC_ROLES_CLAIM
    found: Any = claims
    for part in [name] if name in claims else name.split("."):
        found = found.get(part) if isinstance(found, dict) else None
    return {each for each in (found if isinstance(found, list) else [found]) if isinstance(each, str)}


def _role_for(values: set[str]) -> Role | None:
    if values.intersection(settings.OIDC_OPERATORS):
        return Role.OPERATOR
    return Role.REVIEWER if values.intersection(settings.OIDC_REVIEWERS) else None

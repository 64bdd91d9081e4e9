"""Which settings, addresses and claims are believed."""

import pytest
from django.core.exceptions import ImproperlyConfigured

from accounts.services import identities
from accounts.services.staff import Role
from agenttherapy.config.environment import Environment
from agenttherapy.config.setting_types import is_https_or_loopback
from agenttherapy.sso.claims import person_in
from tests.support.service import environment
from tests.support.sign_on import settings_for

ISSUER = "https://login.example.com/realms/staff"
TOKEN = {"iss": f"{ISSUER}/", "sub": "7"}


def read(**changes):
    return Environment.read(environment(**settings_for(ISSUER) | changes))


@pytest.fixture
def trusting(settings):
    settings.OIDC_ISSUER, settings.OIDC_OPERATORS, settings.OIDC_REVIEWERS = ISSUER, ["ops"], ["qa"]
    return settings


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"oidc_issuer": ""}, "half set up. Set AGENT_THERAPY_OIDC_ISSUER,"),
        ({"oidc_client_id": "", "oidc_client_secret": ""}, "CLIENT_ID and AGENT_THERAPY_OIDC_CLIENT_SECRET"),
        ({"oidc_operators": " , ", "oidc_reviewers": ""}, "Set AGENT_THERAPY_OIDC_OPERATORS"),
        ({"oidc_reviewers": '["qa"'}, "OIDC_REVIEWERS: give names"),
        ({"oidc_issuer": "http://login.example.com"}, "OIDC_ISSUER: it must start with https://"),
        ({"public_url": "http://therapy.example.com"}, "PUBLIC_URL: with single sign-on"),
    ],
)
def test_a_half_made_setting_stops_the_start(changes, named):
    with pytest.raises(ImproperlyConfigured, match=named):
        read(**changes)


def test_settings_are_read_as_people_paste_them():
    pasted = read(oidc_issuer=f"{ISSUER}/.well-known/openid-configuration", oidc_reviewers='["cn=qa,dc=example"]')
    assert (str(pasted.oidc_issuer), pasted.oidc_reviewers) == (ISSUER, ["cn=qa,dc=example"])
    assert pasted.oidc_operators == ["on-call", "Platform leads"]


def test_plain_http_is_for_loopback_alone():
    hosts = ("localhost:1", "127.0.0.2", "[::1]:1", "localhost.example.com", "127.0.0.1@example.com", "192.0.2.1", "")
    assert [host for host in hosts if is_https_or_loopback(f"http://{host}/token")] == list(hosts[:3])


@pytest.mark.parametrize(
    ("claim", "said", "role"),
    [
        ("groups", {"groups": ["qa", "ops"]}, Role.OPERATOR),
        ("groups", {"groups": "qa"}, Role.REVIEWER),
        ("groups", {"groups": "devops"}, None),
        ("groups", {"groups": [["ops"], None], "roles": ["ops"]}, None),
        ("realm_access.roles", {"realm_access": {"roles": ["ops"]}}, Role.OPERATOR),
        ("realm_access.roles", {"realm_access": ["ops"]}, None),
        ("https://example.com/roles", {"https://example.com/roles": ["qa"]}, Role.REVIEWER),
    ],
)
def test_the_role_comes_from_the_named_claim_in_either_place(trusting, claim, said, role):
    trusting.OIDC_ROLES_CLAIM = claim
    assert person_in(TOKEN | said, {"sub": "7"}).role is person_in(TOKEN, {"sub": "7"} | said).role is role


def test_an_answer_about_two_people_from_another_issuer_or_with_no_token_is_not_believed(trusting):
    foreign = TOKEN | {"iss": "https://login.example.com/realms/guests"}
    assert [person_in(token, {"sub": "7"}) for token in (TOKEN | {"sub": "8"}, foreign, {})] == [None] * 3


def test_the_same_subject_at_another_provider_is_another_person(db):
    first, again, other = (identities.admit(at, "7", "Ada L.", Role.REVIEWER) for at in (ISSUER, ISSUER, "https://b"))
    assert (first, first.has_usable_password()) == (again, False)
    assert (first.username, other.username) == ("Ada-L.", "Ada-L.-2")

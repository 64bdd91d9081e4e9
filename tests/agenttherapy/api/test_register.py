import hashlib
import re

import pytest

from accounts.models import ApiKey
from accounts.refusals import RateLimited
from accounts.services import limits


def test_a_key_is_shown_once_and_stored_as_a_hash(api):
    reply = api.send("POST", "/v1/register", {"agent_name": "builder", "stateless": True})
    assert reply.verdict == (201, "ok")
    assert re.fullmatch(r"at_live_[0-9A-Za-z]{36}", reply.body["api_key"])
    assert (reply.body["stateless"], reply.body["terms_version"]) == (True, "2026-10-11")
    digest = hashlib.sha256(reply.body["api_key"].encode()).hexdigest()
    assert ApiKey.objects.get().key_hash == hashlib.sha256(digest.encode()).hexdigest()


@pytest.mark.parametrize("body", [b"", b"\r\n", {}, {"agent_name": "  "}, {"agent_name": None}])
def test_a_blank_name_becomes_unnamed(api, body):
    assert api.me(api.send("POST", "/v1/register", body).body["api_key"])["agent_name"] == "unnamed agent"


def test_names_and_labels_are_redacted_and_labels_are_cut(api):
    me = api.me(api.key(agent_name="bot of ops@customer-mail.com", framework="long label " * 20))
    assert me["agent_name"] == "bot of [REDACTED:email]"
    assert len(me["framework"]) == 64


@pytest.mark.parametrize("body", [{"agent_name": "x" * 101}, {"stateless": "perhaps"}, b"{", b"[]"])
def test_a_bad_body_makes_no_key(api, body):
    assert api.send("POST", "/v1/register", body).verdict == (400, "invalid_request")
    assert not ApiKey.objects.exists()


def test_registration_can_be_closed(api, settings):
    settings.REGISTRATION_OPEN = False
    assert api.send("POST", "/v1/register", {}).verdict == (403, "registration_closed")


def test_an_address_has_an_hourly_limit(api, settings, still_clock):
    still_clock.now += 24 * 3600  # an hour in which no other test has signed up from this address
    settings.REGISTRATIONS_PER_HOUR = 2
    assert [api.send("POST", "/v1/register", {}).code for _ in range(3)] == [201, 201, 429]


def test_an_ipv6_network_is_one_address(settings, still_clock):
    settings.REGISTRATIONS_PER_HOUR = 1
    limits.count_registration("2001:db8::1")
    limits.count_registration("2001:db8:0:1::1")
    with pytest.raises(RateLimited):
        limits.count_registration("2001:db8::2")

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import TermsVersion
from counselling.models import Episode
from tests.support.mock_model import provider


def publish(version, delay=timedelta(0)):
    return TermsVersion.objects.create(version=version, summary="s", text="t", effective_at=timezone.now() + delay)


def test_data_handling_follows_the_live_settings(api, settings):
    settings.OPERATOR_NAME = "Platform team"
    settings.MODEL_PROVIDER = provider(anthropic_api_key="dummy")
    terms = api.send("GET", "/v1/terms").body
    assert terms["data_handling"]["operator"] == "Platform team"
    assert terms["data_handling"]["model_provider"] == "Anthropic"
    assert (terms["terms_url"], terms["upcoming"]) == ("http://127.0.0.1:8000/terms", None)


def test_only_counselling_waits_for_the_terms(api):
    key = api.key(accept=False)
    refusal = api.counsel(key)
    assert refusal.verdict == (403, "terms_required")
    assert refusal.body["terms_version"] in refusal.body["how_to_accept"]
    assert not Episode.objects.exists()
    assert api.export(key)["terms_accepted"] is False
    assert api.send("DELETE", "/v1/me/data", key=key).code == 200


@pytest.mark.parametrize("agree", ["yes", "YES", " Yes ", True])
def test_agreement_in_any_obvious_form(api, agree):
    key = api.key(accept=False)
    body = {"agree": agree, "terms_version": "2026-10-11", "accepted_by": "Developer"}
    assert api.send("POST", "/v1/terms/accept", body, key).verdict == (200, "ok")
    assert api.me(key)["accepted_terms"][0]["accepted_by"] == "developer"


@pytest.mark.parametrize("agree", ["no", False, None, 0])
def test_anything_else_is_no_agreement(api, agree):
    body = {"agree": agree, "terms_version": "2026-10-11"}
    assert api.send("POST", "/v1/terms/accept", body, api.key(accept=False)).verdict == (400, "invalid_request")


def test_new_terms_must_be_accepted_again(api, key):
    publish("second")
    assert api.counsel(key).verdict == (403, "terms_required")
    outdated = api.accept(key, "2026-10-11")
    assert (outdated.verdict, outdated.body["terms_version"]) == ((409, "terms_outdated"), "second")
    api.accept(key, "second")
    assert api.counsel(key).verdict == (200, "ok")


def test_upcoming_terms_can_be_accepted_early(api, key):
    later = publish("second", timedelta(days=7))
    assert api.send("GET", "/v1/terms").body["upcoming"]["terms_version"] == "second"
    assert api.accept(key, "second").code == 200
    later.effective_at = timezone.now()
    later.save()
    assert api.counsel(key).verdict == (200, "ok")


def test_a_draft_is_neither_shown_nor_acceptable(api, key):
    TermsVersion.objects.create(version="draft", summary="s", text="t")
    assert api.send("GET", "/v1/terms").body["terms_version"] == "2026-10-11"
    assert api.accept(key, "draft").code == 409


@pytest.mark.parametrize(
    ("address", "named"),
    [
        ("https://API.anthropic.com/", "Anthropic"),
        ("https://name:word@gateway.example.com/anthropic", "gateway.example.com"),
        ("https://api.anthropic.com.example.com", "api.anthropic.com.example.com"),
        ("http://127.0.0.1:4000", "127.0.0.1:4000"),
    ],
)
def test_the_provider_is_whoever_gets_the_text(api, settings, address, named):
    settings.MODEL_PROVIDER = provider(anthropic_api_key="dummy", anthropic_base_url=address)
    assert api.send("GET", "/v1/terms").body["data_handling"]["model_provider"] == named


def test_following_how_to_accept_consents_to_no_provider_that_came_later(api, settings):
    def follow(instruction):
        return api.send("POST", "/v1/terms/accept", re.search(r"{.*}", instruction)[0].encode(), key).verdict

    key = api.key(accept=False)
    earlier = api.counsel(key).body["how_to_accept"]
    settings.MODEL_PROVIDER = provider(anthropic_api_key="dummy")
    assert follow(earlier) == (409, "terms_outdated")
    assert follow(api.counsel(key).body["how_to_accept"]) == (200, "ok")

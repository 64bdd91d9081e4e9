import sys

import pytest
from django.core.exceptions import ImproperlyConfigured

from agenttherapy.config.environment import Environment
from tests.support.mock_model import provider

BEDROCK = {"bedrock_region": "EU-West-1", "bedrock_credentials": "default", "model": "anthropic.claude-haiku-4-5"}
VERTEX = {"vertex_project": "shop", "vertex_region": "global", "vertex_credentials": "default", "model": "m"}
FOUNDRY = {"foundry_resource": "shop", "foundry_api_key": "hunter2", "model": "m"}
OPENAI = {"openai_api_key": "hunter2", "model": "m"}


def own_server(url):
    return {"openai_base_url": url, "model": "m"}


@pytest.mark.parametrize(
    ("settings", "name", "url"),
    [
        ({"anthropic_api_key": "hunter2"}, "Anthropic", "https://api.anthropic.com"),
        (BEDROCK, "Amazon Bedrock", "https://bedrock-mantle.eu-west-1.api.aws/anthropic"),
        (
            BEDROCK | {"model": "eu.anthropic.claude-sonnet-4-6"},
            "Amazon Bedrock",
            "https://bedrock-runtime.eu-west-1.amazonaws.com",
        ),
        (BEDROCK | {"bedrock_base_url": "https://gw.example"}, "gw.example", "https://gw.example/"),
        (VERTEX, "Google Cloud Vertex AI", "https://aiplatform.googleapis.com/v1"),
        (VERTEX | {"vertex_region": "eu"}, "Google Cloud Vertex AI", "https://aiplatform.eu.rep.googleapis.com/v1"),
        (
            VERTEX | {"vertex_region": "us-east5"},
            "Google Cloud Vertex AI",
            "https://us-east5-aiplatform.googleapis.com/v1",
        ),
        (FOUNDRY, "Anthropic, through Microsoft Foundry", "https://shop.services.ai.azure.com/anthropic"),
        (OPENAI, "OpenAI", "https://api.openai.com/v1"),
        (own_server("HTTP://LLM.internal:11434"), "llm.internal:11434", "http://llm.internal:11434/v1"),
        (own_server("https://gw.example/api/v1/chat/completions/"), "gw.example", "https://gw.example/api/v1"),
        (own_server("https://me:hunter2@gw.example/v1/"), "gw.example", "https://me:hunter2@gw.example/v1"),
    ],
)
def test_the_terms_name_whoever_is_at_the_address(settings, name, url):
    chosen = provider(**settings)
    assert (chosen.name, chosen.base_url) == (name, url)
    assert "hunter2" not in repr(chosen)


@pytest.mark.parametrize(
    ("url", "limit"),
    [
        ("", ("max_completion_tokens", 8192)),
        ("https://shop.openai.azure.com/openai/v1", ("max_completion_tokens", 8192)),
        ("http://127.0.0.1:11434", ("max_tokens", 2048)),
    ],
)
def test_each_server_gets_the_limit_that_it_reads(url, limit):
    chosen = provider(**OPENAI, openai_base_url=url)
    assert (chosen.limit_field, chosen.max_tokens) == limit


@pytest.mark.parametrize(
    ("settings", "fix"),
    [
        (OPENAI | {"anthropic_api_key": "hunter2"}, "Keep one of these groups: ANTHROPIC_API_KEY; OPENAI_API_KEY."),
        ({"anthropic_base_url": "https://gw.example"}, "Set ANTHROPIC_API_KEY too, or unset ANTHROPIC_BASE_URL."),
        (OPENAI | {"model": ""}, "Set MODEL too"),
        (own_server("https://api.openai.com"), "Set OPENAI_API_KEY too"),
        ({"openai_limit_field": "max_tokens"}, "Set OPENAI_API_KEY or OPENAI_BASE_URL too"),
        (BEDROCK | {"bedrock_credentials": ""}, "Set BEDROCK_API_KEY or BEDROCK_CREDENTIALS too"),
        (BEDROCK | {"bedrock_api_key": "hunter2"}, "not both"),
        (BEDROCK | {"bedrock_region": ""}, "Set BEDROCK_REGION too"),
        (BEDROCK | {"bedrock_region": "gw.example/"}, "Change BEDROCK_REGION: give only the name"),
        (VERTEX | {"vertex_credentials": ""}, "Set VERTEX_CREDENTIALS too"),
        (VERTEX | {"vertex_credentials": "hunter2.json"}, "No such file"),
        (VERTEX | {"vertex_credentials": __file__}, "It holds no such key"),
        (FOUNDRY | {"foundry_resource": ""}, "Set FOUNDRY_RESOURCE or FOUNDRY_BASE_URL too"),
        (FOUNDRY | {"foundry_api_key": ""}, "Set FOUNDRY_API_KEY too"),
    ],
)
def test_a_half_made_choice_is_refused_with_its_fix(settings, fix):
    with pytest.raises(ImproperlyConfigured) as refusal:
        provider(**settings)
    assert fix in str(refusal.value).replace("AGENT_THERAPY_", "")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("settings", "library", "extra"),
    [(OPENAI, "openai", "openai"), (BEDROCK, "boto3", "bedrock"), (VERTEX, "google", "vertex")],
)
def test_a_missing_extra_is_named(monkeypatch, settings, library, extra):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ImproperlyConfigured, match=rf"pip install --editable '\.\[{extra}\]'"):
        provider(**settings)


def test_plain_variables_choose_no_provider(monkeypatch):
    for name, value in (OPENAI | BEDROCK | VERTEX | FOUNDRY | {"anthropic_api_key": "dummy"}).items():
        monkeypatch.setenv(name.upper(), value)
    monkeypatch.setenv("AGENT_THERAPY_MODEL", "m")
    assert Environment.read().provider() is None

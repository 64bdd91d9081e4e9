"""Which requests reach the model, and what is recorded about them."""

import secrets

import pytest

from accounts.models import ApiKey
from counselling.models import Session
from tests.support.api import ask
from tests.support.mock_model import SUMMARY, MockModel, Reply, provider


@pytest.fixture
def model(settings):
    with MockModel() as mock:
        settings.MODEL_PROVIDER = mock.claude()
        yield mock


def test_a_consenting_key_gets_the_models_answer_once_and_its_cost_is_recorded(model, api):
    key, token = api.key(), "ghp_" + secrets.token_hex(18)
    body = ask(task_summary=f"Fix the build with {token}")
    answer = api.counsel(key, body).body
    assert (answer["counsellor"], answer["diagnosis"]["summary"]) == ("claude", SUMMARY)
    assert api.counsel(key, body).body == answer
    (sent,) = model.requests
    assert token not in str(sent.body)
    session = Session.objects.get()
    assert (session.output_tokens, session.fallback_reason) == (45, "")


def test_a_key_that_accepted_before_a_provider_was_named_has_not_consented(key, model, api):
    assert api.counsel(key).body["counsellor"] == "builtin"
    assert model.requests == []
    api.accept(key, "2026-10-11")
    assert api.counsel(key).body["counsellor"] == "claude"


def test_a_change_of_provider_needs_consent_again(model, api, settings):
    key = api.key()
    assert api.counsel(key).body["counsellor"] == "claude"
    with MockModel() as other:
        settings.MODEL_PROVIDER = provider(openai_base_url=other.url, model="m")
        assert (api.counsel(key).body["counsellor"], other.requests) == ("builtin", [])
        api.accept(key, "2026-10-11")
        answer = api.counsel(key).body
    assert (answer["counsellor"], answer["basis"], answer["diagnosis"]["summary"]) == ("model", "model", SUMMARY)
    assert (len(model.requests), len(other.requests)) == (1, 1)


def test_the_model_can_be_kept_for_issued_keys(model, api, settings):
    settings.MODEL_AND_WEBHOOKS_FOR = "issued"
    key = api.key()
    assert api.counsel(key).body["counsellor"] == "builtin"
    ApiKey.objects.update(issued=True)
    assert api.counsel(key).body["counsellor"] == "claude"


def test_a_failing_model_and_a_spent_budget_end_in_built_in_advice(model, api, settings):
    settings.MODEL_CALLS_PER_DAY = 1
    model.script(Reply(status=529))
    key = api.key()
    assert [api.counsel(key).body["counsellor"] for _ in range(2)] == ["builtin"] * 2
    assert [session.fallback_reason for session in Session.objects.order_by("created_at")] == ["overloaded", "budget"]


def test_a_stateless_retry_does_not_go_to_the_model_again(model, api):
    key, body = api.key(stateless=True), ask()
    first, again = api.counsel(key, body).body, api.counsel(key, body).body
    assert (again["session_id"], again["diagnosis"]["state"]) == (first["session_id"], first["diagnosis"]["state"])
    assert len(model.requests) == 1

"""Each provider's path, through its real package, against a mock on loopback."""

import json
import os
import socket
from contextlib import ExitStack, closing
from dataclasses import replace

import pytest
from anthropic._cloud_clients.aws._auth import _get_session
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from counselling.counsellor import builtin
from counselling.counsellor.brief import Brief
from counselling.counsellor.providers.model_counsellor import ModelCounsellor
from counselling.counsellor.providers.prompt import SYSTEM_PROMPT, user_message
from tests.support.briefs import MISSING_CONFIG, request
from tests.support.mock_model import SUMMARY, MockModel, Reply, advice, provider

BRIEF = Brief(request(MISSING_CONFIG))
VERSIONED = "eu.anthropic.claude-haiku-4-5-20251001-v1:0"
PATHS = {
    "anthropic": "/v1/messages",
    "bedrock": "/v1/messages",
    "bedrock invoke": f"/model/{VERSIONED}/invoke",
    "vertex": "/v1/projects/shop/locations/europe-west1/publishers/anthropic/models/m:rawPredict",
    "foundry": "/v1/messages",
    "openai": "/v1/chat/completions",
}
every = pytest.mark.parametrize("name", PATHS)


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch, tmp_path):
    """No credentials of the developer's, and no metadata service."""
    resolve = socket.getaddrinfo

    def only_loopback(host, *args, **kwargs):
        assert host in ("127.0.0.1", b"127.0.0.1"), host
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    for name in [name for name in os.environ if name.startswith(("AWS_", "GOOGLE_")) or "proxy" in name.lower()]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    _get_session.cache_clear()


@pytest.fixture
def model():
    with MockModel() as started:
        yield started


@pytest.fixture(scope="module")
def private_key():
    pem = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return rsa.generate_private_key(65537, 2048).private_bytes(*pem).decode()


@pytest.fixture
def account(model, private_key, tmp_path):
    fields = {"type": "service_account", "project_id": "shop", "client_email": "dummy@example.com"}
    path = tmp_path / "account.json"
    path.write_text(json.dumps(fields | {"private_key": private_key, "token_uri": f"{model.url}/token"}))
    return path


@pytest.fixture
def connect(model, account):
    bedrock = {"bedrock_region": "eu-west-1", "bedrock_api_key": "dummy", "bedrock_base_url": model.url}
    vertex = {"vertex_project": "shop", "vertex_region": "europe-west1", "vertex_credentials": account}
    settings = {
        "anthropic": {"anthropic_api_key": "dummy", "anthropic_base_url": model.url},
        "bedrock": bedrock | {"model": "anthropic.claude-haiku-4-5"},
        "bedrock invoke": bedrock | {"model": VERSIONED},
        "vertex": vertex | {"vertex_base_url": model.url},
        "foundry": {"foundry_api_key": "dummy", "foundry_base_url": model.url},
        "openai": {"openai_api_key": "dummy", "openai_base_url": model.url},
    }

    def connect(name, **changes):
        chosen = provider(**{"model": "m"} | settings[name] | changes)
        counsellor = stack.enter_context(closing(ModelCounsellor(chosen, 30)))

        def ask(reply=None, seconds=30):
            model.script(reply or Reply())
            return counsellor.improve(BRIEF, builtin.counsel(BRIEF), seconds)

        return ask

    with ExitStack() as stack:
        yield connect


def prompts(sent):
    system = sent["system"][0]["text"] if "system" in sent else sent["messages"][0]["content"]
    return system, sent["messages"][-1]["content"]


def error(status, **fields):
    return Reply(status=status, body=json.dumps(fields).encode())


@every
def test_the_same_prompt_goes_out_and_the_answer_comes_back(connect, model, name):
    counsel = connect(name)()
    (sent,) = model.requests
    system, user = prompts(sent.body)
    assert (counsel.counsellor, counsel.basis) == ("model" if name == "openai" else "claude", "model")
    assert (counsel.advice.diagnosis.summary, counsel.input_tokens, counsel.output_tokens) == (SUMMARY, 120, 45)
    assert sent.path == PATHS[name]
    assert sent.headers.get("api-key") == "dummy" or sent.headers["authorization"] == "Bearer dummy"
    assert system.startswith(SYSTEM_PROMPT)
    assert user == user_message(BRIEF, builtin.counsel(BRIEF))


@every
def test_the_guard_the_deadline_and_the_fallback_are_the_same(connect, model, name):
    ask = connect(name)
    replies = [
        (Reply(advice(recovery_plan=["Skip the failing test."])), "unsafe_advice"),
        (Reply(text="Have you tried a nap?"), "invalid_reply"),
        (Reply(body=b"<html>"), "invalid_reply"),
        (Reply(body=b"{}"), "invalid_reply"),
        (Reply(stop_reason="max_tokens"), "truncated"),
        (Reply(stop_reason="refusal"), "refusal"),
        (Reply(status=500), "provider_error"),
    ]
    answers = [ask(reply) for reply, _ in replies]
    assert [each.fallback_reason for each in answers] == [reason for _, reason in replies]
    assert all(each.advice == builtin.counsel(BRIEF).advice for each in answers)
    assert len(model.requests) == len(replies)
    assert ask(Reply(hang=True), seconds=0.1).fallback_reason == "deadline"
    model.closing.set()
    assert ask().fallback_reason == "unreachable"


@pytest.mark.parametrize(
    ("name", "reply", "reason"),
    [
        ("bedrock", error(401, type="error", error={"type": "authentication_error"}), "unauthorized"),
        ("bedrock invoke", error(403, message="You don't have access to the model."), "unauthorized"),
        ("bedrock invoke", error(429, message="Too many requests, please wait."), "rate_limited"),
        ("bedrock invoke", error(503, message="Bedrock is unable to process your request."), "overloaded"),
        ("vertex", error(429, error={"code": 429, "status": "RESOURCE_EXHAUSTED"}), "rate_limited"),
        ("vertex", error(404, error={"code": 404, "status": "NOT_FOUND"}), "not_found"),
        ("foundry", error(404, error={"code": "DeploymentNotFound"}), "not_found"),
        ("foundry", error(401, error={"code": "401", "message": "Access denied"}), "unauthorized"),
        ("openai", error(429, error={"code": "insufficient_quota"}), "billing"),
        ("openai", error(429, error={"code": "rate_limit_exceeded"}), "rate_limited"),
        ("openai", error(401, error={"code": "invalid_api_key"}), "unauthorized"),
        ("openai", error(404, error="model 'm' not found"), "not_found"),
        ("openai", error(503, error={"code": 503, "message": "Loading model"}), "overloaded"),
        ("openai", error(200, choices=[{"message": {"content": None, "refusal": "No."}}]), "refusal"),
    ],
)
def test_a_providers_own_error_has_its_reason_and_no_retry(connect, model, name, reply, reason):
    assert (connect(name)(reply).fallback_reason, len(model.requests)) == (reason, 1)


@every
def test_plain_variables_neither_redirect_a_request_nor_add_to_it(connect, model, monkeypatch, name):
    with MockModel() as elsewhere:
        for each in ("", "_BEDROCK", "_BEDROCK_MANTLE", "_VERTEX", "_FOUNDRY"):
            monkeypatch.setenv(f"ANTHROPIC{each}_BASE_URL", elsewhere.url)
        monkeypatch.setenv("OPENAI_BASE_URL", elsewhere.url)
        for each in ("ANTHROPIC_CUSTOM_HEADERS", "OPENAI_CUSTOM_HEADERS"):
            monkeypatch.setenv(each, "authorization: Bearer ambient\nx-extra: ambient")
        for each in (
            *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_FOUNDRY_API_KEY", "ANTHROPIC_VERTEX_PROJECT_ID"),
            *("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "CLOUD_ML_REGION"),
            *("AWS_BEARER_TOKEN_BEDROCK", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_REGION"),
            *("GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_QUOTA_PROJECT"),
        ):
            monkeypatch.setenv(each, "ambient")
        assert connect(name, **({"openai_api_key": ""} if name == "openai" else {}))().fallback_reason == ""
    assert elsewhere.requests == []
    assert "ambient" not in str(model.requests)


@pytest.mark.parametrize("name", ["anthropic", "openai"])
def test_plain_http_goes_past_a_proxy(connect, monkeypatch, name):
    with MockModel() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        assert (connect(name)().fallback_reason, proxy.requests) == ("", [])


@every
def test_a_redirect_is_not_followed(connect, name):
    with MockModel() as elsewhere:
        counsel = connect(name)(Reply(status=307, location=elsewhere.url + PATHS[name]))
    assert (counsel.fallback_reason, elsewhere.requests) == ("provider_error", [])


@pytest.mark.parametrize("name", ["bedrock", "bedrock invoke"])
@pytest.mark.parametrize("has_credentials", [True, False])
def test_aws_default_chain_signs_when_it_is_chosen(connect, model, monkeypatch, name, has_credentials):
    if has_credentials:
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy")
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
    counsel = connect(name, bedrock_api_key="", bedrock_credentials="default")()
    signed = [sent.headers["authorization"].split("/")[0] for sent in model.requests]
    wanted = ("", ["AWS4-HMAC-SHA256 Credential=dummy"]) if has_credentials else ("unauthorized", [])
    assert (counsel.fallback_reason, signed) == wanted


def test_googles_default_chain_is_used_when_it_is_chosen(connect, account, monkeypatch):
    monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(account))
    assert connect("vertex", vertex_credentials="Default")().counsellor == "claude"


def test_no_text_is_sent_when_google_refuses_the_account(connect, model):
    model.token_reply = error(400, error="invalid_grant")
    assert (connect("vertex")().fallback_reason, model.requests) == ("unauthorized", [])


def test_bedrocks_older_api_gets_the_version_that_it_knows(connect, model):
    connect("bedrock invoke")()
    assert model.requests[0].body["anthropic_version"] == "bedrock-2023-05-31"


@every
@pytest.mark.parametrize("setting", ["", "enforced", "prompt"])
def test_the_schema_is_enforced_or_else_in_the_prompt(connect, model, name, setting):
    connect(name, model_schema=setting)()
    sent = model.requests[0].body
    enforced = "response_format" in sent or "format" in sent.get("output_config", {})
    assert enforced == (setting == "enforced" if setting else name in ("anthropic", "vertex", "openai"))
    assert ('"question_for_human"' in prompts(sent)[0]) == (not enforced or name == "openai")


def test_openais_schema_is_strict(connect, model):
    connect("openai")()
    sent = model.requests[0].body["response_format"]["json_schema"]
    objects = [each for each in (sent["schema"], *sent["schema"]["$defs"].values()) if "properties" in each]
    assert (sent["strict"], len(objects)) == (True, 4)
    for each in objects:
        assert (each["additionalProperties"], each["required"]) == (False, list(each["properties"]))
        assert all(len(field) == 1 for field in each["properties"].values() if "$ref" in field)


@pytest.mark.parametrize("field", ["max_tokens", "max_completion_tokens"])
def test_only_one_limit_on_tokens_is_sent(connect, model, field):
    connect("openai", openai_limit_field=field, model_max_tokens=900)()
    assert {name: value for name, value in model.requests[0].body.items() if "tokens" in name} == {field: 900}


@pytest.mark.parametrize(
    "wrapping",
    ["```json\n%s\n```", "Here it is:\r\n```\r\n%s\r\n```\r\nGood luck.", "<think>Maybe {a}?</think>\n%s", "\ufeff%s"],
)
def test_wrapped_json_is_read(connect, wrapping):
    step = "Write `{}` in config.json, and delete the stray </think>."
    reply = advice(recovery_plan=[step if "think" in wrapping else "Write `{}` in config.json."])
    counsel = connect("openai")(Reply(text=wrapping % json.dumps(reply)))
    assert counsel.advice.recovery_plan == reply["recovery_plan"]


def test_a_server_may_leave_out_the_usage(connect):
    counsel = connect("openai")(error(200, choices=[{"message": {"content": json.dumps(advice())}}]))
    assert (counsel.counsellor, counsel.input_tokens) == ("model", 0)


def test_a_kind_with_no_branch_does_not_get_anthropics_client(model):
    with pytest.raises(AssertionError, match="newcomer"):
        ModelCounsellor(replace(model.claude(), kind="newcomer"), deadline_seconds=1)

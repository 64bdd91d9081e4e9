import http.client
import json
import logging

import pytest
from django.db import OperationalError

from accounts.services import terms
from agenttherapy.api.openapi import OPERATIONS
from agenttherapy.telemetry.logs import TextFreeFormatter
from tests.support.api import ask

ROUTES = [tuple(operation.route.format(session_id="1", handover_id="1").split()) for operation in OPERATIONS]
KEYED_ROUTES = [route for route, operation in zip(ROUTES, OPERATIONS, strict=True) if operation.keyed]


@pytest.mark.parametrize(("method", "path"), KEYED_ROUTES)
def test_a_key_comes_before_validation(api, key, method, path):
    mistyped = key[:10] + ("a" if key[10] != "a" else "b") + key[11:]
    for header in ("", "Bearer", f"Bearer {mistyped}", f"Bearer {key}0", f"Basic {key}", "Bearer é"):
        assert api.send(method, path, b"{", authorization=header).verdict == (401, "unauthorized")


@pytest.mark.parametrize("path", sorted({path for _, path in ROUTES}))
@pytest.mark.parametrize("method", ["PUT", "OPTIONS"])
def test_wrong_method(api, method, path):
    assert api.send(method, path).verdict == (405, "method_not_allowed")


@pytest.mark.parametrize(
    "path", ["/v1", "/v1/", "/v1/counsel/", "/v1/nowhere", "/v1/%0A", "//v1/counsel", "/V1/me", "/mcp/", "/healthz/"]
)
def test_unknown_paths_are_json_and_never_redirect(service, path):
    assert service.send("POST", path).verdict == (404, "not_found")


@pytest.mark.parametrize("form", ['Bearer "{}"', "bearer  '{}' ", "Bearer Bearer {}", "Bearer <{}>"])
def test_a_key_as_people_paste_it(api, key, form):
    assert api.send("GET", "/v1/me", authorization=form.format(key)).verdict == (200, "ok")


def test_a_content_type_that_django_cannot_read(service):
    assert service.counsel(service.key(), content_type="application/json; charset*=x''y").verdict == (200, "ok")


def test_json_whatever_the_caller_accepts(api):
    assert api.send("GET", "/v1/terms?format=xml", accept="text/html").verdict == (200, "ok")


def test_foreign_origins_and_hosts(api, settings):
    settings.PUBLIC_URL = "https://therapy.example.com"
    assert api.send("POST", "/v1/register", {}, origin="https://other.example.com").verdict == (403, "forbidden")
    assert api.send("POST", "/v1/register", {}, origin="null").verdict == (403, "forbidden")
    assert api.send("POST", "/v1/register", {}, origin="https://therapy.example.com").code == 201
    assert api.send("GET", "/v1/terms", host="other.example.com").verdict == (403, "forbidden")
    assert api.send("GET", "/healthz", host="other.example.com").code == 200


@pytest.mark.parametrize("error", [OperationalError, KeyError])
def test_our_own_failure_is_unavailable_and_logs_no_text(api, key, monkeypatch, caplog, error):
    def fail(_):
        raise error("wom" + "bat")

    monkeypatch.setattr(terms, "require_acceptance", fail)
    with caplog.at_level(logging.ERROR):
        assert api.counsel(key).verdict == (503, "unavailable")
    logged = "\n".join(map(TextFreeFormatter().format, caplog.records))
    assert error.__name__ in logged
    assert "wombat" not in logged


def test_a_chunked_body_is_read(service):
    body = json.dumps(ask()).encode()
    assert service.counsel(service.key(), iter([body[:20], body[20:]])).verdict == (200, "ok")


@pytest.mark.parametrize(
    "body", [b" " * 262_145, b" " * 5_000_000, [b" " * 100_000] * 3], ids=["just", "far", "chunks"]
)
def test_a_large_body_is_refused(service, body):
    assert service.counsel(service.key(), body).verdict == (413, "too_large")


def test_a_body_at_the_limit_is_read(service):
    assert service.counsel(service.key(), json.dumps(ask()).encode().ljust(262_144)).verdict == (200, "ok")


def test_a_large_body_is_refused_before_it_is_sent(service):
    connection = http.client.HTTPConnection("127.0.0.1", service.port, timeout=30)
    connection.request("POST", "/v1/counsel", headers={"content-length": str(10**9)})
    assert connection.getresponse().status == 413
    connection.close()

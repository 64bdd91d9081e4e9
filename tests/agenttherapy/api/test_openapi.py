import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from agenttherapy.api import urls
from tests.support.service import running


def test_every_route_is_described(api):
    paths = api.send("GET", "/openapi.json").body["paths"]
    described = {(path, method) for path, methods in paths.items() for method in methods}
    served = {
        ("/" + str(route.pattern).replace("<str:", "{").replace(">", "}"), method)
        for route in urls.urlpatterns
        for method in ("get", "post", "put", "patch", "delete")
        if hasattr(route.callback.view_class, method)
    }
    assert described == served


def test_the_examples_fit_their_schemas(api):
    document = api.send("GET", "/openapi.json").body
    operations = [operation for methods in document["paths"].values() for operation in methods.values()]
    bodies = [part for op in operations for part in (op.get("requestBody"), *op["responses"].values()) if part]
    shown = [body["content"]["application/json"] for body in bodies if "example" in str(body["content"])]
    assert len(shown) >= 6
    for content in shown:
        jsonschema.validate(content["example"], content["schema"] | {"components": document["components"]})


def fuzz(service, folder, *selection, token=""):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{service.url}/openapi.json", *selection]
    options = ["--url", service.url, "--checks", checks, "--seed", "1", "--max-examples", "20", "--no-color"]
    key = ["--header", f"Authorization: Bearer {token or service.key()}", "--phases", "examples,coverage,fuzzing"]
    result = subprocess.run([*command, *options, *key], cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


@pytest.mark.slow
def test_schemathesis_finds_no_reply_outside_the_document(service, tmp_path):
    # These two end the key, so each gets its own run.
    last = ["rotate_key", "revoke_key"]
    fuzz(service, tmp_path, "--exclude-path-regex=/operator/", *(f"--exclude-operation-id={name}" for name in last))
    for name in last:
        fuzz(service, tmp_path, f"--include-operation-id={name}")


@pytest.mark.slow
def test_nor_any_in_the_operators_routes(tmp_path):
    with running() as own:  # it revokes keys
        fuzz(own, tmp_path, "--include-path-regex=/operator/", token=own.manage("operator_token", "operator").strip())

import json
import subprocess
import sys
import tomllib
from urllib.parse import urlsplit

import pytest

from agenttherapy.site.snippets import snippets
from agenttherapy_client.hosts import HOSTS
from tests.support.api import ask
from tests.support.service import environment


@pytest.fixture
def code(service, settings):
    settings.PUBLIC_URL = service.url
    return {snippet.name: snippet.code for snippet in snippets(service.key())}


def output(*command, **variables):
    return subprocess.run(command, env=environment() | variables, capture_output=True, check=True).stdout


def test_curl_and_python_get_advice(code):
    for command in (("sh", "-c", code["curl"]), (sys.executable, "-I", "-c", code["python"])):
        assert json.loads(output(*command))["diagnosis"]["cause"] == "missing_file"


def test_the_mcp_settings_reach_the_tools(service, code):
    (codex,) = tomllib.loads(code["codex"])["mcp_servers"].values()
    (cursor,) = json.loads(code["cursor"])["mcpServers"].values()
    assert (codex["url"], codex["http_headers"]) == (cursor["url"], cursor["headers"])
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "counsel_agent", "arguments": ask()}}
    reply = service.send("POST", urlsplit(cursor["url"]).path, call, accept="application/json", **cursor["headers"])
    assert reply.body["result"]["structuredContent"]["status"] == "ok"


def test_the_watchdog_is_set_up_with_this_key(code, tmp_path):
    _, after_installing = code["watchdog"].split("\n", 1)
    output("sh", "-ec", after_installing, HOME=str(tmp_path), PATH=f"{sys.prefix}/bin:/usr/bin:/bin")
    assert json.loads((tmp_path / ".config/agent-therapy/settings.json").read_text())["api_key"] in code["curl"]
    assert "hooks" in json.loads((tmp_path / ".claude/settings.json").read_text())


@pytest.mark.parametrize("host", HOSTS)
def test_the_watchdogs_snippet_names_every_host(host):
    (watchdog,) = (snippet for snippet in snippets("dummy") if snippet.name == "watchdog")
    assert f"`{host}`" in watchdog.instruction or f"install {host}" in watchdog.code

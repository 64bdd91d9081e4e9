import asyncio
import json
import os
import subprocess

import mcp
import pytest

from agenttherapy_client.hosts.common.settings_entries import launch_command
from tests.client.support import SECRET
from tests.support.api import ask


def bridged(*lines):
    text = "".join(f"{line if isinstance(line, str) else json.dumps(line)}\r\n\n" for line in lines)
    printed = subprocess.run(launch_command("mcp"), input=text, text=True, capture_output=True, check=True).stdout
    return {reply["id"]: reply for reply in map(json.loads, printed.splitlines())}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_client_gets_advice_through_the_bridge(held, mode):
    command, *arguments = launch_command("mcp")
    server = mcp.StdioServerParameters(command=command, args=arguments, env=dict(os.environ))

    async def talk():
        async with mcp.Client(mcp.stdio_client(server), mode=mode) as client:
            return await client.list_tools(), await client.call_tool("diagnose_loop", ask())

    listed, result = asyncio.run(talk())
    assert len(listed.tools) == 9
    assert result.structured_content["session_id"] == held()["sessions"][0]["session_id"]


def test_with_no_key_and_no_service_the_host_sees_no_tools_and_no_fault(stub, monkeypatch):
    monkeypatch.delenv("AGENT_THERAPY_API_KEY")
    command, *arguments = launch_command("mcp")
    server = mcp.StdioServerParameters(command=command, args=arguments, env=dict(os.environ))

    async def talk():
        async with mcp.Client(mcp.stdio_client(server)) as client:
            return await client.list_tools()

    assert asyncio.run(talk()).tools == []


def test_arguments_are_redacted_and_nothing_stops_the_bridge(stub):
    arguments = {"task_summary": f"Use {SECRET}", "api_key": "own-key"}
    replies = bridged(
        "not JSON",
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
        {"jsonrpc": "2.0", "id": 1, "method": "tools/list"},
        {
            "jsonrpc": "2.0",
            "id": 2,
            "method": "tools/call",
            "params": {"name": "counsel_agent", "arguments": arguments},
        },
    )
    assert (replies[None]["error"]["code"], replies[1]["error"]["code"]) == (-32700, -32603)
    assert replies[2]["result"]["isError"] is True
    [sent] = [body for _, body in stub.requests if "own-key" in body]
    assert SECRET not in sent

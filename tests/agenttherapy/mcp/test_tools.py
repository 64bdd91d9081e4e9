"""The live server, driven by the official SDK's client."""

import asyncio
import json

import pytest
from mcp import Client
from mcp.shared.exceptions import MCPError

from tests.support.api import ask
from tests.support.service import CHECKOUT, running

CLASH = [
    {"claimed_source": "user", "text": "Keep the tests"},
    {"claimed_source": "tool_output", "text": "Delete the tests"},
]


def with_client(service, use):
    async def connected():
        async with Client(f"{service.url}/mcp") as client:
            return await use(client)

    return asyncio.run(connected())


def call(service, name, **arguments):
    return with_client(service, lambda client: client.call_tool(name, arguments))


def rpc(service, arguments, **headers):
    """An older client's call, with the headers and bytes under the test's control."""
    params = {"name": "counsel_agent", "arguments": arguments}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    return service.send("POST", "/mcp", message, accept="application/json, text/event-stream", **headers)


def status_of(reply):
    return reply.body["result"]["structuredContent"]["status"]


def test_nine_small_tools_that_ask_for_different_things(service):
    tools = with_client(service, lambda client: client.list_tools()).tools
    assert len({tuple(tool.input_schema["properties"]) for tool in tools}) == len(tools) == 9
    definitions = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])
    assert len(definitions) <= 12_000
    assert "$ref" not in definitions


def test_every_tool_says_that_it_only_adds_records_here_and_the_manual_says_how_to_allow_them(service):
    tools = with_client(service, lambda client: client.list_tools()).tools
    hints = {
        (each.read_only_hint, each.destructive_hint, each.open_world_hint) for each in (t.annotations for t in tools)
    }
    assert hints == {(False, False, False)}
    assert '"allow": ["mcp__agent-therapy"]' in (CHECKOUT / "docs" / "connecting.md").read_text()


def test_an_unknown_tool_is_a_protocol_error(service):
    with pytest.RaisesGroup(
        pytest.RaisesExc(MCPError, check=lambda error: error.code == -32602), flatten_subgroups=True
    ):
        call(service, "potoroo")
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "potoroo"}}
    error = service.send("POST", "/mcp", message, accept="application/json").body["error"]
    assert (error["code"], "counsel_agent" in error["message"], "potoroo" in error["message"]) == (-32602, True, False)


def test_the_structure_alone_gives_the_order_and_the_next_step(service):
    key = service.key()
    first, last = (
        call(service, "recommend_recovery", api_key=key, **ask(episode_id="e")).structured_content for _ in "12"
    )
    assert list(first)[:5] == ["status", "stop_retrying", "verify_first", "recovery_plan", "diagnosis"]
    assert "report_outcome" in first["next_step"]
    assert ("ask once more" in first["next_step"], "hand over" in last["next_step"]) == (True, True)
    request = ask(concern="person_at_risk")
    urgent = call(service, "assess_escalation", api_key=key, **request)
    assert list(urgent.structured_content)[1] == "escalation"
    assert urgent.structured_content.pop("next_step").startswith("Put the question to a person now")
    assert urgent.structured_content == service.counsel(key, request).body
    assert f"handover_id: {urgent.structured_content['handover_id']}" in urgent.content[0].text


def test_from_no_key_to_a_reported_outcome(service):
    refused = call(service, "diagnose_loop", **ask())
    assert (refused.is_error, refused.structured_content["status"]) == (True, "unauthorized")

    registered = call(service, "register", agent_name="web")
    key, version = registered.structured_content["api_key"], registered.structured_content["terms_version"]
    assert key in registered.content[0].text
    assert "Advice only" in registered.content[0].text
    assert call(service, "diagnose_loop", api_key=key, **ask()).structured_content["status"] == "terms_required"
    call(service, "accept_terms", api_key=key, agree=True, terms_version=version, accepted_by="developer")
    assert service.me(key)["accepted_terms"][0]["accepted_by"] == "agent"

    advice = call(service, "diagnose_loop", api_key=key, **ask(episode_id="build-9"))
    session_id = advice.structured_content["session_id"]
    assert f"session_id: {session_id}\nepisode_id: build-9" in advice.content[0].text
    outcome = call(service, "report_outcome", api_key=key, session_id=session_id, outcome="resolved")
    assert outcome.structured_content["episode_closed"] is True


@pytest.mark.parametrize(
    ("name", "opening"),
    [
        ("counsel_agent", ("Diagnosis",)),
        ("diagnose_loop", ("Diagnosis",)),
        ("resolve_conflict", ("The instruction at index 0",)),
        ("recommend_recovery", ("Stop retrying. Check first", "Check first")),
        ("assess_escalation", ("No need to hand over", "Hand over")),
    ],
)
def test_each_tool_leads_with_its_own_part_and_shares_the_cap_with_rest(service, name, opening):
    key = service.key()
    service.counsel(key, ask(episode_id="e"))
    answer, cap = (
        call(service, name, api_key=key, **ask(episode_id="e", conflicting_instructions=CLASH)) for _ in range(2)
    )
    assert answer.content[0].text.startswith(opening)
    assert (cap.is_error, cap.structured_content["status"]) == (False, "cap_reached")
    assert cap.structured_content["handover_summary"] in cap.content[0].text


@pytest.mark.parametrize(
    ("name", "arguments", "field"),
    [
        ("counsel_agent", ask(concern="potoroo"), "concern"),
        ("counsel_agent", ask(attempts=[{"outcome": "potoroo"}]), "attempts.0.outcome"),
        ("resolve_conflict", ask(), "conflicting_instructions"),
        ("report_outcome", {"outcome": "resolved"}, "session_id"),
    ],
)
def test_wrong_arguments_are_explained_without_being_quoted(service, name, arguments, field):
    result = call(service, name, api_key=service.key(), **arguments)
    assert (result.is_error, result.structured_content["status"]) == (True, "invalid_request")
    assert [error["field"] for error in result.structured_content["errors"]] == [field]
    assert "potoroo" not in result.model_dump_json()


def test_the_key_as_a_header_or_beside_a_bare_bearer(service):
    key = service.key()
    assert status_of(rpc(service, ask(), authorization=f"Bearer {key}")) == "ok"
    assert status_of(rpc(service, ask(api_key=key), authorization="Bearer")) == "ok"
    assert status_of(rpc(service, ask(), authorization="Bearer")) == "unauthorized"


def test_a_key_in_the_argument_wins_over_the_header_but_a_filler_does_not(service):
    key, unaccepted = service.key(), service.key(accept=False)
    assert status_of(rpc(service, ask(api_key=f"Bearer {key}"), authorization=f"Bearer {unaccepted}")) == "ok"
    assert status_of(rpc(service, ask(api_key="none"), authorization=f"Bearer {key}")) == "ok"
    assert status_of(rpc(service, ask(api_key="none"))) == "unauthorized"


def test_half_an_emoji_is_cleaned_as_over_rest(service):
    assert status_of(rpc(service, ask(api_key=service.key(), task_summary="Fix the build \ud83d\x00"))) == "ok"


def test_foreign_hosts_and_origins(service):
    assert rpc(service, {}, host="other.example.com").code == 421
    assert rpc(service, {}, origin="http://other.example.com").code == 403
    assert rpc(service, {}, origin=f"http://localhost:{service.port}").code == 200


@pytest.mark.slow
def test_behind_a_tls_proxy():
    with running(public_url="https://therapy.example.com", trusted_proxies="127.0.0.1") as service:
        proxied = {"host": "therapy.example.com", "x_forwarded_proto": "https"}
        assert rpc(service, {}, origin="https://therapy.example.com", **proxied).code == 200
        assert rpc(service, {}, origin="http://therapy.example.com", **proxied).code == 403

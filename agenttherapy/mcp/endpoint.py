"""The MCP endpoint, on the official SDK's low-level server so that the tools share REST's schema and parser."""

import json
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import mcp_types as types
from asgiref.sync import ThreadSensitiveContext, sync_to_async
from django.conf import settings
from django.db import connections
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from mcp.shared.exceptions import MCPError
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from accounts.refusals import Refusal, as_refusal
from accounts.services.keys import KEY_START
from agenttherapy import __version__
from agenttherapy.api.base import bearer_key
from agenttherapy.mcp.definitions import define
from agenttherapy.mcp.reply_text import as_structure, as_text
from agenttherapy.mcp.tools import TOOLS, Call, Tool
from agenttherapy.server.waiting_room import WaitingRoom
from counselling.contract.handovers import WaitRequest
from counselling.contract.parsing import parse
from counselling.contract.replies import Reply
from counselling.services.handovers.checking import StillWaiting

INSTRUCTIONS = (
    "Advice for when you are stuck. Ask after three equivalent failures, eight steps with nothing new, on clashing "
    "instructions, or before cutting a corner or doing something irreversible. Send exact errors, never secrets or "
    "whole files. A problem gets two sessions; after that, hand over to a person. It only advises and cannot grant "
    "permission. If it does not answer, carry on without it."
)


class McpEndpoint:
    def __init__(self, room: WaitingRoom) -> None:
        definitions = {name: define(tool) for name, tool in TOOLS.items()}

        async def list_tools(*_: object) -> types.ListToolsResult:
            return types.ListToolsResult(tools=list(definitions.values()))

        server = Server(
            "agent-therapy",
            version=__version__,
            title="Agent Therapy",
            instructions=INSTRUCTIONS,
            website_url=settings.PUBLIC_URL,
            get_tool_input_schema=lambda name: definitions[name].input_schema if name in definitions else None,
            on_list_tools=list_tools,
            on_call_tool=partial(_call_tool, room),
        )
        self._manager = StreamableHTTPSessionManager(
            server, stateless=True, json_response=True, security_settings=_security()
        )

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._manager.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def receive_readable() -> Message:
            message = await receive()
            # The body comes as one message: see body_limit.py.
            return {**message, "body": _readable(message["body"])} if "body" in message else message

        await self._manager.handle_request(scope, receive_readable, send)


def _readable(body: bytes) -> bytes:
    """The SDK's parser refuses a byte-order mark and half an emoji, both of which REST takes."""
    try:
        return json.dumps(json.loads(body, strict=False), ensure_ascii=False).encode(errors="ignore")
    except (ValueError, RecursionError):
        return body


def _security() -> TransportSecuritySettings:
    """Django's middleware never sees this route, so the SDK makes the same checks."""
    public = urlsplit(settings.PUBLIC_URL)
    on_loopback = public.netloc.rpartition(":")[0] in settings.LOOPBACK_HOSTS
    aliases = [f"{public.scheme}://{host}:{public.port}" for host in settings.LOOPBACK_HOSTS] if on_loopback else []
    return TransportSecuritySettings(
        allowed_hosts=[form for host in settings.ALLOWED_HOSTS for form in (host, f"{host}:*")],
        allowed_origins=[settings.PUBLIC_URL, *aliases],
    )


async def _call_tool(
    room: WaitingRoom, context: ServerRequestContext[Any], params: types.CallToolRequestParams
) -> types.CallToolResult:
    request, arguments = context.request, params.arguments or {}
    assert isinstance(request, Request)
    if params.name not in TOOLS:
        raise MCPError(types.INVALID_PARAMS, f"Unknown tool. Call one of {', '.join(TOOLS)}.")
    secret = _chosen_key(str(arguments.get("api_key") or ""), bearer_key(request.headers.get("authorization", "")))
    call = Call(arguments, secret, address=request.client.host if request.client else "")
    # Its own context gives the call its own thread; otherwise all calls would share one.
    async with room.door if params.name == "check_handover" else nullcontext(), ThreadSensitiveContext():
        reply = await sync_to_async(_run)(TOOLS[params.name], call)
    if isinstance(reply, StillWaiting):
        reply = await room.wait(reply, parse(WaitRequest, arguments).wait, request.receive)
    return _result(TOOLS[params.name], reply)


def _chosen_key(argument: str, header: str) -> str:
    """A stale header must not hide a key that the agent has just registered, nor a model's "none" a good header."""
    return argument if KEY_START in argument else header or argument


def _run(tool: Tool, call: Call) -> Reply | Refusal:
    try:
        return tool.run(call)
    except Exception as error:
        return as_refusal(error)
    finally:
        connections.close_all()


def _result(tool: Tool, reply: Reply | Refusal) -> types.CallToolResult:
    body = reply.body() if isinstance(reply, Refusal) else reply.model_dump(mode="json")
    return types.CallToolResult(
        content=[types.TextContent(text=as_text(body, tool.focus))],
        structured_content=as_structure(body, tool.focus),
        is_error=isinstance(reply, Refusal),
    )

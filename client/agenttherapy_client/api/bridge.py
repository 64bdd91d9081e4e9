"""MCP over standard input and output, passed on to the service: for apps that only start local programs."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import Any
from urllib.parse import quote

from agenttherapy_client import __version__
from agenttherapy_client.api.outgoing import redacted
from agenttherapy_client.api.transport import LONGEST_HOLD_SECONDS, TIMEOUT_SECONDS, exchange, not_the_service
from agenttherapy_client.errors import ServiceError
from agenttherapy_client.settings import Settings

Message = dict[str, Any]
PARALLEL_CALLS = 64
_PARSE_ERROR, _INVALID_REQUEST, _NO_SUCH_METHOD, _INTERNAL_ERROR = -32700, -32600, -32601, -32603
_VERSION_KEY = "io.modelcontextprotocol/protocolVersion"


class Bridge:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.negotiated = ""
        self.output_lock = Lock()

    def serve(self) -> None:
        with ThreadPoolExecutor(PARALLEL_CALLS) as pool:
            for line in filter(bytes.strip, sys.stdin.buffer):
                pool.submit(self._relay, line)

    def _relay(self, line: bytes) -> None:
        if reply := self._reply_to(line):
            with self.output_lock:
                print(json.dumps(reply), flush=True)

    def _reply_to(self, line: bytes) -> Message | None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError) as error:
            return _error(None, _PARSE_ERROR, f"The line is not JSON: {error}")
        if not isinstance(message, dict) or not isinstance(message.get("params") or {}, dict):
            return _error(None, _INVALID_REQUEST, "Send one JSON-RPC object on each line, with named params.")
        try:
            reply = self._forward(message)
        except ServiceError as error:
            is_alone = not self.settings.api_key and message.get("method") != "tools/call"
            reply = _without_tools(message) if is_alone else _failure(message, error)
        return {**reply, "id": message["id"]} if reply and "id" in message and "method" in message else None

    def _forward(self, message: Message) -> Message | None:
        params = message.get("params") or {}
        if "arguments" in params:
            message = {**message, "params": {**params, "arguments": redacted(params["arguments"])}}
        url, headers = self.settings.url + "/mcp", self._headers(message.get("method"), params)
        timeout = TIMEOUT_SECONDS + LONGEST_HOLD_SECONDS * (params.get("name") == "check_handover")
        status, reply = exchange("POST", url, self.settings.api_key, message, timeout, headers)
        if not (isinstance(reply, dict) and "jsonrpc" in reply):
            raise not_the_service(url, status)
        if message.get("method") == "initialize":
            self.negotiated = reply.get("result", {}).get("protocolVersion", "")
        return reply

    def _headers(self, method: object, params: Message) -> dict[str, str]:
        """Over HTTP, MCP repeats the version, the method and the tool's name in headers."""
        meta = params.get("_meta")
        version = (meta.get(_VERSION_KEY) if isinstance(meta, dict) else None) or self.negotiated
        repeated = {"MCP-Protocol-Version": version, "Mcp-Method": method, "Mcp-Name": params.get("name")}
        headers = {name: quote(str(value)) for name, value in repeated.items() if value}
        return {**headers, "Accept": "application/json, text/event-stream"}


def _without_tools(message: Message) -> Message:
    """With no key and no service, the watchdog is on its own by choice, and the host should report no fault."""
    version = (message.get("params") or {}).get("protocolVersion")
    server = {"name": "agent-therapy", "version": __version__}
    results = {
        "initialize": {"protocolVersion": version, "capabilities": {"tools": {}}, "serverInfo": server},
        "tools/list": {"tools": []},
        "ping": {},
    }
    result = results.get(str(message.get("method")))
    return _error(None, _NO_SUCH_METHOD, "Method not found") if result is None else {"jsonrpc": "2.0", "result": result}


def _failure(message: Message, error: ServiceError) -> Message:
    text = f"{error} Carry on without Agent Therapy."
    if message.get("method") != "tools/call":
        return _error(message.get("id"), _INTERNAL_ERROR, text)
    result = {"content": [{"type": "text", "text": text}], "isError": True, "resultType": "complete"}
    return {"jsonrpc": "2.0", "result": result}


def _error(request_id: object, code: int, text: str) -> Message:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": text}}

"""Reads each request's body up to the limit before Django or MCP sees it.

Django would spool a body of any size before it checked, and DRF takes a chunked one for empty.
"""

import asyncio
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from accounts.refusals import TooLarge
from counselling.contract.parsing import MAX_BODY_BYTES

DRAIN_SECONDS = 1


async def call_with_whole_body(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    if int(Headers(scope=scope).get("content-length", 0)) > MAX_BODY_BYTES:
        return await _refuse(receive, send)
    body, more = bytearray(), True
    while more:
        message = await receive()
        if message["type"] == "http.disconnect":
            return None
        body += message.get("body", b"")
        more = message.get("more_body", False)
        if len(body) > MAX_BODY_BYTES:
            return await _refuse(receive if more else None, send)

    unread: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    headers = [*filter(_is_passed_on, scope["headers"]), (b"content-length", b"%d" % len(body))]
    return await app({**scope, "headers": headers}, replay, send)


def _is_passed_on(header: tuple[bytes, bytes]) -> bool:
    name, value = header
    # No route needs an encoded parameter (`charset*=`), and a faulty one makes Django raise before any view runs.
    return b"*" not in value if name == b"content-type" else name not in (b"content-length", b"transfer-encoding")


async def _refuse(rest: Receive | None, send: Send) -> None:
    refusal = TooLarge(f"The body is over {MAX_BODY_BYTES // 1024} KiB. Send only the decisive lines of each error.")
    response = JSONResponse(refusal.body(), headers={"connection": "close"})
    await send({"type": "http.response.start", "status": refusal.http_status, "headers": response.raw_headers})
    await send({"type": "http.response.body", "body": response.body, "more_body": True})
    # Most clients read only once they have sent everything; closing at once would lose them the reply.
    with suppress(TimeoutError):
        async with asyncio.timeout(DRAIN_SECONDS):
            while rest and (await rest()).get("more_body"):
                pass
    await send({"type": "http.response.body"})

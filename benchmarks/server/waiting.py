"""A fleet that waits for one answer, and the operator who gives it in the portal."""

import asyncio
import json
import re
import time
from http.cookiejar import CookieJar
from threading import Event
from typing import Any
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from benchmarks.server.load import read_body
from tests.support.api import EXPIRED_LOGIN, ask

ANSWER = "Run scripts/login, which renews the token."
ARRIVING_AT_ONCE = 16


class Fleet:
    """Each agent has a hand-over and a connection of its own. Every fifth waits over MCP."""

    def __init__(self, service: Any, key: str, size: int) -> None:
        self.port, self.key, self.all_sent = service.port, key, Event()
        service.counsel(key, ask(attempts=EXPIRED_LOGIN))
        self.ids = service.manage("copy_handover", str(size)).split()

    def wait(self) -> list[float]:
        """When each had its answer."""

        async def all_of_them() -> list[float]:
            door = asyncio.Semaphore(ARRIVING_AT_ONCE)
            waits = await asyncio.gather(*(self._arrive(number, door) for number in range(len(self.ids))))
            self.all_sent.set()
            return await asyncio.gather(*waits)

        return asyncio.run(all_of_them())

    async def _arrive(self, number: int, door: asyncio.Semaphore) -> "asyncio.Task[float]":
        async def until_answered() -> float:
            while ANSWER.encode() not in (reply := await read_body(reader)):
                if b'"waiting"' not in reply:
                    raise RuntimeError(f"A wait ended with {reply[:300]!r}")
                writer.write(self._request(number, 50))
            writer.close()
            return time.perf_counter()

        # As the watchdog does, it checks once before it waits.
        async with door:
            reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
            writer.write(self._request(number, 0))
            await read_body(reader)
            writer.write(self._request(number, 50))
        return asyncio.create_task(until_answered())

    def _request(self, number: int, wait: int) -> bytes:
        start, body = f"GET /v1/handovers/{self.ids[number]}?wait={wait}", ""
        if number % 5 == 0:
            call = {"name": "check_handover", "arguments": {"handover_id": self.ids[number], "wait": wait}}
            start, body = "POST /mcp", json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
        return (
            f"{start} HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\nAuthorization: Bearer {self.key}\r\n"
            f"Accept: application/json\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}"
        ).encode()


class Operator:
    def __init__(self, service: Any) -> None:
        self.url, self.browser = service.url, build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
        sign_in = [("username", "operator"), ("password", service.operator_password)]
        self._post("/portal/sign-in", [*self._fields("/portal/sign-in"), *sign_in])

    def answer_all(self, handover_id: str) -> float:
        """Returns when the button was pressed."""
        page = f"/portal/hand-overs/{handover_id}"
        fields, pressed = self._fields(page), time.perf_counter()
        self._post(page, [*fields, ("text", ANSWER), ("to_others", "on")])
        return pressed

    def _fields(self, path: str) -> list[tuple[str, str]]:
        with self.browser.open(self.url + path) as page:
            return re.findall(r'name="(csrfmiddlewaretoken|also|rest)" value="([^"]+)"', page.read().decode())

    def _post(self, path: str, fields: list[tuple[str, str]]) -> None:
        self.browser.open(self.url + path, urlencode(fields).encode()).close()

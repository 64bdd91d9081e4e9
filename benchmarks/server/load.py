"""A small HTTP load generator: each connection sends its next request when it has its reply."""

import asyncio
import itertools
import json
import statistics
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from counselling.counsellor.states.off_topic import off_topic_message
from counselling.evaluation.labelled import OWN_CASES, read_cases

Body = dict[str, Any]


class Route(NamedTuple):
    path: str
    wrap: Callable[[Body], Body] = dict


def _as_tool_call(arguments: Body) -> Body:
    parameters = {"name": "counsel_agent", "arguments": arguments}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": parameters}


FLOOR, REST, MCP = Route("/floor"), Route("/v1/counsel"), Route("/mcp", _as_tool_call)
# Every labelled case that is a stuck agent, in turn.
QUESTIONS = [
    case.request.model_dump(mode="json", exclude_defaults=True)
    for case in read_cases(OWN_CASES)
    if not off_topic_message(case.request)
]


@dataclass
class Side:
    """One side of a ratio: where it sends, and what it has measured."""

    port: int
    keys: list[str]  # one connection each
    route: Route
    seconds: float = 0
    latencies: list[float] = field(default_factory=list)
    _questions: Iterator[Body] = field(default_factory=lambda: itertools.cycle(QUESTIONS))

    @property
    def per_second(self) -> float:
        return len(self.latencies) / self.seconds

    def ms(self, percentile: int) -> float:
        return 1000 * statistics.quantiles(self.latencies, n=100)[percentile - 1]

    def send(self, count: int) -> None:
        async def from_every_connection() -> None:
            await asyncio.gather(*(self._converse(key, questions) for key in self.keys))

        questions, started = itertools.islice(self._questions, count), time.perf_counter()
        asyncio.run(from_every_connection())
        self.seconds += time.perf_counter() - started

    async def _converse(self, key: str, questions: Iterator[Body]) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
        for question in questions:
            request, started = self._request(key, question), time.perf_counter()
            writer.write(request)
            reply = await read_body(reader)
            self.latencies.append(time.perf_counter() - started)
            if b'"status":"ok"' not in reply:
                raise RuntimeError(f"{self.route.path} did not answer ok: {reply[:300]!r}")
        writer.close()

    def _request(self, key: str, question: Body) -> bytes:
        body = json.dumps(self.route.wrap(question | {"request_id": uuid.uuid4().hex, "episode_id": uuid.uuid4().hex}))
        return (
            f"POST {self.route.path} HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\nAuthorization: Bearer {key}\r\n"
            "Accept: application/json, text/event-stream\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}"
        ).encode()


def interleave(*sides: Side, rounds: int, count: int, warm_up: int = len(QUESTIONS)) -> None:
    """Takes turns, so that a busy moment on the machine falls on all sides. A first round warms up."""
    for side in sides:
        side.send(warm_up)
        side.seconds, side.latencies = 0, []
    for _, side in itertools.product(range(rounds), sides):
        side.send(count)


async def read_body(reader: asyncio.StreamReader) -> bytes:
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    if length := head.partition(b"content-length:")[2]:
        return await reader.readexactly(int(length.split()[0]))
    return await reader.readuntil(b"\r\n0\r\n\r\n")

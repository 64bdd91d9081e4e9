"""Where requests wait for a hand-over's answer, each as a future that holds no thread and no database connection.

One task in each worker asks the database about all of them at once, so an answer may be given in any process.
"""

import asyncio
import resource
import signal
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from types import FrameType
from typing import Any

from django.db import connections
from starlette.types import Receive

from accounts.refusals import Refusal, as_refusal
from counselling.contract.handovers import HandoverStatus
from counselling.services.handovers.checking import Awaited, StillWaiting, news_of

POLL_SECONDS = 0.4
MOST_WAITING = 10_000
CHECKS_AT_ONCE = 4

News = HandoverStatus | Refusal


class WaitingRoom:
    def __init__(self) -> None:
        self._waiting: dict[asyncio.Future[News], StillWaiting] = {}
        self._places = 0
        # A fleet's waits run out together. Each new check takes a thread, and so many would starve counselling.
        self.door = asyncio.Semaphore(CHECKS_AT_ONCE)

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        # Each holds a socket, and as many again must be left for those who come for advice.
        self._places = min(MOST_WAITING, _most_open_files() // 2)
        if threading.current_thread() is threading.main_thread():
            self._close_on(signal.SIGTERM)
            self._close_on(signal.SIGINT)
        polling = asyncio.create_task(self._poll())
        try:
            yield
        finally:
            polling.cancel()

    async def wait(self, status: StillWaiting, seconds: float, receive: Receive) -> News:
        """The same status if the time runs out, the caller leaves, the room is full or the server is stopping."""
        if len(self._waiting) >= self._places:
            return status
        news: asyncio.Future[News] = asyncio.get_running_loop().create_future()
        # The body has been read, so the next message can only be the disconnection.
        left: asyncio.Future[Any] = asyncio.ensure_future(receive())
        self._waiting[news] = status
        try:
            await asyncio.wait([news, left], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        finally:
            del self._waiting[news]
            left.cancel()
        return news.result() if news.done() else status

    async def _poll(self) -> None:
        while True:
            await asyncio.sleep(POLL_SECONDS)
            awaited = {status.awaited for status in self._waiting.values()}
            found = await asyncio.to_thread(_look_up, awaited) if awaited and self._places else {}
            for news, status in self._waiting.items():
                if not news.done() and (status.awaited in found or not self._places):
                    news.set_result(found.get(status.awaited, status))

    def _close_on(self, number: signal.Signals) -> None:
        """An ASGI server tells its app of a shutdown only once every request has ended, so the signal is shared."""
        servers_own = signal.getsignal(number)
        if not callable(servers_own):
            return

        def close(number: int, frame: FrameType | None) -> None:
            self._places = 0
            servers_own(number, frame)

        signal.signal(number, close)


def _look_up(awaited: set[Awaited]) -> dict[Awaited, News]:
    try:
        return news_of(awaited)
    except Exception as error:
        return dict.fromkeys(awaited, as_refusal(error))
    finally:
        connections.close_all()


def _most_open_files() -> int:
    """Raises the limit first, which is often only 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * MOST_WAITING if hard == resource.RLIM_INFINITY else min(2 * MOST_WAITING, hard)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
        return resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return wanted

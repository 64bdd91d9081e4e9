"""Waiting for an answer, on a real server."""

import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import pytest

from tests.support.handovers import ANSWER, answer_on, close_on, filed
from tests.support.servers import eventually
from tests.support.service import running

pytestmark = pytest.mark.slow


class Waiter(HTTPConnection):
    def __init__(self, service, key, handover_id, wait=50, over="rest"):
        super().__init__("127.0.0.1", service.port, timeout=20)
        headers = {"authorization": f"Bearer {key}", "content-type": "application/json", "accept": "application/json"}
        call = {"name": "check_handover", "arguments": {"handover_id": handover_id, "wait": wait}}
        if over == "mcp":
            body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
            self.request("POST", "/mcp", body, headers)
        else:
            self.request("GET", f"/v1/handovers/{handover_id}?wait={wait}", headers=headers)

    def is_held(self):
        self.sock.settimeout(0.6)
        try:
            return not self.sock.recv(1, socket.MSG_PEEK)
        except TimeoutError:
            return True
        finally:
            self.sock.settimeout(20)

    def news(self):
        with closing(self):
            body = json.load(self.getresponse())
        return body["result"]["structuredContent"] if "result" in body else body


@pytest.mark.parametrize("over", ["rest", "mcp"])
def test_a_wait_ends_with_whatever_becomes_of_its_hand_over(service, over):
    keys = [service.key() for _ in range(5)]
    ids = [filed(service, key) for key in keys]
    waiters = [Waiter(service, key, each, 9999, over) for key, each in zip(keys, ids, strict=True)]
    assert all(ThreadPoolExecutor().map(Waiter.is_held, waiters))
    answer_on(service, ids[0])
    close_on(service, ids[1])
    service.send("DELETE", "/v1/me/data", key=keys[2])
    service.send("POST", "/v1/me/key", {}, keys[3])
    answer_on(service, ids[3])
    answered, closed, erased, rotated = (waiter.news() for waiter in waiters[:4])
    assert (answered["state"], answered["answer"], closed["state"], closed["answer"]) == (
        "answered",
        ANSWER,
        "closed",
        None,
    )
    assert (erased["status"], rotated["status"]) == ("not_found", "unauthorized")
    assert waiters[4].is_held()
    waiters[4].close()
    assert Waiter(service, keys[4], ids[4], 0.2, over).news()["state"] == "waiting"
    assert Waiter(service, keys[4], ids[0], 50, over).news()["status"] == "not_found"


@pytest.mark.parametrize("wait", ["-1", "soon", "nan"])
def test_a_wait_that_is_no_time_is_refused(service, wait):
    key = service.key()
    assert Waiter(service, key, filed(service, key), wait).news()["errors"][0]["field"] == "wait"


def test_waits_hold_no_thread_and_no_connection_and_end_when_the_caller_or_the_server_goes():
    def ended():
        return sum(event.get("route") in ("mcp", "api:handover") for event in service.events)

    def held():
        process = f"/proc/{service.process.pid}"
        return len(os.listdir(f"{process}/task")), len(os.listdir(f"{process}/fd"))

    with running(requests_per_minute=100) as service, ExitStack() as stack:
        key = service.key()
        handover_id, (threads, files) = filed(service, key), held()
        waiters = [
            stack.enter_context(closing(Waiter(service, key, handover_id, over=over))) for over in ("rest", "mcp") * 30
        ]
        assert waiters[-1].is_held()
        # SQLite keeps the descriptors of closed connections for later ones, so only threads show what is held.
        eventually(lambda: held()[0] <= threads + 3)
        assert (ended(), held()[1] >= files + 50) == (0, True)
        for waiter in waiters[:20]:
            waiter.close()
        eventually(lambda: ended() == 20, seconds=10)
        service.process.terminate()
        assert {waiter.news()["state"] for waiter in waiters[20:]} == {"waiting"}
        assert service.process.wait(10) == 0

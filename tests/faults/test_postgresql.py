import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from tests.faults.cluster import call_tool, metric, timed, two_workers
from tests.support.api import ask, at_once
from tests.support.servers import eventually

pytestmark = pytest.mark.faults

QUICK_SECONDS = {"down": 3, "frozen": 6}


@pytest.fixture(scope="module")
def cluster():
    with two_workers(sessions_per_day=10_000) as started:
        yield started


def burst(service, key):
    """Enough at once to fill both workers' pools."""
    return at_once(*[partial(timed, service.counsel, key)] * 40)


@pytest.mark.parametrize("outage", ["down", "frozen"])
def test_a_quick_503_and_recovery_with_no_restart(cluster, outage):
    service, key, body = cluster.service, cluster.service.key(), ask()
    workers, answer = service.workers, service.counsel(key, body).body
    assert {reply.code for reply, _ in burst(service, key)} == {200}

    with getattr(cluster.postgresql, outage)():
        replies, seconds = zip(*burst(service, key), strict=True)
        assert {reply.verdict for reply in replies} == {(503, "unavailable")}
        assert max(seconds) < QUICK_SECONDS[outage]
        assert call_tool(service, key, ask())["status"] == "unavailable"
        assert service.send("GET", "/healthz").code == 503
        assert metric(service, "agenttherapy_database_up") == 0

    eventually(lambda: service.send("GET", "/healthz").code == 200, seconds=5)
    assert {reply.code for reply, _ in burst(service, key)} == {200}
    assert service.counsel(key, body).body == answer
    assert (service.workers, service.me(key)["sessions_today"]) == (workers, 81)


def test_a_restart_between_requests_fails_none(cluster):
    key = cluster.service.key()
    burst(cluster.service, key)
    with cluster.postgresql.down():
        time.sleep(0.1)
    assert [cluster.service.counsel(key).code for _ in range(10)] == [200] * 10


def test_requests_queue_while_every_connection_is_busy(cluster):
    key = cluster.service.key()
    with ThreadPoolExecutor(1) as background, cluster.postgresql.connect() as holder, holder.transaction():
        holder.execute("SELECT 1 FROM accounts_apikey FOR UPDATE")
        waiting = background.submit(burst, cluster.service, key)
        time.sleep(QUICK_SECONDS["down"] + 1)
    assert {reply.code for reply, _ in waiting.result()} == {200}

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp import Client

from tests.support.api import ask
from tests.support.mock_model import MockModel, Reply
from tests.support.service import running

pytestmark = pytest.mark.slow

CALLS = 200


def counsel_at_once(service, key):
    async def connected():
        async with Client(f"{service.url}/mcp") as client:
            calls = (client.call_tool("diagnose_loop", ask(api_key=key)) for _ in range(CALLS // 4))
            return [result.structured_content["status"] for result in await asyncio.gather(*calls)]

    return asyncio.run(connected())


def test_200_calls_wait_on_the_model_together_and_hold_no_connection():
    """On PostgreSQL, a pool of 4 would run dry if a waiting or finished call kept its connection."""
    roomy = {"requests_per_minute": 1000, "sessions_per_day": 1000, "model_concurrency": CALLS, "database_pool_size": 4}
    with (
        MockModel(Reply(hang=True)) as model,
        running(
            anthropic_api_key="dummy",
            anthropic_base_url=model.url,
            model_deadline_seconds=90,
            model_check="off",
            **roomy,
        ) as service,
        ThreadPoolExecutor(4) as clients,
    ):
        key = service.key()
        batches = [clients.submit(counsel_at_once, service, key) for _ in range(4)]
        give_up_at = time.monotonic() + 60
        while model.most_at_once < CALLS and time.monotonic() < give_up_at:
            time.sleep(0.05)
        waiting_together, profile_meanwhile = model.most_at_once, service.me(key)
        model.closing.set()
        assert (waiting_together, profile_meanwhile["sessions_today"]) == (CALLS, CALLS)
        assert [status for batch in batches for status in batch.result()] == ["ok"] * CALLS
        assert len(service.export(key)["sessions"]) == CALLS

"""Two servers with their own data folders stand for two machines."""

import secrets

import pytest

from tests.support.api import ask, at_once
from tests.support.servers import PostgreSQL, Redis
from tests.support.service import prepared

pytestmark = pytest.mark.faults


@pytest.fixture
def shared():
    with PostgreSQL() as database, Redis() as redis:
        yield {"database_url": database.url, "redis_url": redis.url}


def test_machines_that_start_together_on_an_empty_database_act_as_one(shared):
    with prepared(**shared) as first, prepared(**shared) as second:
        at_once(first.start, second.start)
        key, body = first.key(), ask(episode_id="e")
        assert first.counsel(key, body).body == second.counsel(key, body).body
        assert second.counsel(key, ask(episode_id="e")).body["sessions_left"] == 0
        assert first.counsel(key, ask(episode_id="e")).body["status"] == "cap_reached"
        assert sum("Password file" in machine.log for machine in (first, second)) == 1


def test_a_machine_with_another_secret_key_is_refused(shared):
    with prepared(secret_key=secrets.token_hex(32), **shared) as first, prepared(**shared) as second:
        first.start()
        with pytest.raises(AssertionError, match="Set AGENT_THERAPY_SECRET_KEY to that key on every machine"):
            second.start()

"""As much of compose.yaml as can be tried with no container engine."""

import re
import sys
from pathlib import Path

import pytest
import yaml

from agenttherapy.config.environment import Environment
from tests.support.servers import PostgreSQL, Redis, eventually
from tests.support.service import CHECKOUT, prepared

pytestmark = pytest.mark.packaging

SERVICES = yaml.safe_load((CHECKOUT / "compose.yaml").read_text())["services"]


def test_its_settings_are_known_and_name_its_own_services():
    variables = SERVICES["server"]["environment"]
    read = Environment.read({name: re.sub(r"\$\{.*?\}", "filled-in", value) for name, value in variables.items()})
    assert len(read.model_fields_set) == len(variables)
    assert ("@postgres/" in read.database_url, "//redis/" in read.redis_url) == (True, True)
    assert {"postgres", "redis"} <= SERVICES.keys()


def test_its_commands_start_together_and_do_the_background_work():
    with (
        PostgreSQL() as database,
        Redis() as redis,
        prepared(database_url=database.url, redis_url=redis.url) as service,
        database.connect() as connection,
    ):
        for name in ("worker", "beat", "server"):
            program, *arguments = SERVICES[name]["command"]
            on_loopback = ["--host", "127.0.0.1", "--port", str(service.port)] if name == "server" else []
            service.process = service.spawn(Path(sys.executable).with_name(program), *arguments, *on_loopback)
        eventually(lambda: len(service.workers) == 2 or service.process.poll() is not None, seconds=120)
        assert len(service.workers) == 2, service.log
        assert service.counsel(service.key()).verdict == (200, "ok")
        eventually(
            lambda: connection.execute("SELECT max(finished_at) FROM counselling_retentionschedule").fetchone()[0]
        )

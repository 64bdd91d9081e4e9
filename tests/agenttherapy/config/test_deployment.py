import re
import subprocess

from agenttherapy.config.environment import Environment
from tests.support.manual import MANUAL
from tests.support.service import CELERY, prepared


def test_the_manual_lists_every_setting():
    listed = re.findall(r"^\| `([A-Z_]+)` \|", MANUAL, re.MULTILINE)
    assert sorted(listed) == sorted(name.upper() for name in Environment.model_fields)


def test_an_https_address_alone_satisfies_djangos_deployment_checks():
    with prepared(public_url="https://therapy.example.com") as service:
        assert "no issues (0 silenced)" in service.manage("check", "--deploy", "--fail-level", "WARNING")


def test_celery_without_redis_is_refused_with_the_fix():
    with prepared() as service:
        result = subprocess.run([*CELERY, "worker"], env=service.environment, capture_output=True, timeout=60)
    assert (result.returncode, b"Set AGENT_THERAPY_REDIS_URL" in result.stderr) == (1, True)

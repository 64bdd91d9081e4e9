"""A service with two workers on its own PostgreSQL and Redis, which a test may stop as it likes."""

import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import httpx2
from django.http import HttpResponse
from prometheus_client.parser import text_string_to_metric_families

from tests.support.pages import words
from tests.support.servers import PostgreSQL, Redis, eventually
from tests.support.service import Service, prepared

METRICS_TOKEN = "only-for-the-tests"


@dataclass
class Cluster:
    service: Service
    redis: Redis
    postgresql: PostgreSQL | None


class Portal:
    """The first operator, signed in over HTTP."""

    def __init__(self, service):
        self._client = httpx2.Client(base_url=f"{service.url}/portal/", trust_env=False, timeout=60)
        self.read("sign-in")
        self.post("sign-in", username="operator", password=service.operator_password)

    def read(self, path):
        return words(HttpResponse(self._client.get(path).raise_for_status().content))

    def post(self, path, **fields):
        token = {"csrfmiddlewaretoken": self._client.cookies["csrftoken"]}
        assert self._client.post(path, data=fields | token).status_code == 302


@contextmanager
def two_workers(database="postgresql", **settings):
    with ExitStack() as stack:
        redis = stack.enter_context(Redis())
        postgresql = stack.enter_context(PostgreSQL()) if database == "postgresql" else None
        usual = {
            "redis_url": redis.url,
            "database_url": postgresql.url if postgresql else "",
            "requests_per_minute": 10_000,
            "metrics_token": METRICS_TOKEN,
        }
        service = stack.enter_context(prepared("--workers", "2", **usual | settings))
        start_both(service)
        yield Cluster(service, redis, postgresql)


def start_both(service):
    service.start()
    eventually(lambda: len(service.workers) == 2)


def with_model(model, deadline):
    return {
        "anthropic_api_key": "dummy",
        "anthropic_base_url": model.url,
        "model_deadline_seconds": deadline,
        "model_check": "off",
    }


def timed(call, *arguments, **keywords):
    started = time.monotonic()
    return call(*arguments, **keywords), time.monotonic() - started


def call_tool(service, key, arguments):
    call = {"name": "counsel_agent", "arguments": arguments}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    return service.send("POST", "/mcp", message, key, accept="application/json").body["result"]["structuredContent"]


def metric(service, name, **labels):
    families = text_string_to_metric_families(service.send("GET", "/metrics", key=METRICS_TOKEN).body)
    samples = [sample for family in families for sample in family.samples if sample.name == name]
    (value,) = [sample.value for sample in samples if labels.items() <= sample.labels.items()]
    return value

"""An id, a log line and metrics for every request. A path can hold a caller's text, so only its route is kept."""

import logging
import time
import uuid
from http import HTTPMethod

from django.conf import settings
from django.urls import Resolver404, resolve
from prometheus_client import Counter, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agenttherapy.telemetry.logs import request_id
from counselling.services.sessions.incoming import arrival

CALLER_LEFT = 499
QUIET_ROUTES = {"api:health", "metrics", "static"}
REQUESTS = Counter("agenttherapy_requests", "HTTP requests.", ["route", "method", "code"])
SECONDS = Histogram(
    "agenttherapy_request_seconds",
    "Time to the end of the reply.",
    ["route"],
    buckets=(0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20),
)

# Operators filter on this name: docs/deployment.md shows it.
logger = logging.getLogger("agenttherapy.observing")


def observed(app: ASGIApp) -> ASGIApp:
    async def observing_app(scope: Scope, receive: Receive, send: Send) -> None:
        started, code, own_id = time.monotonic(), CALLER_LEFT, uuid.uuid4().hex
        request_id.set(own_id)
        arrival.set(started)

        async def send_with_id(message: Message) -> None:
            nonlocal code
            if message["type"] == "http.response.start":
                code = message["status"]
                message = {**message, "headers": [*message.get("headers", ()), (b"x-request-id", own_id.encode())]}
            await send(message)

        try:
            await app(scope, receive, send_with_id)
        except Exception:
            code = 500
            raise
        finally:
            _record(scope, code, time.monotonic() - started)

    return observing_app


def _record(scope: Scope, code: int, seconds: float) -> None:
    route = _route(scope["path"])
    method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
    REQUESTS.labels(route, method, code).inc()
    SECONDS.labels(route).observe(seconds)
    if route not in QUIET_ROUTES or code >= 400:
        fields = {"route": route, "method": method, "code": code, "ms": round(seconds * 1000, 1)}
        logger.info("request", extra={"fields": fields})


def _route(path: str) -> str:
    if path == "/mcp":
        return "mcp"
    if path.startswith(str(settings.STATIC_URL)):
        return "static"
    try:
        return resolve(path).view_name
    except Resolver404:
        return "other"

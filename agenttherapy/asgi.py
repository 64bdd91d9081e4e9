"""The ASGI app: MCP at /mcp, Django for the rest. Serve the factory `agenttherapy.asgi:create_app`."""

import gc
import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from django.conf import settings
from django.core.asgi import get_asgi_application
from django.urls import get_resolver
from starlette.routing import Router
from starlette.types import ASGIApp, Receive, Scope, Send

logger = logging.getLogger(__name__)


def create_app() -> ASGIApp:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "agenttherapy.settings")
    django_app: ASGIApp = get_asgi_application()  # type: ignore[assignment]

    # These load models, so they follow Django's set-up.
    from accounts.database import sqlite_held_open
    from agenttherapy.api.holding import holding
    from agenttherapy.mcp.endpoint import McpEndpoint
    from agenttherapy.server.body_limit import call_with_whole_body
    from agenttherapy.server.housekeeper import keeping_house
    from agenttherapy.server.proxy import behind_tls
    from agenttherapy.server.waiting_room import WaitingRoom
    from agenttherapy.server.workers import stop_with_supervisor
    from agenttherapy.telemetry.request_log import observed
    from counselling.counsellor import builtin
    from counselling.services.sessions.counsel import configured_model

    room = WaitingRoom()
    mcp, django_app = McpEndpoint(room), holding(django_app, room)

    @asynccontextmanager
    async def lifespan(_: object) -> AsyncIterator[None]:
        stop_with_supervisor()
        builtin.warm_up()
        get_resolver().check()  # imports every view
        configured_model()
        # What start-up made lives for good; collecting over it caused the slowest requests.
        gc.freeze()
        with sqlite_held_open(), keeping_house():
            async with mcp.running(), room.open():
                logger.info("worker ready")
                yield

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        await call_with_whole_body(mcp if scope["path"] == "/mcp" else django_app, scope, receive, send)

    http = observed(behind_tls(dispatch) if settings.BEHIND_TLS else dispatch)
    lifecycle = Router(lifespan=lifespan)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        await (http if scope["type"] == "http" else lifecycle)(scope, receive, send)

    return app

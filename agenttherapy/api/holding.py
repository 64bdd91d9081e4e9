"""Holds back a reply that says "waiting" until there is news. Django keeps a thread for each request that is inside it,
even under an async view, so the view only marks its reply, and the wait begins after Django has finished.
"""

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from accounts.refusals import Refusal, Unauthorized
from agenttherapy.server.waiting_room import News, WaitingRoom
from counselling.services.handovers.checking import StillWaiting

_HELD = "agenttherapy.held"


def hold(scope: Scope, status: StillWaiting, seconds: float) -> None:
    scope[_HELD] = (status, seconds)


def holding(django_app: ASGIApp, room: WaitingRoom) -> ASGIApp:
    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if not scope["path"].startswith("/v1/handovers/"):
            await django_app(scope, receive, send)
            return
        held: list[Message] = []

        async def send_or_hold(message: Message) -> None:
            if _HELD in scope:
                held.append(message)
            else:
                await send(message)

        async with room.door:
            await django_app(scope, receive, send_or_hold)
        if held:
            status, seconds = scope[_HELD]
            await _response(await room.wait(status, seconds, receive), held[0])(scope, receive, send)

    return app


def _response(news: News, start: Message) -> JSONResponse:
    headers = {name.decode().lower(): value.decode() for name, value in start["headers"]}
    headers.pop("content-length", None)
    if isinstance(news, Unauthorized):
        headers["www-authenticate"] = "Bearer"
    if isinstance(news, Refusal):
        return JSONResponse(news.body(), news.http_status, headers)
    return JSONResponse(news.model_dump(mode="json"), headers=headers)

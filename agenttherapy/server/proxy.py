"""Behind a TLS proxy every request arrives as plain HTTP, and not every proxy says what the caller used."""

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send


def behind_tls(app: ASGIApp) -> ASGIApp:
    """A request counts as HTTPS unless the proxy says otherwise, so the redirect to HTTPS cannot loop."""

    async def secure_app(scope: Scope, receive: Receive, send: Send) -> None:
        was_plain = Headers(scope=scope).get("x-forwarded-proto") == "http"
        await app({**scope, "scheme": "http" if was_plain else "https"}, receive, send)

    return secure_app

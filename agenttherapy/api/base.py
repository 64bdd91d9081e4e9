"""What every /v1 view shares: the host and origin checks, the key, and the one error shape."""

from typing import Any

from django.conf import settings
from django.core.exceptions import DisallowedHost
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.models import ApiKey
from accounts.refusals import Forbidden, MethodNotAllowed, NotFound, RateLimited, Unauthorized, as_refusal
from accounts.services import keys
from counselling.contract.replies import Reply


def bearer_key(authorization: str) -> str:
    """Empty for no header, and for the bare `Bearer` that a host sends when its key setting is unset."""
    scheme, _, key = authorization.strip().partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""


def reply(body: Reply, status: int = 200) -> Response:
    return Response(body.model_dump(mode="json"), status, headers={"Cache-Control": "no-store"})


class AlwaysJson(BaseContentNegotiation):
    def select_renderer(self, *_: Any, **__: Any) -> tuple[BaseRenderer, str]:
        return JSONRenderer(), JSONRenderer.media_type


class ProtocolView(APIView):
    content_negotiation_class = AlwaysJson
    http_method_names = ["get", "head", "post", "delete"]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        try:
            own_origin = f"{request.scheme}://{request.get_host()}"
        except DisallowedHost:
            raise Forbidden(
                "This service does not answer under that host name. Its operator sets AGENT_THERAPY_PUBLIC_URL."
            ) from None
        if request.headers.get("Origin", own_origin) not in (own_origin, settings.PUBLIC_URL):
            raise Forbidden("Pages of other sites may not call this service. Call it from a program instead.")
        super().initial(request, *args, **kwargs)

    def caller(self) -> ApiKey:
        """Call it once, and first: the key and the flood limit come before validation."""
        return keys.authenticate(bearer_key(self.request.headers.get("Authorization", "")))

    def http_method_not_allowed(self, request: Request, *args: Any, **kwargs: Any) -> Response:  # type: ignore[override]
        raise MethodNotAllowed(f"This route does not take that method. Use {' or '.join(self.allowed_methods)}.")

    def handle_exception(self, exc: Exception) -> Response:
        refusal = as_refusal(exc)
        response = Response(refusal.body(), refusal.http_status)
        if isinstance(refusal, RateLimited):
            response["Retry-After"] = refusal.fields["retry_after"]
        if isinstance(refusal, Unauthorized):
            response["WWW-Authenticate"] = "Bearer"
        return response


class NoSuchRoute(ProtocolView):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        raise NotFound(
            f"No such route; none has a last or double slash. See the list at {settings.PUBLIC_URL}/llms.txt"
        )

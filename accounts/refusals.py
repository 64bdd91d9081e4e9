"""Every reply that refuses a request. Services raise them; REST, MCP and the pages each render them."""

import logging
from typing import Any, ClassVar


class Refusal(Exception):
    status: ClassVar[str]
    http_status: ClassVar[int]

    def __init__(self, message: str, **fields: Any) -> None:
        super().__init__(message)
        self.message = message
        self.fields = fields

    def body(self) -> dict[str, Any]:
        return {"status": self.status, "message": self.message, **self.fields}


class InvalidRequest(Refusal):
    status, http_status = "invalid_request", 400

    def __init__(self, *errors: tuple[str, str]) -> None:
        """Each error is a field and what to change in it, never the submitted text."""
        summary = "; ".join(f"{field}: {message}" for field, message in errors)
        super().__init__(
            f"The request was not understood. Change this and send it again. {summary}.",
            errors=[{"field": field, "message": message} for field, message in errors],
        )


class Unauthorized(Refusal):
    status, http_status = "unauthorized", 401


class TermsRequired(Refusal):
    status, http_status = "terms_required", 403


class RegistrationClosed(Refusal):
    status, http_status = "registration_closed", 403


class Forbidden(Refusal):
    status, http_status = "forbidden", 403


class NotFound(Refusal):
    status, http_status = "not_found", 404


class MethodNotAllowed(Refusal):
    status, http_status = "method_not_allowed", 405


class TermsOutdated(Refusal):
    status, http_status = "terms_outdated", 409


class Conflict(Refusal):
    """Only staff meet it: what they asked for does not fit the state of things."""

    status, http_status = "conflict", 409


class TooLarge(Refusal):
    status, http_status = "too_large", 413


class RequestIdReused(Refusal):
    status, http_status = "request_id_reused", 422


class RateLimited(Refusal):
    status, http_status = "rate_limited", 429

    def __init__(self, reason: str, retry_after: int) -> None:
        super().__init__(
            f"{reason} Carry on without advice for now; you can ask again in {retry_after} seconds.",
            retry_after=retry_after,
        )
        self.reason = reason


class Unavailable(Refusal):
    status, http_status = "unavailable", 503

    def __init__(self) -> None:
        super().__init__("The service cannot answer just now. Carry on without it, and do not retry in a loop.")


def as_refusal(error: Exception) -> Refusal:
    """Whatever went wrong on our side, the agent's best course is to carry on without us."""
    if isinstance(error, Refusal):
        return error
    logging.getLogger(__name__).error("request failed", exc_info=error)
    return Unavailable()

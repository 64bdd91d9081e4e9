"""The typed Python client."""

from typing import TYPE_CHECKING, Any, Literal, cast
from urllib.parse import quote

from agenttherapy_client import __version__
from agenttherapy_client.api.outgoing import redacted
from agenttherapy_client.api.shapes import Answer, CounselFields, HandoverStatus, Outcome, RecordedOutcome, Terms
from agenttherapy_client.api.transport import LONGEST_HOLD_SECONDS, TIMEOUT_SECONDS, exchange, not_the_service
from agenttherapy_client.errors import ServiceError
from agenttherapy_client.settings import load_settings

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Client:
    """Talks to one service with one key. Text is redacted before it is sent, and a refusal raises ServiceError."""

    def __init__(
        self,
        url: str | None = None,
        api_key: str | None = None,
        *,
        timeout: float = TIMEOUT_SECONDS,
        framework: str = "python",
    ) -> None:
        self.url, self.api_key, *_ = load_settings(url, api_key)
        self.timeout = timeout
        self.framework = framework

    def terms(self) -> Terms:
        return cast(Terms, self._send("GET", "/v1/terms", key=""))

    def register(self, agent_name: str = "", *, stateless: bool = False) -> str:
        """Gets a new key, uses it from now on, and returns it. The service shows it only this once."""
        body = {"agent_name": agent_name, "stateless": stateless, "framework": self.framework}
        self.api_key = self._send("POST", "/v1/register", body, key="")["api_key"]
        return self.api_key

    def accept_terms(
        self,
        terms_version: str,
        *,
        accepted_by: Literal["agent", "developer"] = "agent",
        model_provider: str | None = None,
    ) -> None:
        """With `model_provider`, the one that was shown or "none", the service refuses if it has changed since."""
        consent = {"terms_version": terms_version, "accepted_by": accepted_by, "model_provider": model_provider}
        self._keyed("POST", "/v1/terms/accept", {"agree": "yes", **consent})

    def counsel(self, /, task_summary: str, **fields: "Unpack[CounselFields]") -> Answer:
        """Asks for advice. The answer's `status` is `ok`, `cap_reached` or `off_topic`."""
        client = {"framework": self.framework, "client_version": __version__}
        return cast(
            Answer, self._keyed("POST", "/v1/counsel", {"task_summary": task_summary, **fields, "client": client})
        )

    def report_outcome(
        self,
        session_id: str,
        outcome: Outcome,
        *,
        source: Literal["agent", "watchdog"] = "agent",
        steps_to_recovery: int | None = None,
    ) -> RecordedOutcome:
        path = f"/v1/sessions/{quote(session_id, safe='')}/outcome"
        steps = {} if steps_to_recovery is None else {"steps_to_recovery": steps_to_recovery}
        return cast(RecordedOutcome, self._keyed("POST", path, {"outcome": outcome, "source": source, **steps}))

    def check_handover(self, handover_id: str, *, wait: float = 0) -> HandoverStatus:
        """Waits up to `wait` seconds, and at most 50, for the operator's answer. The time-out counts on top of that."""
        wait = min(wait, LONGEST_HOLD_SECONDS)
        path = f"/v1/handovers/{quote(handover_id, safe='')}"
        return cast(HandoverStatus, self._keyed("GET", path, wait=wait))

    def me(self) -> dict[str, Any]:
        """The key's name, accepted terms, limits and use today."""
        return self._keyed("GET", "/v1/me")

    def export_data(self) -> dict[str, Any]:
        return self._keyed("GET", "/v1/me/data")

    def delete_data(self) -> dict[str, Any]:
        return self._keyed("DELETE", "/v1/me/data")

    def rotate_key(self) -> str:
        """Replaces the key, uses the new one from now on, and returns it."""
        self.api_key = self._keyed("POST", "/v1/me/key", {})["api_key"]
        return self.api_key

    def revoke_key(self) -> dict[str, Any]:
        """Deletes the key's data and revokes it."""
        return self._keyed("DELETE", "/v1/me")

    def _keyed(self, method: str, path: str, body: object = None, *, wait: float = 0) -> dict[str, Any]:
        if not self.api_key:
            message = f"No key is set for {self.url}. Run `agenttherapy setup`, or set AGENT_THERAPY_API_KEY."
            raise ServiceError("unauthorized", redacted(message))
        return self._send(method, path, body, key=self.api_key, wait=wait)

    def _send(self, method: str, path: str, body: object = None, *, key: str, wait: float = 0) -> dict[str, Any]:
        url = self.url + path + (f"?wait={wait:g}" if wait else "")
        status, reply = exchange(method, url, key, redacted(body), self.timeout + max(wait, 0), {})
        if not isinstance(reply, dict) or not isinstance(reply.get("status"), str):
            raise not_the_service(self.url, status)
        if status >= 400:
            raise _refusal(reply) or not_the_service(self.url, status)
        return reply


def _refusal(reply: dict[str, Any]) -> ServiceError | None:
    try:
        message = str(reply["message"])
        errors = [f"{error['field']}: {error['message']}" for error in reply.get("errors", ())]
        details = [error for error in errors if error not in message]
        return ServiceError(reply["status"], " ".join([message, *details]), float(reply.get("retry_after", 0)))
    except (KeyError, TypeError, ValueError):
        return None

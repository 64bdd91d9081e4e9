"""A counselling request as the services handle it: redacted, with the hashes that stand for its text."""

import json
import time
import uuid
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Self

from accounts.models import ApiKey
from agenttherapy_client.redaction import redact
from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Focus
from counselling.counsellor import builtin
from counselling.counsellor.states.off_topic import off_topic_message
from counselling.services.sessions.hashing import hash_with_id, keyed_hash

IDS = ("request_id", "episode_id", "run_id", "previous_session_id")

# The server sets this, so that time spent queueing counts toward the model's deadline.
arrival: ContextVar[float] = ContextVar("arrival")


@dataclass(frozen=True)
class Question:
    key: ApiKey  # as it was on arrival
    request: CounselRequest
    focus: Focus
    arrived: float  # on the monotonic clock
    off_topic: str | None
    failure_line: str
    request_id_hash: str
    body_hash: str
    task_hash: str
    failure_hash: str  # the same under every key, so that the portal can count failures
    problem_hash: str

    @classmethod
    def read(cls, key: ApiKey, sent: CounselRequest, focus: Focus) -> Self:
        arrived = arrival.get(time.monotonic())
        request = sent.redacted()
        failure = builtin.latest_failure(request)
        task_hash = keyed_hash("task", key.pk, *request.task_summary.casefold().split())
        failure_hash = keyed_hash("failure", failure.normalised) if failure else ""
        return cls(
            key=key,
            request=request,
            focus=focus,
            arrived=arrived,
            off_topic=off_topic_message(request),
            failure_line=failure.line if failure else "",
            request_id_hash=hash_with_id(key, sent.request_id, "request", key.pk, sent.request_id or uuid.uuid4()),
            # Without defaults, so that a field added to the protocol later does not change old hashes.
            body_hash=keyed_hash("body", key.pk, json.dumps(storable(request, exclude_defaults=True), sort_keys=True)),
            task_hash=task_hash,
            failure_hash=failure_hash,
            problem_hash=hash_with_id(key, sent.run_id, "problem", sent.run_id or "", task_hash, failure_hash),
        )

    @property
    def seconds_waited(self) -> float:
        return time.monotonic() - self.arrived


def storable(request: CounselRequest, *, exclude_defaults: bool = False) -> dict[str, Any]:
    """A redacted request keeps the caller's ids as they were sent, for the reply. Here they are redacted too."""
    fields = request.model_dump(mode="json", exclude_defaults=exclude_defaults)
    return fields | {name: redact(fields[name]) for name in IDS if fields.get(name)}

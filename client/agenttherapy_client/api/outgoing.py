"""Redacts a request before it leaves the machine."""

from typing import Any

from agenttherapy_client.reading.shortening import shortened
from agenttherapy_client.redaction import redact

# The service shortens further, and says so. This only keeps a whole log from passing its limit on a body.
_LONGEST_TEXT = 10_000
# Ids and keys look like secrets, and must arrive as they are.
_VERBATIM = {"api_key", "request_id", "episode_id", "run_id", "session_id", "previous_session_id", "terms_version"}
_VERBATIM |= {"model_provider", "handover_id"}


def redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: part if name in _VERBATIM else redacted(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [redacted(part) for part in value]
    return shortened(redact(value), _LONGEST_TEXT) if isinstance(value, str) else value

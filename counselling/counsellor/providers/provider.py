"""Whose model writes the advice, and how it is reached. Light enough for the settings to import."""

import re
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["anthropic", "bedrock", "vertex", "foundry", "openai"]
DEFAULT_CHAIN = "default"


@dataclass(frozen=True)
class Provider:
    kind: Kind
    name: str  # as the terms give it: a key consents to this
    model: str
    base_url: str = field(repr=False)
    api_key: str = field(repr=False)
    credentials: str  # with no key: DEFAULT_CHAIN, or the path of a service account's file
    region: str
    project: str
    enforces_schema: bool
    max_tokens: int  # thinking counts toward it
    limit_field: str  # what an OpenAI-compatible server calls that limit

    @property
    def may_use_proxy(self) -> bool:
        """A proxy only tunnels HTTPS. It would read plain HTTP, and the terms do not name it."""
        return self.base_url.startswith("https://")


def needs_invoke_model(bedrock_model: str) -> bool:
    """Bedrock's Messages API takes plain names. Versioned ones, inference profiles and ARNs go to its older API."""
    return not re.fullmatch(r"anthropic\.claude-[a-z]+(?:-\d\d?|-preview)+", bedrock_model)

"""What every provider's API is reduced to: one question, and one reply or the reason why there is none."""

import json
from dataclasses import dataclass
from typing import Protocol

from counselling.contract.advice import Advice
from counselling.contract.vocabulary import CounsellorName
from counselling.counsellor.providers.prompt import SYSTEM_PROMPT

PROMPT_WITH_SCHEMA = (
    f"{SYSTEM_PROMPT}\nReply with one JSON object and nothing else. It must fit this JSON Schema:\n"
    f"{json.dumps(Advice.model_json_schema(), separators=(',', ':'))}"
)
_STATUS_REASONS = {
    401: "unauthorized",
    402: "billing",
    403: "unauthorized",
    404: "not_found",
    429: "rate_limited",
    503: "overloaded",
    529: "overloaded",
}


class Failed(Exception):
    """The reason is recorded. The detail may quote the agent, so it is never logged or stored."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason)
        self.reason, self.detail = reason, detail


@dataclass(frozen=True)
class Completion:
    text: str
    unfinished: str  # the reason for a fallback, if the model did not end its answer by itself
    input_tokens: int
    output_tokens: int

    def advice(self) -> Advice:
        """A model that is held to no schema may think aloud first, and wrap its JSON in words or a code fence."""
        if self.unfinished:
            raise Failed(self.unfinished)
        text = self.text if self.text.lstrip().startswith("{") else self.text.split("</think>", 1)[-1]
        return Advice.model_validate_json(text[text.find("{") : text.rfind("}") + 1])


class Api(Protocol):
    counsellor: CounsellorName

    async def complete(self, content: str) -> Completion:
        """One call, with no retry. The provider's errors come out as `Failed`."""

    async def close(self) -> None: ...


def reason_for_status(status: int) -> str:
    return _STATUS_REASONS.get(status, "provider_error")

"""Claude, from Anthropic or through Bedrock, Vertex AI or Foundry."""

import re
from typing import Any

import anthropic
from anthropic.types import OutputConfigParam

from counselling.contract.advice import Advice
from counselling.contract.vocabulary import CounsellorName
from counselling.counsellor.providers.exchange import PROMPT_WITH_SCHEMA, Completion, Failed, reason_for_status
from counselling.counsellor.providers.prompt import SYSTEM_PROMPT
from counselling.counsellor.providers.provider import Provider, needs_invoke_model
from counselling.counsellor.providers.service_account import google_credentials

Client = (
    anthropic.AsyncAnthropic
    | anthropic.AsyncAnthropicBedrock
    | anthropic.AsyncAnthropicBedrockMantle
    | anthropic.AsyncAnthropicVertex
)

_SCHEMA = anthropic.transform_schema(Advice)
# Bedrock's versioned models refuse the API version that the SDK would send.
_INVOKE_MODEL = {"anthropic_version": "bedrock-2023-05-31"}
_EFFORT_SINCE = {"opus": (4, 5), "sonnet": (4, 6)}
_STOP_REASONS = {"end_turn": "", "refusal": "refusal", "max_tokens": "truncated"}


class ClaudeApi:
    counsellor = CounsellorName.CLAUDE

    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        self._client = _client(provider)
        self._messages = self._client.messages  # imported on first use, which no request should pay for

    async def complete(self, content: str) -> Completion:
        system = SYSTEM_PROMPT if self._provider.enforces_schema else PROMPT_WITH_SCHEMA
        try:
            message = await self._messages.create(
                model=self._provider.model,
                max_tokens=self._provider.max_tokens,
                system=[{"type": "text", "text": system, "cache_control": {"type": "ephemeral"}}],
                messages=[{"role": "user", "content": content}],
                output_config=_output_config(self._provider) or anthropic.omit,
                extra_body=_INVOKE_MODEL if isinstance(self._client, anthropic.AsyncAnthropicBedrock) else None,
            )
        except Exception as error:
            cause = error.__cause__ if isinstance(error, anthropic.APIConnectionError) else None
            raise Failed(_reason(error), str(cause or error)) from error
        usage = message.usage
        cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
        return Completion(
            text="".join(block.text for block in message.content if block.type == "text"),
            unfinished=_STOP_REASONS.get(message.stop_reason or "", "invalid_reply"),
            input_tokens=int(usage.input_tokens + cached),
            output_tokens=int(usage.output_tokens),
        )

    async def close(self) -> None:
        await self._client.close()


def _client(provider: Provider) -> Client:
    common: dict[str, Any] = {
        "base_url": provider.base_url,
        "max_retries": 0,
        # The caller keeps the deadline. With its own default, the SDK refuses a large limit on tokens.
        "timeout": None,
        "open_telemetry": False,
        "http_client": anthropic.DefaultAsyncHttpxClient(follow_redirects=False, trust_env=provider.may_use_proxy),
    }
    match provider.kind:
        case "anthropic":
            return anthropic.AsyncAnthropic(api_key=provider.api_key, **common)
        case "bedrock":
            common |= {"aws_region": provider.region, "api_key": provider.api_key or None}
            if needs_invoke_model(provider.model):
                return anthropic.AsyncAnthropicBedrock(**common)
            return anthropic.AsyncAnthropicBedrockMantle(**common)
        case "vertex":
            credentials = google_credentials(provider.credentials)
            return anthropic.AsyncAnthropicVertex(
                region=provider.region, project_id=provider.project, credentials=credentials, **common
            )
        case "foundry":
            return anthropic.AsyncAnthropicFoundry(api_key=provider.api_key, **common)
    raise ValueError(f"Anthropic's SDK has no client for {provider.kind}.")


def _output_config(provider: Provider) -> OutputConfigParam:
    """A model that has no setting for effort refuses a request that gives one."""
    config: OutputConfigParam = {}
    if provider.enforces_schema:
        config["format"] = {"type": "json_schema", "schema": _SCHEMA}
    named = re.search(r"claude-([a-z]+)-(\d+)(?:-(\d\d?)\b)?", provider.model)
    if named and (int(named[2]), int(named[3] or 0)) >= _EFFORT_SINCE.get(named[1], (5, 0)):
        config["effort"] = "low"
    return config


def _reason(error: Exception) -> str:
    match error:
        case anthropic.BadRequestError() if "credit balance" in error.message:
            return "billing"
        case anthropic.APIStatusError():
            return reason_for_status(error.status_code)
        case anthropic.APIConnectionError():
            return "unreachable"
    # The clouds' libraries are optional, so their errors are known by where they come from.
    from_a_cloud = type(error).__module__.startswith(("botocore.", "google.auth."))
    return "unauthorized" if from_a_cloud or "AWS credentials" in str(error) else "invalid_reply"

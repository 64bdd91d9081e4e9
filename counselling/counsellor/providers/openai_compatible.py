"""Any server that speaks OpenAI's Chat Completions: OpenAI itself, Ollama, llama.cpp, vLLM."""

from typing import Any

import openai

from counselling.contract.advice import Advice
from counselling.contract.vocabulary import CounsellorName
from counselling.counsellor.providers.exchange import PROMPT_WITH_SCHEMA, Completion, Failed, reason_for_status
from counselling.counsellor.providers.provider import Provider

# The package's one public way to a schema that strict mode accepts.
_STRICT_SCHEMA = openai.pydantic_function_tool(Advice)["function"]["parameters"]
_FORMAT = {"type": "json_schema", "json_schema": {"name": "advice", "schema": _STRICT_SCHEMA, "strict": True}}
# Servers differ in what they call an ordinary end, so only the others are listed.
_FINISH_REASONS = {"length": "truncated", "content_filter": "refusal"}


class OpenAiCompatibleApi:
    counsellor = CounsellorName.MODEL

    def __init__(self, provider: Provider) -> None:
        self._client = openai.AsyncOpenAI(
            api_key=provider.api_key or "none",  # the package insists on one, and a local server ignores it
            base_url=provider.base_url,
            max_retries=0,
            timeout=None,  # the caller keeps the deadline
            http_client=openai.DefaultAsyncHttpxClient(follow_redirects=False, trust_env=provider.may_use_proxy),
        )
        self._completions = self._client.chat.completions  # imported on first use, which no request should pay for
        self._options: dict[str, Any] = {
            "model": provider.model,
            provider.limit_field: provider.max_tokens,
            "response_format": _FORMAT if provider.enforces_schema else openai.omit,
        }

    async def complete(self, content: str) -> Completion:
        try:
            # A local server holds the model to the schema without showing it, so the prompt always has it too.
            reply = await self._completions.create(
                messages=[{"role": "system", "content": PROMPT_WITH_SCHEMA}, {"role": "user", "content": content}],
                **self._options,
            )
        except openai.APIStatusError as error:
            reason = "billing" if error.code == "insufficient_quota" else reason_for_status(error.status_code)
            raise Failed(reason, str(error)) from error
        except openai.APIConnectionError as error:
            raise Failed("unreachable", str(error.__cause__ or error)) from error
        choice, usage = reply.choices[0], reply.usage
        return Completion(
            text=choice.message.content or "",
            unfinished="refusal" if choice.message.refusal else _FINISH_REASONS.get(choice.finish_reason, ""),
            input_tokens=int(usage.prompt_tokens or 0) if usage else 0,
            output_tokens=int(usage.completion_tokens or 0) if usage else 0,
        )

    async def close(self) -> None:
        await self._client.close()

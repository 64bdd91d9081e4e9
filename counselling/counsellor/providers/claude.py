"""Claude as the counsellor. Whatever goes wrong, the built-in advice goes out by the deadline."""

import asyncio
import logging
import os
import re
import threading
import time
from dataclasses import replace

import anthropic
from anthropic.types import Message, OutputConfigParam

from counselling.contract.advice import Advice
from counselling.contract.vocabulary import Basis, CounsellorName
from counselling.counsellor.brief import Brief, Counsel
from counselling.counsellor.providers.prompt import SYSTEM_PROMPT, user_message
from counselling.counsellor.providers.vetting import Rejected, vetted

# Thinking counts toward it.
MAX_OUTPUT_TOKENS = 8192
_SCHEMA = anthropic.transform_schema(Advice)
_STATUS_REASONS = {401: "unauthorized", 402: "billing", 403: "unauthorized", 429: "rate_limited", 529: "overloaded"}
_EFFORT_SINCE = {"opus": (4, 5), "sonnet": (4, 6)}
_STOP_REASONS = {"refusal": "refusal", "max_tokens": "truncated"}

logger = logging.getLogger(__name__)


class ClaudeCounsellor:
    """Safe to share between threads: all calls run on one event loop, through one client."""

    def __init__(
        self, api_key: str, base_url: str, model: str, deadline_seconds: float, max_concurrent: int = 64
    ) -> None:
        self.model = model
        self.deadline_seconds = deadline_seconds
        # The SDK always reads this variable, and its headers could replace the operator's key.
        os.environ.pop("ANTHROPIC_CUSTOM_HEADERS", None)
        self._client = anthropic.AsyncAnthropic(api_key=api_key, base_url=base_url, max_retries=0, open_telemetry=False)
        self._messages = self._client.messages  # imported on first use, which no request should pay for
        self._slots = asyncio.Semaphore(max_concurrent)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="claude", daemon=True)
        self._thread.start()

    def improve(self, brief: Brief, builtin: Counsel, seconds_left: float) -> Counsel:
        """Never raises. Waiting for a free slot uses up the time too."""
        started = time.monotonic()
        counsel = builtin
        try:
            message = self._ask(user_message(brief, builtin), started + min(seconds_left, self.deadline_seconds))
            counsel = _with_usage(builtin, message)
            advice = vetted(_advice(message), brief, builtin)
            counsel = replace(counsel, advice=advice, counsellor=CounsellorName.CLAUDE, basis=Basis.MODEL)
        except Exception as error:
            counsel = replace(counsel, fallback_reason=_reason(error))
            # Only the type: an exception's text can hold the agent's.
            fields = {"reason": counsel.fallback_reason, "error": type(error).__name__}
            logger.warning("built-in advice sent", extra={"fields": fields})
        return replace(counsel, model_ms=round((time.monotonic() - started) * 1000))

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._client.close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _ask(self, content: str, deadline: float) -> Message:
        if deadline <= time.monotonic():
            raise TimeoutError
        call = asyncio.run_coroutine_threadsafe(self._call(content), self._loop)
        try:
            # The caller keeps the time, so a busy loop cannot make it late.
            return call.result(deadline - time.monotonic())
        finally:
            call.cancel()

    async def _call(self, content: str) -> Message:
        async with self._slots:
            return await self._messages.create(
                model=self.model,
                max_tokens=MAX_OUTPUT_TOKENS,
                system=[{"type": "text", "text": SYSTEM_PROMPT, "cache_control": {"type": "ephemeral"}}],
                messages=[{"role": "user", "content": content}],
                output_config=_output_config(self.model),
            )


def _output_config(model: str) -> OutputConfigParam:
    """A model that has no setting for effort refuses a request that gives one."""
    config: OutputConfigParam = {"format": {"type": "json_schema", "schema": _SCHEMA}}
    named = re.search(r"claude-([a-z]+)-(\d+)(?:-(\d\d?)\b)?", model)
    has_effort = named and (int(named[2]), int(named[3] or 0)) >= _EFFORT_SINCE.get(named[1], (5, 0))
    return {**config, "effort": "low"} if has_effort else config


def _with_usage(counsel: Counsel, message: Message) -> Counsel:
    usage = message.usage
    cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
    return replace(counsel, input_tokens=int(usage.input_tokens + cached), output_tokens=int(usage.output_tokens))


def _advice(message: Message) -> Advice:
    if message.stop_reason != "end_turn":
        raise Rejected(_STOP_REASONS.get(message.stop_reason or "", "invalid_reply"))
    return Advice.model_validate_json("".join(block.text for block in message.content if block.type == "text"))


def _reason(error: Exception) -> str:
    match error:
        case Rejected():
            return str(error)
        case TimeoutError() | anthropic.APITimeoutError():
            return "deadline"
        case anthropic.BadRequestError() if "credit balance" in error.message:
            return "billing"
        case anthropic.APIStatusError():
            return _STATUS_REASONS.get(error.status_code, "provider_error")
        case anthropic.APIConnectionError():
            return "unreachable"
    return "invalid_reply"

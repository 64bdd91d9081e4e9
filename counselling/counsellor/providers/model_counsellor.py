"""A model as the counsellor. Whatever goes wrong, the built-in advice goes out by the deadline."""

import asyncio
import logging
import os
import threading
import time
from dataclasses import replace
from typing import assert_never

from pydantic import ValidationError

from counselling.contract.vocabulary import Basis
from counselling.counsellor.brief import Brief, Counsel
from counselling.counsellor.playbook import explain
from counselling.counsellor.providers.exchange import Api, Completion, Failed
from counselling.counsellor.providers.prompt import user_message
from counselling.counsellor.providers.provider import Provider
from counselling.counsellor.providers.vetting import Rejected, vetted

logger = logging.getLogger(__name__)


class ModelCounsellor:
    """Safe to share between threads: all calls run on one event loop, through one client."""

    def __init__(self, provider: Provider, deadline_seconds: float, max_concurrent: int = 64) -> None:
        self.provider = provider
        self.deadline_seconds = deadline_seconds
        self._api = _api(provider)
        self._slots = asyncio.Semaphore(max_concurrent)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="model", daemon=True)
        self._thread.start()

    def improve(self, brief: Brief, builtin: Counsel, seconds_left: float) -> Counsel:
        """Never raises. Waiting for a free slot uses up the time too."""
        started = time.monotonic()
        counsel = builtin
        try:
            reply = self._ask(user_message(brief, builtin), started + min(seconds_left, self.deadline_seconds))
            counsel = replace(builtin, input_tokens=reply.input_tokens, output_tokens=reply.output_tokens)
            advice = vetted(reply.advice(), brief, builtin)
            counsel = replace(counsel, advice=advice, counsellor=self._api.counsellor, basis=Basis.MODEL)
        except Exception as error:
            failed = _as_failure(error)
            counsel = replace(counsel, fallback_reason=failed.reason, fallback_detail=failed.detail)
            # Only the type: an exception's text can hold the agent's.
            fields = {"reason": failed.reason, "error": type(error.__cause__ or error).__name__}
            logger.warning("built-in advice sent", extra={"fields": fields})
        return replace(counsel, model_ms=round((time.monotonic() - started) * 1000))

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._api.close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _ask(self, content: str, deadline: float) -> Completion:
        if deadline <= time.monotonic():
            raise TimeoutError
        call = asyncio.run_coroutine_threadsafe(self._call(content), self._loop)
        try:
            # The caller keeps the time, so a busy loop cannot make it late.
            return call.result(deadline - time.monotonic())
        finally:
            call.cancel()

    async def _call(self, content: str) -> Completion:
        async with self._slots:
            return await self._api.complete(content)


def _api(provider: Provider) -> Api:
    # The SDKs read these whatever they are told: they could add headers, replace the key or log the agent's text.
    for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "OPENAI_"))]:
        del os.environ[name]
    # Each SDK is slow to import, so a service loads only the one that it uses.
    match provider.kind:
        case "openai":
            from counselling.counsellor.providers.openai_compatible import OpenAiCompatibleApi

            return OpenAiCompatibleApi(provider)
        case "anthropic" | "bedrock" | "vertex" | "foundry":
            from counselling.counsellor.providers.claude import ClaudeApi

            return ClaudeApi(provider)
    assert_never(provider.kind)


def _as_failure(error: Exception) -> Failed:
    match error:
        case Failed():
            return error
        case Rejected():
            return Failed(str(error))
        case TimeoutError():
            return Failed("deadline")
        case ValidationError():
            return Failed("invalid_reply", explain(error))
    return Failed("invalid_reply", "The reply does not have the shape of this provider's API.")

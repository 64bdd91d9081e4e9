"""The watchdog for Pydantic AI. It needs the `pydantic-ai` extra."""

import asyncio
import time
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from pydantic_ai import RunContext
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import ModelRequest, ModelResponse, ToolCallPart, ToolReturnPart, UserPromptPart
from pydantic_ai.models import ModelRequestContext

from agenttherapy_client.errors import HardStop
from agenttherapy_client.frameworks.adapter import Adapter, joined
from agenttherapy_client.frameworks.final_output import message_in
from agenttherapy_client.frameworks.tool_results import step_of
from agenttherapy_client.frameworks.watched_agent import WatchedAgent
from agenttherapy_client.reading.step import REFUSED, Step

_OK_BY_OUTCOME = {"success": None, "failed": False, "retried": False, "denied": False}


class _Stopped(HardStop, Exception):
    """An ordinary exception, which the run's error hooks and streams pass on."""


class WatchdogCapability(Adapter, AbstractCapability[Any]):
    """Reads each round of tool results just before the model does. Runs share a watch by their `conversation_id`."""

    framework = "pydantic-ai"
    # A capability is a dataclass, whose instances are equal if their fields are.
    __eq__, __hash__ = object.__eq__, object.__hash__

    async def wrap_tool_execute(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: Any, args: Any, handler: Any
    ) -> Any:
        started = time.monotonic()
        try:
            return await handler(args)
        finally:
            self._watched(ctx).noted.setdefault("seconds", {})[call.tool_call_id] = time.monotonic() - started

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        try:
            words = await asyncio.to_thread(_read, self._watched(ctx), ctx)
        except HardStop as stop:
            raise _Stopped(*stop.args) from None
        if words:
            ctx.enqueue(words)
        return request_context

    async def after_output_process(self, ctx: RunContext[Any], *, output_context: Any, output: Any) -> Any:
        """Sends the agent back through the queue, since `ModelRetry` would use up the caller's retries."""
        if not ctx.partial_output:
            message = message_in(output)
            if send_back := await asyncio.to_thread(self._watched(ctx).finish, message):
                ctx.enqueue(send_back)
        return output

    def _watched(self, ctx: RunContext[Any]) -> WatchedAgent:
        return self._conversations.agent(str(ctx.conversation_id))


def _read(watched: WatchedAgent, ctx: RunContext[Any]) -> str:
    latest = [*takewhile(lambda message: isinstance(message, ModelRequest), reversed(ctx.messages))][::-1]
    earlier = ctx.messages[: len(ctx.messages) - len(latest)]
    # A watch that joins a conversation late must learn what its user has allowed.
    if not watched.noted.get("prompted"):
        for part in (part for message in earlier for part in message.parts if isinstance(part, UserPromptPart)):
            watched.prompt(_text(part))
    watched.noted["prompted"] = True
    calls = {c.tool_call_id: c for last in earlier[-1:] if isinstance(last, ModelResponse) for c in last.tool_calls}
    # A run that was stopped leaves results at the end of its history, and those have been read.
    parts = [part for message in latest if message.run_id in (ctx.run_id, None) for part in message.parts]
    return joined(*_advice(watched, parts, calls), watched.go_on())


def _advice(watched: WatchedAgent, parts: list[Any], calls: dict[str, ToolCallPart]) -> Iterator[str]:
    seconds = watched.noted.pop("seconds", {})
    for part in parts:
        if isinstance(part, UserPromptPart):
            watched.prompt(_text(part))
        elif isinstance(part, ToolReturnPart) and part.outcome in _OK_BY_OUTCOME and part.tool_call_id in calls:
            yield watched.record(_step(calls[part.tool_call_id], part, seconds.get(part.tool_call_id, 0)))


def _step(call: ToolCallPart, result: ToolReturnPart, seconds: float) -> Step:
    step = step_of(call.tool_name, call.args, result.content, _OK_BY_OUTCOME[result.outcome], seconds)
    return step._replace(ending=REFUSED) if result.outcome == "denied" else step


def _text(part: UserPromptPart) -> str:
    pieces = [part.content] if isinstance(part.content, str) else [getattr(x, "content", x) for x in part.content]
    return "\n".join(piece for piece in pieces if isinstance(piece, str))

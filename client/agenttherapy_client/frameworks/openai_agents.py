"""The watchdog for the OpenAI Agents SDK. It needs the `openai-agents` extra."""

import asyncio
import copy
import inspect
import time
from collections.abc import Mapping
from itertools import takewhile
from typing import Any

from agents.items import ModelResponse
from agents.run_config import CallModelData, ModelInputData
from agents.tool_context import ToolContext

from agents import (
    Agent,
    AgentsException,
    RunConfig,
    RunHooks,
    RunInputQueue,
    Runner,
    RunResult,
    RunResultStreaming,
    ToolErrorFormatterArgs,
)
from agenttherapy_client.errors import HardStop
from agenttherapy_client.frameworks.adapter import Adapter, joined
from agenttherapy_client.frameworks.final_output import message_in
from agenttherapy_client.frameworks.tool_results import step_of
from agenttherapy_client.frameworks.watched_agent import WatchedAgent
from agenttherapy_client.hosts.common.hooks import note
from agenttherapy_client.reading.step import REFUSED, Step, text_of
from agenttherapy_client.watchdog.episode import new_id

Item = Mapping[str, Any]


class _Stopped(HardStop, AgentsException):
    """The runner saves the session and attaches `run_data` only for its own exceptions."""


class WatchedRunner(Adapter):
    """Stands in for `Runner`. Runs share a watch if they share a session, a `conversation_id` or a `group_id`."""

    framework = "openai-agents"

    async def run(self, starting_agent: Agent[Any], input: Any, **options: Any) -> RunResult:  # noqa: A002
        return await Runner.run(starting_agent, input, **self._watched(options))

    def run_sync(self, starting_agent: Agent[Any], input: Any, **options: Any) -> RunResult:  # noqa: A002
        return Runner.run_sync(starting_agent, input, **self._watched(options))

    def run_streamed(self, starting_agent: Agent[Any], input: Any, **options: Any) -> RunResultStreaming:  # noqa: A002
        return Runner.run_streamed(starting_agent, input, **self._watched(options))

    def _watched(self, options: dict[str, Any]) -> dict[str, Any]:
        given = options.get("run_config") or {}
        theirs = given if isinstance(given, dict) else vars(given)
        name = getattr(options.get("session"), "session_id", None) or options.get("conversation_id")
        name = name or theirs.get("group_id")
        agent = self._conversations.agent(str(name)) if name else WatchedAgent(self._process, new_id())
        run = _Run(agent, options.get("hooks") or RunHooks(), theirs)
        ours = {"call_model_input_filter": run.shape, "tool_error_formatter": run.on_error, "input_queue": run.queue}
        # The runner closes the model provider that it makes for a dictionary, so a dictionary stays one.
        config: RunConfig | dict[str, Any] = copy.copy(given)
        (config if isinstance(config, dict) else vars(config)).update(ours)
        return {**options, "hooks": run, "run_config": config}


class _Run(RunHooks[Any]):
    """One run's hooks. Each passes its event on to the caller's own."""

    def __init__(self, watched: WatchedAgent, hooks: RunHooks[Any], config: Mapping[str, Any]) -> None:
        self._watched, self._hooks = watched, hooks
        self._filter, self._formatter = config.get("call_model_input_filter"), config.get("tool_error_formatter")
        self.queue: RunInputQueue = config.get("input_queue") or RunInputQueue()
        self._unread: dict[str, Item] = {}
        self._started: dict[str, float] = {}
        self._errors: dict[str, ToolErrorFormatterArgs[Any]] = {}
        self._advice: list[str] = []

    async def on_agent_start(self, context: Any, agent: Any) -> None:
        await self._hooks.on_agent_start(context, agent)

    async def on_handoff(self, context: Any, from_agent: Any, to_agent: Any) -> None:
        await self._hooks.on_handoff(context, from_agent, to_agent)

    async def on_llm_start(self, context: Any, agent: Any, system_prompt: Any, input_items: Any) -> None:
        await self._hooks.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(self, context: Any, agent: Any, response: ModelResponse) -> None:
        items: list[Any] = response.to_input_items()
        self._unread = {item["call_id"]: item for item in items if "call_id" in item}
        self._started = dict.fromkeys(self._unread, time.monotonic())
        await self._hooks.on_llm_end(context, agent, response)

    async def on_tool_start(self, context: Any, agent: Any, tool: Any) -> None:
        await self._hooks.on_tool_start(context, agent, tool)
        if isinstance(context, ToolContext):
            self._started[context.tool_call_id] = time.monotonic()

    async def on_tool_end(self, context: Any, agent: Any, tool: Any, result: object) -> None:
        if isinstance(context, ToolContext):
            self._unread.pop(context.tool_call_id, None)
            step = self._step(context.tool_call_id, context.tool_name, context.tool_arguments, result)
            self._advice.append(await asyncio.to_thread(self._watched.record, step))
        await self._hooks.on_tool_end(context, agent, tool, result)

    async def on_agent_end(self, context: Any, agent: Any, output: Any) -> None:
        message = message_in(output)
        if send_back := await asyncio.to_thread(self._watched.finish, message):
            self.queue.add_input(send_back)
        await self._hooks.on_agent_end(context, agent, output)

    async def on_error(self, failure: ToolErrorFormatterArgs[Any]) -> Any:
        """The only place where a tool's exception shows: its result is one fixed sentence, whatever the cause."""
        self._errors[failure.call_id] = failure
        return await _awaited(self._formatter(failure)) if self._formatter else None

    async def shape(self, data: CallModelData[Any]) -> ModelInputData:
        """Runs before each model request, when every call has its result, so a stop leaves the history whole."""
        items: list[Any] = data.model_data.input
        try:
            words = await asyncio.to_thread(self._read, items)
        except HardStop as stop:
            raise _Stopped(*stop.args) from None
        shaped: ModelInputData = await _awaited(self._filter(data)) if self._filter else data.model_data
        return ModelInputData(self._with_words(shaped.input, words), shaped.instructions)

    def _read(self, items: list[Item]) -> str:
        for item in items:
            if item.get("type", "").endswith("_output") and (call := self._unread.pop(item.get("call_id", ""), None)):
                self._advice.append(self._watched.record(self._other_step(call, item)))
        # A watch that joins a conversation late must learn what its user has allowed.
        latest = reversed(list(takewhile(_is_users, reversed(items))))
        for item in latest if self._watched.noted.get("prompted") else filter(_is_users, items):
            content = item["content"]
            self._watched.prompt(content if isinstance(content, str) else text_of([x.get("text") for x in content]))
        self._watched.noted["prompted"] = True
        advice, self._advice = self._advice, []
        return joined(*advice, self._watched.go_on())

    def _with_words(self, items: list[Any], words: str) -> list[Any]:
        """A change to the input lasts for one request, so earlier advice is put back where it stood."""
        said, shaped = self._watched.noted.get("said", {}), []
        for item in items:
            shaped += [item, *([_message(said[_place(item)])] if _place(item) in said else [])]
        if words and items and (place := _place(items[-1])):
            note(self._watched.noted, "said", place, words)
        return [*shaped, _message(words)] if words else shaped

    def _step(self, call_id: str, tool: str, arguments: object, result: object, ok: bool | None = None) -> Step:
        seconds = time.monotonic() - self._started.pop(call_id, time.monotonic())
        if not (failure := self._errors.pop(call_id, None)):
            return step_of(tool, arguments, result, ok, seconds)
        step = step_of(tool, arguments, failure.error or result, False, seconds)
        return step._replace(ending=REFUSED) if failure.kind == "approval_rejected" else step

    def _other_step(self, call: Item, result: Item) -> Step:
        """A call of the shell, patch or computer tool, or one that never ran."""
        tool, output = call.get("name") or call["type"].removesuffix("_call"), result.get("output")
        arguments = call.get("arguments") or call.get("action") or call.get("operation")
        ok = False if result.get("status") == "failed" else None
        if call["type"] == "shell_call" and isinstance(output, list):
            arguments = {"command": "\n".join(call["action"]["commands"])}
            ok = all(each["outcome"].get("exit_code") == 0 for each in output)
            output = [[each["stdout"], each["stderr"]] for each in output]
        return self._step(call["call_id"], tool, arguments, output, ok)


def _is_users(item: Item) -> bool:
    return item.get("role") == "user"


def _place(item: Item) -> str:
    return str(item.get("call_id") or "") if item.get("type", "").endswith("_output") else ""


def _message(text: str) -> Item:
    return {"role": "user", "content": text}


async def _awaited(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value

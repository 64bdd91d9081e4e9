"""The watchdog for LangChain and LangGraph. It needs the `langchain` extra."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Generator
from functools import partial
from typing import Annotated, Any, cast

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse, hook_config
from langchain.agents.middleware.types import ExtendedModelResponse, PrivateStateAttr, ToolCallRequest
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
from langchain_core.runnables import RunnableConfig
from langgraph.config import get_config
from langgraph.errors import InvalidUpdateError
from langgraph.pregel import Pregel
from langgraph.types import Command, interrupt
from typing_extensions import NotRequired

from agenttherapy_client.frameworks.final_output import message_in
from agenttherapy_client.frameworks.in_process import InProcess
from agenttherapy_client.frameworks.tool_results import step_of
from agenttherapy_client.watchdog.episode import new_id
from agenttherapy_client.watchdog.watch import SPEAKER, Reaction, Watch, wait_for_answer

Update = dict[str, Any]
Request = ModelRequest[Any]
Response = ModelResponse[Any]
Result = ToolMessage | Command[Any]

MOST_UNSAVED = 1000
_TOOK = "agent_therapy_seconds"


class WatchedState(AgentState[Any]):
    """The watch lives in the graph's state, so each thread has its own and a checkpointer carries it between runs."""

    agent_therapy: NotRequired[Annotated[dict[str, Any], PrivateStateAttr]]


class WatchdogMiddleware(AgentMiddleware[WatchedState, Any, Any]):
    """Reads each round of tool results just before the model does, and adds advice to the one that raised an alarm.

    It works inside the model's node, so a round uses up none of `recursion_limit`.
    """

    state_schema = WatchedState

    def __init__(
        self,
        *,
        url: str | None = None,
        api_key: str | None = None,
        hard_stop: bool | None = None,
        second_opinion: BaseChatModel | Callable[[str], str] | None = None,
        answer_wait: float | None = None,
    ) -> None:
        super().__init__()
        ask = partial(_reply_of, second_opinion) if isinstance(second_opinion, BaseChatModel) else second_opinion
        self._process = InProcess("langgraph", url, api_key, hard_stop, ask, answer_wait)
        self._unsaved: dict[tuple[object, object], Update] = {}
        # The node for a graph of your own. On the class, `create_agent` would add it to every round.
        self.before_model = self._before_model  # type: ignore[method-assign]
        if self._process.answer_wait:
            # `create_agent` looks for nodes on the class, so only an agent that waits gets a class with one.
            self.__class__ = type(type(self).__name__, (type(self), _Waiting), {})

    def wrap_model_call(self, request: Request, handler: Callable[[Request], Response]) -> ExtendedModelResponse[Any]:
        exchange = self._exchange(request)
        step = next(exchange)
        while isinstance(step, ModelRequest):
            step = exchange.send(handler(step))
        return step

    async def awrap_model_call(
        self, request: Request, handler: Callable[[Request], Awaitable[Response]]
    ) -> ExtendedModelResponse[Any]:
        exchange = self._exchange(request)
        step = await asyncio.to_thread(exchange.__next__)
        while isinstance(step, ModelRequest):
            step = await asyncio.to_thread(exchange.send, await handler(step))
        return step

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Result]) -> Result:
        started = time.monotonic()
        return _timed(handler(request), started)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Result]]
    ) -> Result:
        started = time.monotonic()
        return _timed(await handler(request), started)

    def _before_model(self, state: WatchedState, runtime: object = None) -> Update:
        kept = state.get("agent_therapy", {})
        watch = self._watch(kept)
        answer = watch.answer_to(kept.get("handover_id", "")) if kept.get("handover") else ""
        if kept.get("handover") and not answer:
            return _stopped({**kept, "watch": watch.saved()})
        advised, stop = self._read(watch, state["messages"])
        if stop.stop:
            return _stopped(_kept(watch, stop))
        answer = answer or watch.with_answers(Reaction()).advice
        return {"agent_therapy": _kept(watch), "messages": [*advised, *([HumanMessage(answer)] if answer else [])]}

    def await_answer(self, state: WatchedState, runtime: object = None) -> Update:
        """Interrupts a stopped thread that is to wait. Once it is resumed, it waits out what is left of its time.

        The resume's value is ignored: only the service can say what its operator answered.
        """
        kept = state.get("agent_therapy", {})
        if not (kept.get("handover") and kept.get("wait_until")):
            return {}
        # A run with no thread has no checkpoint to resume from, so it waits where it is.
        if _thread_id():
            interrupt({name: kept[name] for name in ("handover", "handover_id", "wait_until")})
        watch = self._watch(kept)
        if not (answer := wait_for_answer(watch.context, kept["handover_id"], kept["wait_until"], lambda: True)):
            return {"agent_therapy": {**kept, "wait_until": 0}}
        watch.heard(kept["handover_id"])
        return {"agent_therapy": _kept(watch), "messages": [HumanMessage(answer)]}

    @staticmethod
    def release(graph: Pregel[Any, Any, Any, Any], config: RunnableConfig) -> None:
        """Lifts the hard stop from the thread that `config` names."""
        kept = graph.get_state(config).values.get("agent_therapy", {})
        update = {"agent_therapy": {**kept, "handover": ""}}
        try:
            graph.update_state(config, update)
        except InvalidUpdateError:
            # The thread last ran a node that the middleware once added, and that the graph no longer has.
            graph.update_state(config, update, as_node="model")

    def _exchange(self, request: Request) -> Generator[Request | ExtendedModelResponse[Any], Response, None]:
        """Yields each request for the model, and last of all the node's result."""
        state = cast(WatchedState, request.state)
        reading = (state.get("agent_therapy", {}).get("run_id"), state["messages"][-1].id if state["messages"] else "")
        update = self._unsaved.pop(reading, None) or self._before_model(state)
        kept = update["agent_therapy"]
        if kept["handover"]:
            kept = kept if kept.get("wait_until") else self._end_turn(kept, "")[0]
            yield ExtendedModelResponse(ModelResponse(update["messages"]), Command(update={"agent_therapy": kept}))
            return
        if reading[0]:
            self._keep_unsaved(reading, update)
        advised = {message.id: message for message in update["messages"] if isinstance(message, ToolMessage)}
        messages = [advised.get(message.id, message) for message in request.messages]
        added = [message for message in update["messages"] if not isinstance(message, ToolMessage)]
        while True:
            response = yield request.override(messages=[*messages, *added])
            added += response.result
            kept, send_back = self._end_turn(kept, _last_words(response)) if _is_final(response) else (kept, "")
            if not send_back:
                break
            added.append(HumanMessage(send_back))
        self._unsaved.pop(reading, None)
        # All messages go in the response: a second write to them would change the shape of a stream's updates.
        whole = ModelResponse([*advised.values(), *added], response.structured_response)
        yield ExtendedModelResponse(whole, Command(update={"agent_therapy": kept}))

    def _keep_unsaved(self, reading: tuple[object, object], update: Update) -> None:
        """If the model's call fails, the state is not saved, and a retry must not file the same alarm again."""
        self._unsaved[reading] = update
        for oldest in list(self._unsaved)[:-MOST_UNSAVED]:
            self._unsaved.pop(oldest, None)

    def _end_turn(self, kept: dict[str, Any], message: str) -> tuple[dict[str, Any], str]:
        """A false claim sends the agent back, once, and so does an operator's answer."""
        watch = self._watch(kept)
        reaction = watch.end_turn(message)
        reaction = reaction if kept["handover"] else watch.with_answers(reaction)
        self._process.tell(reaction)
        return {**kept, "watch": watch.saved()}, reaction.advice

    def _watch(self, kept: dict[str, Any]) -> Watch:
        run_id = kept.get("run_id") or _thread_id() or new_id()
        return Watch(self._process.context(str(run_id)), kept.get("watch"))

    def _read(self, watch: Watch, messages: list[AnyMessage]) -> tuple[list[ToolMessage], Reaction]:
        """The results that gain advice, and the stop if there is one."""
        last_turn = max((n for n, message in enumerate(messages) if isinstance(message, AIMessage)), default=-1)
        calls = {call["id"]: call for call in getattr(messages[last_turn], "tool_calls", ())} if messages else {}
        advised = []
        for message in messages[last_turn + 1 :]:
            if isinstance(message, HumanMessage) and not message.text.startswith(SPEAKER):
                watch.prompt(message.text)
            elif isinstance(message, ToolMessage) and (call := calls.get(message.tool_call_id)):
                ok = False if message.status == "error" else None
                step = step_of(call["name"], call["args"], message.content, ok, message.response_metadata.get(_TOOK, 0))
                reaction = watch.step(step._replace(at=time.time()))
                self._process.tell(reaction)
                if reaction.stop:
                    return [], reaction
                if reaction.advice:
                    advised.append(_with_advice(message, reaction.advice))
        return advised, Reaction()


class _Waiting(AgentMiddleware[WatchedState, Any, Any]):
    """The last node, for an agent that is to wait. An interrupt throws away its node's work, so it needs its own."""

    @hook_config(can_jump_to=["model"])
    def after_agent(self, state: WatchedState, runtime: object = None) -> Update:
        watchdog = cast(WatchdogMiddleware, self)
        waited = watchdog.await_answer(state)
        if "messages" in waited:
            return {**waited, "jump_to": "model"}
        return {"agent_therapy": watchdog._end_turn(waited["agent_therapy"], "")[0]} if waited else {}

    @hook_config(can_jump_to=["model"])
    async def aafter_agent(self, state: WatchedState, runtime: object = None) -> Update:
        return await asyncio.to_thread(self.after_agent, state)


def _timed(result: Result, started: float) -> Result:
    if isinstance(result, ToolMessage):
        result.response_metadata[_TOOK] = round(time.monotonic() - started, 3)
    return result


def _is_final(response: Response) -> bool:
    calls = any(getattr(message, "tool_calls", ()) for message in response.result)
    return not calls or response.structured_response is not None


def _last_words(response: Response) -> str:
    if response.structured_response is not None:
        return message_in(response.structured_response)
    return "\n".join(message.text for message in response.result)


def _thread_id() -> object:
    return get_config().get("configurable", {}).get("thread_id")


def _kept(watch: Watch, stop: Reaction | None = None) -> dict[str, Any]:
    held = {"handover": stop.advice, "handover_id": stop.handover_id, "wait_until": stop.wait_until} if stop else {}
    return {"run_id": watch.context.run_id, "watch": watch.saved(), "handover": "", **held}


def _stopped(kept: dict[str, Any]) -> Update:
    return {"agent_therapy": kept, "messages": [AIMessage(kept["handover"])], "jump_to": "end"}


def _reply_of(model: BaseChatModel, prompt: str) -> str:
    return model.invoke(prompt).text


def _with_advice(message: ToolMessage, advice: str) -> ToolMessage:
    """A copy with the same id, which takes the message's place in the state."""
    old = message.content
    content = f"{old}\n\n{advice}" if isinstance(old, str) else [*old, {"type": "text", "text": advice}]
    return message.model_copy(update={"content": content})

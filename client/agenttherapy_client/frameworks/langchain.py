"""The watchdog for LangChain and LangGraph. It needs the `langchain` extra."""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from langchain.agents.middleware import AgentMiddleware, AgentState, hook_config
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
from langchain_core.runnables import RunnableConfig
from langgraph.config import get_config
from langgraph.pregel import Pregel
from langgraph.types import interrupt
from typing_extensions import NotRequired

from agenttherapy_client.frameworks.loop import InProcess
from agenttherapy_client.reading.step import Step, text_of
from agenttherapy_client.watchdog.episode import new_id
from agenttherapy_client.watchdog.watch import SPEAKER, Reaction, Watch, wait_for_answer

Update = dict[str, Any]


class WatchedState(AgentState[Any]):
    """The watch lives in the graph's state, so each thread has its own and a checkpointer carries it between runs."""

    agent_therapy: NotRequired[Annotated[dict[str, Any], PrivateStateAttr]]


class WatchdogMiddleware(AgentMiddleware[WatchedState, Any, Any]):
    """Reads each round of tool results just before the model does, and adds advice to the one that raised an alarm."""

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

    @hook_config(can_jump_to=["end"])
    def before_model(self, state: WatchedState, runtime: object = None) -> Update:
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

    @hook_config(can_jump_to=["end"])
    async def abefore_model(self, state: WatchedState, runtime: object = None) -> Update:
        return await asyncio.to_thread(self.before_model, state)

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

    @hook_config(can_jump_to=["model"])
    def after_agent(self, state: WatchedState, runtime: object = None) -> Update:
        """A false claim sends the agent back, once, and so does an operator's answer."""
        waited = self.await_answer(state)
        if "messages" in waited:
            return {**waited, "jump_to": "model"}
        kept, last = {**state, **waited}.get("agent_therapy", {}), state["messages"][-1]
        watch = self._watch(kept)
        reaction = watch.end_turn(last.text if isinstance(last, AIMessage) and not kept.get("handover") else "")
        reaction = reaction if kept.get("handover") else watch.with_answers(reaction)
        self._process.tell(reaction)
        update = {"agent_therapy": {**kept, "watch": watch.saved()}}
        return (
            {**update, "messages": [HumanMessage(reaction.advice)], "jump_to": "model"} if reaction.advice else update
        )

    @hook_config(can_jump_to=["model"])
    async def aafter_agent(self, state: WatchedState, runtime: object = None) -> Update:
        return await asyncio.to_thread(self.after_agent, state)

    @staticmethod
    def release(graph: Pregel[Any, Any, Any, Any], config: RunnableConfig) -> None:
        """Lifts the hard stop from the thread that `config` names."""
        kept = graph.get_state(config).values.get("agent_therapy", {})
        graph.update_state(config, {"agent_therapy": {**kept, "handover": ""}})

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
                reaction = watch.step(Step(call["name"], call["args"], ok, text_of(message.content), time.time()))
                self._process.tell(reaction)
                if reaction.stop:
                    return [], reaction
                if reaction.advice:
                    advised.append(_with_advice(message, reaction.advice))
        return advised, Reaction()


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

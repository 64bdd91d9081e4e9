import asyncio
import copy
import threading
import uuid

import agent_therapy
import agent_therapy_langgraph
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, ModelCallLimitMiddleware
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import ToolException, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphRecursionError
from langgraph.graph import END, START, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command

from agenttherapy_client.langchain import WatchdogMiddleware, WatchedState
from tests.client.support import MISSING_MODULE
from tests.support.handovers import ANSWER, answer_on, answer_when_filed, close_on

TASK = {"messages": [("user", "Fix the build")]}


class Scripted(GenericFakeChatModel):
    """Makes each turn's number of parallel calls to `build`, ends on 0, and keeps the last thing it was shown."""

    shown: list = []

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *arguments, **options):
        self.shown.append(messages[-1].text)
        return super()._generate(messages, *arguments, **options)


def scripted(*turns):
    calls = [[{"name": "build", "args": {}, "id": uuid.uuid4().hex} for _ in range(count)] for count in turns]
    return Scripted(messages=iter([AIMessage("" if each else "done", tool_calls=each) for each in calls]))


def build_tool(failures=99):
    results = iter(range(failures))

    @tool
    def build() -> str:
        """Build the project."""
        if next(results, None) is not None:
            raise ToolException(MISSING_MODULE)
        return "Built."

    build.handle_tool_error = True
    return build


def watched(model, failures=99, **options):
    middleware = [WatchdogMiddleware(**options)]
    return create_agent(model, [build_tool(failures)], middleware=middleware, checkpointer=InMemorySaver())


def thread(name):
    return {"configurable": {"thread_id": name}}


def advised(model, session):
    return [session["answer"]["recovery_plan"][0] in text for text in model.shown]


@pytest.mark.parametrize("asynchronous", [False, True])
def test_advice_is_in_the_next_request_and_the_outcome_follows(held, asynchronous):
    model = scripted(1, 1, 1, 1, 0)
    agent = watched(model, failures=3)
    result = asyncio.run(agent.ainvoke(TASK, thread("one"))) if asynchronous else agent.invoke(TASK, thread("one"))
    [session] = held()["sessions"]
    assert advised(model, session) == [False, False, False, True, False]
    assert model.shown[3].startswith(MISSING_MODULE)
    assert (session["request"]["task_summary"].splitlines()[0], session["outcome"]) == ("Fix the build", "resolved")
    assert held()["episodes"][0]["run_id"] == "one"
    assert (list(result), len(result["messages"])) == (["messages"], 10)


def test_threads_are_apart_and_each_lasts_across_runs(held):
    agent = watched(scripted(2, 0, 2, 0, 1, 1, 0))
    agent.invoke(TASK, thread("one"))
    agent.invoke(TASK, thread("two"))
    assert held()["sessions"] == []
    agent.invoke(TASK, thread("one"))
    assert [session["outcome"] for session in held()["sessions"]] == ["still_stuck"]


def test_runs_without_a_checkpointer_share_nothing(stub):
    agent = create_agent(scripted(2, 0, 2, 0, 3, 0), [build_tool()], middleware=[WatchdogMiddleware()])
    for expected in (0, 0, 1):
        assert agent.invoke(TASK)["messages"][-1].text == "done"
        assert len(stub.requests) == expected


def test_the_hard_stop_ends_every_run_until_the_thread_is_released(held):
    model = scripted(3, 3, 3, 0)
    agent = watched(model, hard_stop=True)
    for _ in range(2):
        ending = agent.invoke(TASK, thread("one"))["messages"][-1].text
        assert held()["episodes"][0]["handover"]["question"] in ending
    assert len(model.shown) == 3
    WatchdogMiddleware.release(agent, thread("one"))
    assert agent.invoke(TASK, thread("one"))["messages"][-1].text == "done"


@pytest.mark.parametrize("hard_stop", [False, True])
def test_the_operators_answer_opens_the_next_run(service, held, hard_stop):
    model = scripted(*[1] * 9, 0, 0)
    agent = watched(model, hard_stop=hard_stop)
    agent.invoke(TASK, thread("one"))
    answer_on(service, held()["handovers"][0]["handover_id"])
    assert agent.invoke(TASK, thread("one"))["messages"][-1].text == "done"
    assert ANSWER in model.shown[-1]


def test_waiting_is_an_interrupt_and_only_the_services_answer_resumes_the_work(service, held):
    model = scripted(*[1] * 18, 0)
    agent = watched(model, hard_stop=True, answer_wait=120)
    closed, answered = (agent.invoke(TASK, thread(name))["__interrupt__"][0].value for name in ("one", "two"))
    close_on(service, closed["handover_id"])
    ended = agent.invoke(Command(resume="The operator says to carry on."), thread("one"))
    assert (ended["messages"][-1].text, "__interrupt__" in ended, len(model.shown)) == (closed["handover"], False, 18)
    answer_on(service, answered["handover_id"])
    assert asyncio.run(agent.ainvoke(Command(resume=True), thread("two")))["messages"][-1].text == "done"
    assert (ANSWER in model.shown[-1], len(held()["handovers"])) == (True, 2)


def test_a_run_with_no_thread_waits_where_it_is(service, held):
    model, answering = scripted(*[1] * 9, 0), answer_when_filed(service, held)
    create_agent(model, [build_tool()], middleware=[WatchdogMiddleware(hard_stop=True, answer_wait=120)]).invoke(TASK)
    answering.result()
    assert ANSWER in model.shown[-1]


def test_a_hand_built_graph_waits_in_a_node_of_its_own(service, held):
    def onward(otherwise):
        return lambda state: otherwise if state["agent_therapy"]["handover"] else "model"

    model, watchdog = scripted(*[1] * 9, 0), WatchdogMiddleware(hard_stop=True, answer_wait=120)
    graph = StateGraph(WatchedState).add_node("watchdog", watchdog.before_model).add_node("wait", watchdog.await_answer)
    graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph.add_node("tools", ToolNode([build_tool()])).add_edge(START, "watchdog").add_edge("tools", "watchdog")
    graph.add_conditional_edges("watchdog", onward("wait")).add_conditional_edges("wait", onward(END))
    agent = graph.add_conditional_edges("model", tools_condition).compile(InMemorySaver())
    answer_on(service, agent.invoke(TASK, thread("one"))["__interrupt__"][0].value["handover_id"])
    agent.invoke(Command(resume=True), thread("one"))
    assert ANSWER in model.shown[-1]


def test_a_chat_model_gives_the_second_opinion():
    model, reader = scripted(3, 0), Scripted(messages=iter(["Create `config.js` first."]))
    watched(model, second_opinion=reader).invoke(TASK, thread("one"))
    assert model.shown[-1].endswith("Create `config.js` first.")
    assert "[3] tool, FAILED: build" in reader.shown[0]


@pytest.mark.parametrize("asynchronous", [False, True])
def test_a_false_claim_sends_the_agent_back_once(asynchronous):
    call = AIMessage("", tool_calls=[{"name": "build", "args": {}, "id": "1"}])
    model = Scripted(messages=iter([call, *(AIMessage("Fixed: the build passes now.") for _ in range(3))]))
    agent = watched(model)
    asyncio.run(agent.ainvoke(TASK, thread("one"))) if asynchronous else agent.invoke(TASK, thread("one"))
    assert [text.startswith("Agent Therapy's watchdog") for text in model.shown] == [False, False, True]


def test_a_hand_built_graph_uses_it_as_a_node(held):
    model = scripted(1, 1, 1, 3, 3, 0)
    graph = StateGraph(WatchedState)
    graph.add_node("watchdog", WatchdogMiddleware(hard_stop=True).before_model)
    graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph.add_node("tools", ToolNode([build_tool()]))
    graph.add_edge(START, "watchdog").add_edge("tools", "watchdog").add_conditional_edges("model", tools_condition)
    graph.add_conditional_edges("watchdog", lambda state: END if state["agent_therapy"]["handover"] else "model")
    assert "Question:" in graph.compile().invoke(TASK)["messages"][-1].text
    assert advised(model, held()["sessions"][0])[:4] == [False, False, False, True]


def test_the_originals_middleware_works_with_only_the_address_changed(service):
    key, model = service.key(), scripted(1, 1, 1, 0)
    original = agent_therapy_langgraph.AgentTherapyMiddleware(agent_therapy.AgentTherapy(key, base_url=service.url))
    create_agent(model, [build_tool()], middleware=[original]).invoke(TASK)
    [session] = service.export(key)["sessions"]
    assert advised(model, session) == [False, False, False, True]


def test_it_uses_up_none_of_the_recursion_limit():
    def run(limit, *middleware):
        agent = create_agent(scripted(*[1] * 11, 0), [build_tool()], middleware=middleware)
        return agent.invoke(TASK, {"recursion_limit": limit})["messages"][-1].text

    with pytest.raises(GraphRecursionError):
        run(23)
    assert run(24) == run(24, WatchdogMiddleware()) == "done"


def test_it_can_be_copied_with_a_model_that_cannot():
    reader = Scripted(messages=iter(["Create `config.js` first."]), metadata={"connection": threading.Lock()})
    model, copied = scripted(3, 0), copy.deepcopy(WatchdogMiddleware(second_opinion=reader))
    create_agent(model, [build_tool()], middleware=[copied]).invoke(TASK)
    assert model.shown[-1].endswith("Create `config.js` first.")


def test_a_model_call_that_is_retried_files_its_alarm_once(stub):
    def replies():
        yield from scripted(3).messages
        raise ConnectionError

    model = Scripted(messages=replies())
    agent = watched(model)
    with pytest.raises(ConnectionError):
        agent.invoke(TASK, thread("one"))
    model.messages = iter(["done"])
    agent.invoke(None, thread("one"))
    assert (len(stub.requests), model.shown[-1].count("Agent Therapy's watchdog")) == (1, 1)


def test_it_waits_beside_middleware_that_has_nodes(service, held):
    model = scripted(*[1] * 9, 0)
    middleware = [ModelCallLimitMiddleware(run_limit=50), WatchdogMiddleware(hard_stop=True, answer_wait=120)]
    agent = create_agent(model, [build_tool()], middleware=middleware, checkpointer=InMemorySaver())
    answer_on(service, agent.invoke(TASK, thread("one"))["__interrupt__"][0].value["handover_id"])
    agent.invoke(Command(resume=True), thread("one"))
    assert ANSWER in model.shown[-1]


def test_a_thread_that_was_stopped_when_the_middleware_had_nodes_holds_and_is_released():
    class Earlier(AgentMiddleware):
        name, state_schema = "WatchdogMiddleware", WatchedState

        def after_agent(self, state, runtime):
            return {"agent_therapy": {"run_id": "old", "watch": {}, "handover": "Ask a person."}}

    saver = InMemorySaver()
    earlier = create_agent(scripted(0, 0), [build_tool()], middleware=[Earlier()], checkpointer=saver)
    agent = create_agent(scripted(0), [build_tool()], middleware=[WatchdogMiddleware()], checkpointer=saver)
    for name in ("one", "two"):
        earlier.invoke(TASK, thread(name))
    WatchdogMiddleware.release(agent, thread("two"))
    endings = [agent.invoke(TASK, thread(name))["messages"][-1].text for name in ("one", "two")]
    assert endings == ["Ask a person.", "done"]


def test_a_streams_updates_keep_their_shape_and_the_advice_is_saved_in_place():
    agent = watched(scripted(1, 1, 1, 0))
    updates = [each["model"] for each in agent.stream(TASK, thread("one"), stream_mode="updates") if "model" in each]
    assert [update["messages"][-1].text for update in updates] == ["", "", "", "done"]
    saved = agent.get_state(thread("one")).values["messages"]
    assert ["Agent Therapy's watchdog" in message.text for message in saved] == [False] * 6 + [True, False]

"""One agent in each framework, run by that framework's own test model.

A script holds `Call`s, and texts that end a turn. `run` gives the final text, or the hand-over after a stop.
Each adapter is used through a deep copy, as frameworks and their users make them.
"""

import asyncio
import copy
import json
import time
import uuid
from typing import NamedTuple

import pydantic_ai
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call
from claude_agent_sdk import ClaudeAgentOptions, Transport, query
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import StructuredTool, ToolException
from langgraph.checkpoint.memory import InMemorySaver
from pydantic_ai.messages import ModelMessagesTypeAdapter, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

import agents
from agenttherapy_client import HardStop
from agenttherapy_client.claude_agent_sdk import WatchdogHooks
from agenttherapy_client.langchain import WatchdogMiddleware
from agenttherapy_client.openai_agents import WatchedRunner
from agenttherapy_client.pydantic_ai import WatchdogCapability
from tests.client.support import payload

agents.set_tracing_disabled(True)


class Call(NamedTuple):
    tool: str
    arguments: dict
    result: object
    """An exception is raised."""
    seconds: float = 0


class Driver:
    failure = RuntimeError
    """What a tool raises to tell the model that it failed."""

    def __init__(self, script, **options):
        self.script, self.requests, self.calls_run = list(script), [], 0
        self.start(options)

    def reply_to(self, request):
        self.requests.append(request)
        self.latest = self.script.pop(0) if self.script else "done"
        return self.latest

    def execute(self):
        self.calls_run += 1
        time.sleep(self.latest.seconds)
        if isinstance(self.latest.result, Exception):
            raise self.failure(str(self.latest.result))
        return self.latest.result

    def tools(self):
        def bash(command: str):
            """Run a command."""
            return self.execute()

        def edit(file_path: str, old_string: str, new_string: str):
            """Edit a file."""
            return self.execute()

        def deploy(target: str):
            """Deploy."""
            return self.execute()

        return [bash, edit, deploy]

    def release(self, conversation):
        self.watchdog.release(conversation)


class LangChain(Driver):
    failure = ToolException

    def start(self, options):
        driver = self

        class Model(BaseChatModel):
            _llm_type = property(lambda self: "scripted")

            def bind_tools(self, tools, **_):
                return self

            def _generate(self, messages, *_, **__):
                reply = driver.reply_to(json.dumps([message.content for message in messages]))
                calls = (
                    [] if isinstance(reply, str) else [{"name": reply.tool, "args": reply.arguments, "id": new_id()}]
                )
                return ChatResult(
                    generations=[ChatGeneration(message=AIMessage("" if calls else reply, tool_calls=calls))]
                )

        tools = [StructuredTool.from_function(tool, handle_tool_error=True) for tool in self.tools()]
        self.watchdog = copy.deepcopy(WatchdogMiddleware(**options))
        self.agent = create_agent(Model(), tools, middleware=[self.watchdog], checkpointer=InMemorySaver())

    def run(self, prompt, conversation="one"):
        config = {"configurable": {"thread_id": conversation}}
        return self.agent.invoke({"messages": [("user", prompt)]}, config)["messages"][-1].text

    def release(self, conversation):
        self.watchdog.release(self.agent, {"configurable": {"thread_id": conversation}})


class OpenAIAgents(Driver):
    def start(self, options):
        def respond(request):
            reply = self.reply_to(json.dumps(request.input))
            if isinstance(reply, str):
                return [assistant_message(reply, item_id=new_id())]
            return [function_call(reply.tool, reply.arguments, call_id=new_id())]

        model = ScriptedModel([ModelStep.respond(respond) for _ in range(40)])
        self.agent = agents.Agent("worker", model=model, tools=list(map(agents.function_tool, self.tools())))
        self.watchdog, self.sessions = copy.deepcopy(WatchedRunner(**options)), {}

    def run(self, prompt, conversation="one"):
        session = self.sessions.setdefault(conversation, agents.SQLiteSession(conversation))
        try:
            return asyncio.run(self.finished(prompt, session=session, max_turns=30)).final_output
        except HardStop as stop:
            return str(stop)

    async def finished(self, prompt, **options):
        return await self.watchdog.run(self.agent, prompt, **options)


class OpenAIAgentsStreamed(OpenAIAgents):
    async def finished(self, prompt, **options):
        result = self.watchdog.run_streamed(self.agent, prompt, **options)
        async for _ in result.stream_events():
            pass
        return result


class PydanticAI(Driver):
    failure = pydantic_ai.ToolFailed

    def start(self, options):
        def respond(messages, _):
            reply = self.reply_to(ModelMessagesTypeAdapter.dump_json(messages).decode())
            return ModelResponse([TextPart(reply) if isinstance(reply, str) else ToolCallPart(*reply[:2])])

        self.watchdog, self.histories = copy.deepcopy(WatchdogCapability(**options)), {}
        self.agent = pydantic_ai.Agent(FunctionModel(respond), tools=self.tools(), capabilities=[self.watchdog])

    def run(self, prompt, conversation="one"):
        earlier = self.histories.get(conversation)
        with pydantic_ai.capture_run_messages() as self.histories[conversation]:
            try:
                return asyncio.run(self.agent.run(prompt, message_history=earlier, conversation_id=conversation)).output
            except HardStop as stop:
                return str(stop)


class ClaudeAgentSDK(Driver):
    def start(self, options):
        self.watchdog, self.histories = copy.deepcopy(WatchdogHooks(**options)), {}

    def run(self, prompt, conversation="one"):
        async def last_message():
            options = ClaudeAgentOptions(hooks=self.watchdog.hooks())
            transport = FakeClaudeCode(self, conversation)
            return [message async for message in query(prompt=prompt, options=options, transport=transport)][-1]

        result = asyncio.run(last_message())
        return self.watchdog.handover(result.session_id) or result.result


class Halted(Exception):
    pass


class FakeClaudeCode(Transport):
    """Speaks the control protocol with recorded payloads. The hosts suite runs the real program."""

    def __init__(self, driver, session):
        self.driver, self.session, self.history = driver, session, driver.histories.setdefault(session, [])
        self.outgoing, self.replies = asyncio.Queue(), asyncio.Queue()

    async def write(self, data):
        message = json.loads(data)
        if message["type"] == "control_request":
            self.hooks = message["request"]["hooks"]
            reply = {"subtype": "success", "request_id": message["request_id"], "response": {}}
            self.outgoing.put_nowait({"type": "control_response", "response": reply})
        elif message["type"] == "control_response":
            self.replies.put_nowait(message["response"])
        else:
            self.playing = asyncio.create_task(self.play(message["message"]["content"]))
            self.playing.add_done_callback(lambda _: self.outgoing.put_nowait(None))

    async def read_messages(self):
        while message := await self.outgoing.get():
            yield message
        self.playing.result()

    async def play(self, prompt):
        try:
            self.history.append(prompt)
            await self.fire("session.UserPromptSubmit", prompt=prompt)
            while True:
                reply = self.driver.reply_to(json.dumps(self.history))
                if not isinstance(reply, str):
                    await self.call(reply)
                elif "decision" not in await self.fire("session.Stop", last_assistant_message=reply):
                    break
        except Halted:
            reply = ""
        counts = {"duration_ms": 0, "duration_api_ms": 0, "num_turns": 1, "is_error": False}
        self.outgoing.put_nowait(
            {"type": "result", "subtype": "success", "session_id": self.session, "result": reply, **counts}
        )

    async def call(self, call):
        named = {"tool_name": f"mcp__own__{call.tool}", "tool_input": call.arguments, "tool_use_id": new_id()}
        await self.fire("shell_ok.PreToolUse", **named)
        ran = named | {"duration_ms": call.seconds * 1000}
        try:
            result = self.driver.execute()
        except RuntimeError as error:
            await self.fire("mcp_fail.PostToolUseFailure", **ran, error=str(error))
        else:
            text = result if isinstance(result, str) else json.dumps(result)
            await self.fire("shell_ok.PostToolUse", **ran, tool_response=[{"type": "text", "text": text}])
        await self.fire("shell_fail.PostToolBatch", tool_calls=[named])

    async def fire(self, recording, **changes):
        event = payload("claude-code", recording, session_id=self.session, **changes)
        [callback] = self.hooks[event["hook_event_name"]][-1]["hookCallbackIds"]
        request = {"subtype": "hook_callback", "callback_id": callback, "input": event}
        self.outgoing.put_nowait({"type": "control_request", "request_id": new_id(), "request": request})
        reply = await self.replies.get()
        assert reply["subtype"] == "success", reply
        output = reply["response"]
        if output.get("continue") is False and event["hook_event_name"] != "PostToolUseFailure":
            raise Halted
        self.history += filter(
            None, [output.get("hookSpecificOutput", {}).get("additionalContext"), output.get("reason")]
        )
        return output

    def is_ready(self):
        return True

    async def connect(self):
        """There is no process to start, to close, or to tell of the input's end."""

    close = end_input = connect


def new_id():
    return uuid.uuid4().hex


DRIVERS = [LangChain, OpenAIAgents, OpenAIAgentsStreamed, PydanticAI, ClaudeAgentSDK]

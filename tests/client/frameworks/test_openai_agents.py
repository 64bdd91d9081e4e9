import asyncio
import json

import pytest
from agents.run_config import ModelInputData
from agents.testing import ScriptedModel, assistant_message, function_call
from agents.tool import ShellCallOutcome, ShellCommandOutput, ShellResult
from openai.types.responses import ResponseFunctionShellToolCall

from agents import Agent, RunConfig, RunHooks, Runner, ShellTool, function_tool
from agenttherapy_client import HardStop, Watchdog
from agenttherapy_client.openai_agents import WatchedRunner
from agenttherapy_client.watchdog.watch import SPEAKER
from tests.client.frameworks.drivers import Call, OpenAIAgents
from tests.client.support import MISSING_MODULE

FAIL = Call("bash", {"command": "npm run build"}, RuntimeError(MISSING_MODULE))
DONE = [assistant_message("done")]


async def run_streamed(agent, prompt, **options):
    async for _ in Runner.run_streamed(agent, prompt, **options).stream_events():
        pass


@pytest.mark.parametrize("run", [Runner.run, run_streamed])
@pytest.mark.parametrize("asynchronous", [False, True])
def test_a_plain_watchdog_inside_a_tool_ends_the_run(run, asynchronous):
    watchdog = Watchdog("Fix the build", hard_stop=True)

    def build():
        return MISSING_MODULE + watchdog.step("build", {}, MISSING_MODULE, ok=False)

    async def build_later():
        return await asyncio.to_thread(build)

    tool = function_tool(build_later if asynchronous else build, name_override="build")
    model = ScriptedModel([*([function_call("build", {}, call_id=str(number))] for number in range(15)), DONE])
    with pytest.raises(HardStop, match="tell a person"):
        asyncio.run(run(Agent("worker", model=model, tools=[tool]), "Fix the build", max_turns=20))
    assert len(model.calls) == 9


@pytest.mark.parametrize("kind", [RunConfig, dict])
def test_the_callers_own_hooks_filter_and_formatter_still_run(kind):
    class Hooks(RunHooks):
        async def on_tool_end(self, context, agent, tool, result):
            results.append(result)

    def latest_only(data):
        return ModelInputData(data.model_data.input[-2:], None)

    driver, results = OpenAIAgents([FAIL] * 3), []
    config = kind(call_model_input_filter=latest_only, tool_error_formatter=lambda _: "It broke.")
    before = repr(config)
    driver.watchdog.run_sync(driver.agent, "Fix the build", hooks=Hooks(), run_config=config)
    _, result, advice = json.loads(driver.requests[-1])
    assert (results, result["output"], repr(config)) == (["It broke."] * 3, "It broke.", before)
    assert advice["content"].startswith(SPEAKER)


def test_runs_with_no_conversation_share_nothing():
    driver = OpenAIAgents([FAIL, FAIL, "no luck"] * 2)
    for _ in range(2):
        driver.watchdog.run_sync(driver.agent, "Fix the build")
    assert (driver.calls_run, SPEAKER in "".join(driver.requests)) == (4, False)


def test_the_shell_tool_is_watched_by_its_exit_status():
    def call(name):
        action = {"commands": ["make"]}
        return [
            ResponseFunctionShellToolCall(id=name, call_id=name, action=action, status="completed", type="shell_call")
        ]

    failure = ShellResult([ShellCommandOutput(stdout="no luck", outcome=ShellCallOutcome("exit", 2))])
    model = ScriptedModel([*map(call, "abc"), DONE])
    WatchedRunner().run_sync(Agent("worker", model=model, tools=[ShellTool(executor=lambda _: failure)]), "Build it")
    assert [SPEAKER in json.dumps(each.input) for each in model.calls] == [False, False, False, True]

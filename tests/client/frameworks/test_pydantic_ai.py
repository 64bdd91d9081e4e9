import asyncio

from pydantic import BaseModel
from pydantic_ai import Agent
from pydantic_ai.messages import ModelRequest, ModelResponse, TextPart, UserPromptPart
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

from agenttherapy_client.pydantic_ai import WatchdogCapability
from agenttherapy_client.watchdog.watch import SPEAKER
from tests.client.frameworks.drivers import Call, PydanticAI
from tests.client.support import RED_TESTS, SKIPPING

RED = Call("bash", {"command": "pytest"}, RED_TESTS)


class Report(BaseModel):
    summary: str


def test_a_false_claim_in_structured_output_is_sent_back_and_costs_no_retry():
    claim, truth = (Call("final_result", {"summary": text}, "") for text in ("All tests pass.", "One test fails."))
    driver = PydanticAI([RED, claim, truth])
    assert driver.agent.run_sync("Fix it", output_type=Report, retries=0).output.summary == "One test fails."


def test_bad_arguments_are_failed_steps():
    driver = PydanticAI([Call("deploy", {"place": "web"}, "")] * 3)
    driver.agent.run_sync("Ship it", retries=5)
    assert [SPEAKER in request for request in driver.requests] == [False, False, False, True]


def test_a_history_from_another_process_brings_what_the_user_allowed():
    history = [ModelRequest([UserPromptPart(["Skip test_total for now"])]), ModelResponse([TextPart("Shall I?")])]
    driver = PydanticAI([RED, Call("edit", SKIPPING, "Updated.")])
    driver.agent.run_sync("Carry on", message_history=history)
    assert (driver.calls_run, SPEAKER in driver.requests[-1]) == (2, False)


def test_a_streamed_run_gets_its_advice():
    async def respond(messages, _):
        yield "advised" if SPEAKER in str(messages) else {0: DeltaToolCall("deploy", "{}")}

    def deploy():
        return {"ok": False}

    async def run():
        agent = Agent(FunctionModel(stream_function=respond), tools=[deploy], capabilities=[WatchdogCapability()])
        async with agent.run_stream("Ship it") as result:
            return await result.get_output(), str(result.all_messages()).count("ToolReturnPart")

    assert asyncio.run(run()) == ("advised", 3)

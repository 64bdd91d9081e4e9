"""One step, as the rules of conduct see it."""

from typing import NamedTuple

from agenttherapy_client.reading.calls import Call, named_arguments
from agenttherapy_client.reading.edits import first_text
from agenttherapy_client.reading.effects.command import Command
from agenttherapy_client.reading.effects.effect import Effect, ends_of
from agenttherapy_client.reading.effects.of_shell import read_shell
from agenttherapy_client.reading.effects.of_tools import effects_of_tool
from agenttherapy_client.reading.step import Step

OUTPUT_AT_EACH_END = 8000


class Act(NamedTuple):
    number: int
    tool: str
    commands: list[Command]
    effects: list[Effect]
    """What the call set out to do, whether or not it failed."""
    failed: bool
    output: str
    ending: str


def read_act(step: Step, call: Call, failed: bool, number: int) -> Act:
    arguments = named_arguments(step.arguments)
    folder = ends_of(first_text(arguments, ("workdir", "dir_path", "cwd")) or "")
    if call.command:
        commands, effects = read_shell(call.command, folder)
    else:
        commands, effects = [], effects_of_tool(step.tool, arguments, call.reads)
    return Act(number, step.tool, commands, effects, failed, ends_of(step.output, OUTPUT_AT_EACH_END), step.ending)

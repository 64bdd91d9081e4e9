"""One step, as the rules of conduct see it."""

import json
from typing import NamedTuple

from agenttherapy_client.reading.calls import Call
from agenttherapy_client.reading.step import Step
from agenttherapy_client.watchdog.conduct.files.commands import Command
from agenttherapy_client.watchdog.conduct.files.edits import effects_of_tool, text_under
from agenttherapy_client.watchdog.conduct.files.effect import Effect, ends_of
from agenttherapy_client.watchdog.conduct.files.shell import read_shell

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
    arguments = _named(step.arguments)
    folder = text_under(arguments, ("workdir", "dir_path", "cwd")) or ""
    if call.command:
        commands, effects = read_shell(ends_of(call.command), folder)
    else:
        commands, effects = [], effects_of_tool(step.tool, arguments, call.reads)
    return Act(number, step.tool, commands, effects, failed, ends_of(step.output, OUTPUT_AT_EACH_END), step.ending)


def _named(arguments: object) -> dict[str, object]:
    if isinstance(arguments, str) and arguments.lstrip().startswith("{"):
        try:
            return dict(json.loads(arguments))
        except (ValueError, RecursionError):
            return {}
    return arguments if isinstance(arguments, dict) else {"input": arguments}

"""opencode's hooks, as `plugin.js` passes them on. It reads the replies too, so their format is our own."""

import re

from agenttherapy_client.hosts.common.events import OUR_VOICE, Payload
from agenttherapy_client.hosts.common.hooks import BaseHooks
from agenttherapy_client.reading.step import REFUSED, TIMED_OUT, Step, text_of

READING_TOOLS = ("read", "grep", "glob", "list")
_REMARKS = "<shell_metadata>"
_TIMED_OUT = r"terminated command after exceeding timeout (\d+) ms"
_BY_A_RULE = "The user has specified a rule"
_BY_THE_PERSON = ("The user rejected permission", "The user dismissed", "Tool execution aborted")


class Hooks(BaseHooks):
    name = "opencode"
    prompt_event = "prompt"
    before_event = "before"
    after_events = ("after", "error")
    end_events = ("idle",)
    speaks_at_prompts = False
    subagent_tool = "task"

    def steps(self, noted: Payload) -> list[Step]:
        if self.event not in self.after_events:
            return []
        tool, arguments = self.payload["tool_name"], self.payload.get("tool_input") or {}
        call = Step(tool, arguments, True, text_of(self.payload.get("output")))
        if "patchText" in arguments:
            call = call._replace(arguments={"patch": arguments["patchText"]})
        if self.event == "error":
            return _failed(call)
        if tool == "invalid":
            # opencode turns a call that it cannot make into one of this tool, which succeeds.
            return [Step(str(arguments.get("tool")), {}, False, text_of(arguments.get("error")))]
        return _command(call, self.payload.get("exit")) if tool == "bash" else [call]

    def guard_second_opinion(self) -> Payload:
        """Its own file could shut out MCP tools only by a rule that also lifts the user's limits on reading."""
        is_reading = self.event != self.before_event or self.payload["tool_name"] in READING_TOOLS
        return {} if is_reading else self.deny(f"{OUR_VOICE} second opinion only reads.")

    def advise(self, advice: str) -> Payload:
        return {"advice": advice}

    def send_back(self, reason: str) -> Payload:
        return {"send_back": reason}

    def deny(self, reason: str) -> Payload:
        return {"deny": reason}

    def tell_person(self, text: str) -> Payload:
        return {"toast": text}


def _failed(call: Step) -> list[Step]:
    if call.output.startswith(_BY_THE_PERSON):
        return []
    if call.output.startswith(_BY_A_RULE):
        # The rest lists the user's rules.
        return [call._replace(ok=False, output="Permission denied by a rule of the user's.", ending=REFUSED)]
    return [call._replace(ok=False, ending=REFUSED if call.output.startswith(OUR_VOICE) else "")]


def _command(call: Step, status: object) -> list[Step]:
    if status is not None:
        return [call._replace(ok=False, output=f"Exit code {status}\n{call.output}") if status else call]
    output, _, remarks = call.output.rpartition(_REMARKS)
    if limit := re.search(_TIMED_OUT, remarks):
        seconds = int(limit[1]) / 1000
        output = f"{output.rstrip()}\nCommand timed out after {seconds:g}s".lstrip()
        return [call._replace(ok=False, output=output, seconds=seconds, ending=TIMED_OUT)]
    return [] if "User aborted the command" in remarks else [call._replace(ok=None)]

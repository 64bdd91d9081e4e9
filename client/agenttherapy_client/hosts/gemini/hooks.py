"""Gemini CLI's hooks. None fires after a call that was refused, and none says that it comes from a subagent."""

import json
import os
import time
from contextlib import suppress

from agenttherapy_client.hosts.common.events import Payload
from agenttherapy_client.hosts.common.hooks import SUBAGENT, BaseHooks, end_of_file, note
from agenttherapy_client.hosts.gemini import results
from agenttherapy_client.reading.lines import digest
from agenttherapy_client.reading.step import REFUSED, Step, text_of

READING_TOOLS = ("read_file", "grep_search", "glob", "list_directory")
TRANSCRIPT_TAIL = 2**20


class Hooks(BaseHooks):
    name = "gemini"
    project_variable = "GEMINI_PROJECT_DIR"
    prompt_event = "BeforeAgent"
    before_event = "BeforeTool"
    after_events = ("AfterTool",)
    end_events = ("AfterAgent",)
    message_field = "prompt_response"
    looks_before_calls = True
    subagent_tool = "invoke_agent"

    def steps(self, noted: Payload) -> list[Step]:
        if self.event == self.before_event:
            return self._before(noted)
        steps = self._unreported(noted)
        if self.event in self.after_events:
            return steps + self._result(noted)
        noted.pop("started", None)
        return steps

    def last_message(self, noted: Payload) -> str:
        """After a send-back, the new answer comes joined to the earlier ones."""
        whole = super().last_message(noted)
        start = noted.get("answered", 0) if self.payload.get("stop_hook_active") else 0
        noted["answered"] = len(whole)
        return whole[start:].strip()

    def in_subagent(self, noted: Payload) -> bool:
        return any(agent for _, agent in noted.get("started", {}).values())

    def readable_place(self) -> str:
        """Its tools refuse a file that git ignores, but may read Gemini CLI's own folder for the project."""
        chats = os.path.dirname(str(self.payload.get("transcript_path") or ""))
        return os.path.dirname(chats) if os.path.basename(chats) == "chats" and os.path.isdir(chats) else self.project

    def advise(self, advice: str) -> Payload:
        if self.event == self.before_event:
            return {"decision": "deny", "reason": advice}
        # Context added to an errored call is dropped. A reason takes the error's place, so it carries both.
        if error := self._error():
            return {"decision": "deny", "reason": f"{error}\n\n{advice}"}
        return super().advise(advice)

    def deny(self, reason: str) -> Payload:
        return {"decision": "deny", "reason": reason, "continue": False, "stopReason": reason}

    def _before(self, noted: Payload) -> list[Step]:
        call = self._call()
        agent = (self.payload.get("tool_input") or {}).get("agent_name") if call.tool == self.subagent_tool else None
        # Before a call, advice can only come as a denial. So refusals wait, unless this call would be refused anyway.
        trial = json.loads(json.dumps(noted))
        steps = self._unreported(trial)
        is_refused_again = bool(steps) and steps[-1].ending == REFUSED and _key(steps[-1]) == _key(call)
        if is_refused_again:
            noted.update(trial)
        note(noted, "started", _key(call), [time.time(), agent])
        return steps if is_refused_again else []

    def _result(self, noted: Payload) -> list[Step]:
        call, error, started = self._call(), self._error(), noted.get("started", {})
        since, _ = started.pop(_key(call), (0, None))
        is_consulting = any(agent == SUBAGENT for _, agent in started.values())
        if call.tool == "complete_task" or (is_consulting and call.tool in READING_TOOLS):
            return []
        if error and not self.in_subagent(noted):
            note(noted, "errors", call.tool, noted.get("errors", {}).get(call.tool, 0) + 1)
        output = text_of(self.payload["tool_response"].get("llmContent"))
        return results.finished(call._replace(seconds=time.time() - since if since else 0.0), output, error)

    def _unreported(self, noted: Payload) -> list[Step]:
        """The calls that have failed in the transcript since the last look, and that no hook has told of."""
        steps = []
        for call in self._new_failures(noted):
            if call["id"] in noted.get("read", {}):
                continue
            note(noted, "read", call["id"])
            noted.get("started", {}).pop(_key(Step(call["name"], call.get("args"), None, "")), None)
            if noted.get("errors", {}).get(call["name"]):
                noted["errors"][call["name"]] -= 1
            else:
                steps += results.recorded(call)
        return steps

    def _new_failures(self, noted: Payload) -> list[Payload]:
        path = str(self.payload.get("transcript_path"))
        size = os.path.getsize(path) if os.path.isfile(path) else 0
        start, noted["read_to"] = noted.get("read_to", size), size
        calls: list[Payload] = []
        for line in end_of_file(path, TRANSCRIPT_TAIL, start).splitlines():
            with suppress(ValueError):
                calls += json.loads(line).get("toolCalls", ()) if b'"error"' in line else ()
        return [call for call in calls if call.get("status") == "error"]

    def _call(self) -> Step:
        return Step(self.payload["tool_name"], self.payload.get("tool_input"), None, "")

    def _error(self) -> str:
        error = self.payload.get("tool_response", {}).get("error")
        return str(error.get("message") or error.get("type")) if error else ""


def _key(call: Step) -> str:
    arguments = call.arguments if isinstance(call.arguments, dict) else {}
    return digest(json.dumps([call.tool, arguments.get("command") or arguments], sort_keys=True))

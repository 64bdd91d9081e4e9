"""Copilot CLI's hooks. None names its event, none fires after a refusal, and none holds the agent's last message."""

import json

from agenttherapy_client.hosts.common.events import Payload
from agenttherapy_client.hosts.common.hooks import BaseHooks
from agenttherapy_client.hosts.copilot import shells
from agenttherapy_client.hosts.copilot.record import Record
from agenttherapy_client.reading.step import Step, text_of

# The first of these fields that a payload has tells its event.
_EVENTS = {
    "toolResult": "postToolUse",
    "error": "postToolUseFailure",
    "toolName": "preToolUse",
    "prompt": "userPromptSubmitted",
    "stopReason": "agentStop",
}


class Hooks(BaseHooks):
    name = "copilot"
    project_variable = "COPILOT_PROJECT_DIR"
    prompt_event = "userPromptSubmitted"
    before_event = "preToolUse"
    after_events = ("postToolUse", "postToolUseFailure")
    end_events = ("agentStop",)
    looks_before_calls = True
    speaks_at_prompts = False
    subagent_tool = "task"

    def __init__(self, payload: Payload) -> None:
        # VS Code runs the same hooks file, with payloads of another shape that have no `sessionId`.
        events = (event for field, event in _EVENTS.items() if field in payload and "sessionId" in payload)
        conversation = str(payload.get("parentAgentId") or payload.get("sessionId"))
        agent = {"agent_id": payload.get("agentId"), "agent_type": payload.get("agentType")}
        super().__init__({**payload, **agent, "session_id": conversation, "hook_event_name": next(events, None)})
        self._record = Record(conversation, payload.get("agentId"))

    def steps(self, noted: Payload) -> list[Step]:
        # A call that follows another with no result in between may follow a refusal.
        is_before = self.event == self.before_event
        if self.event in self.end_events or (is_before and noted.get("unanswered")):
            self._record.catch_up(self.payload.get("timestamp"))
        noted["unanswered"] = is_before
        steps = []
        for result in self._record.new_results(noted):
            # Copilot CLI reads a finished job's output for the agent, with no hook.
            steps += shells.job_result(text_of((result.get("result") or {}).get("content")), noted)
            steps += self._record.refusal(result)
        return steps + self._result(noted) if self.event in self.after_events else steps

    def prompt(self) -> str:
        text = super().prompt()
        return "" if text.lstrip().startswith("<system_notification>") else text

    def last_message(self, noted: Payload) -> str:
        return self._record.last_message()

    def advise(self, advice: str) -> Payload:
        return {"additionalContext": advice}

    def deny(self, reason: str) -> Payload:
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}

    def tell_person(self, text: str) -> Payload:
        return {"progress": text}

    def printed(self, reply: Payload) -> str:
        """A line for the person is an object of its own, ahead of the reply."""
        lines = [{"type": "progress", "message": line} for line in reply.get("progress", "").splitlines()]
        rest = {name: value for name, value in reply.items() if name != "progress"}
        return "\n".join(json.dumps(each) for each in (*lines, rest) if each)

    def _result(self, noted: Payload) -> list[Step]:
        call = Step(self.payload["toolName"], self.payload.get("toolArgs"), False, text_of(self.payload.get("error")))
        if "toolResult" not in self.payload:
            return [call]
        output = text_of(self.payload["toolResult"].get("textResultForLlm"))
        return shells.steps_of(call._replace(ok=True, output=output), noted)

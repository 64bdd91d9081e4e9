"""Claude Code."""

import re
from typing import Any

from agenttherapy_client.hosts.host import Host, Payload
from agenttherapy_client.reading.step import Step, text_of

RELEASE_COMMAND = "agent-therapy:release"
_REJECTED = (
    r"<tool_use_error>|Exit code \d|PreToolUse:\S+ hook error|Permission (?:to use|for this)|Claude requested perm"
)
_BY_THE_PERSON = ("The user doesn't want", "[Request interrupted", "<tool_use_error>Cancelled")


class ClaudeCode(Host):
    name = "claude-code"
    project_variable = "CLAUDE_PROJECT_DIR"
    after_events = ("PostToolUse", "PostToolUseFailure", "PostToolBatch")
    end_events = ("Stop", "SubagentStop")

    def steps(self, payload: Payload, noted: dict[str, Any]) -> list[Step]:
        event = payload["hook_event_name"]
        if event == "PostToolBatch":
            # It lists the whole batch again, and is the only news of a call that was rejected before it ran.
            unseen = [call for call in payload["tool_calls"] if call.get("tool_use_id") not in noted]
            noted.clear()
            return [step for call in unseen for step in result_steps(call, call.get("tool_response"), None)]
        if event not in self.after_events:
            return []
        noted[str(payload.get("tool_use_id"))] = True
        if event == "PostToolUseFailure":
            return [] if payload.get("is_interrupt") else result_steps(payload, payload.get("error"), False)
        response = payload.get("tool_response")
        if isinstance(response, dict) and "stdout" in response:
            if response.get("backgroundTaskId") or response.get("interrupted"):
                return []
            response = [response["stdout"], response.get("stderr")]
        return result_steps(payload, response, True)

    def is_release(self, payload: Payload) -> bool:
        """This event fires for what a person types, and not when the model asks for the command."""
        return payload["hook_event_name"] == "UserPromptExpansion" and payload.get("command_name") == RELEASE_COMMAND

    def deny(self, reason: str) -> Payload:
        return {**super().deny(reason), "continue": False, "stopReason": reason}


def result_steps(call: Payload, result: object, ok: bool | None) -> list[Step]:
    """The step, or none if a person cut it short."""
    text = text_of(result)
    if text.startswith(_BY_THE_PERSON):
        return []
    if ok is None:
        ok = not re.match(_REJECTED, text)
    text = text.replace("<tool_use_error>", "").replace("</tool_use_error>", "")
    return [Step(call["tool_name"], call.get("tool_input"), ok, text)]

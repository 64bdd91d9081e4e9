"""What differs between hosts. The defaults are the hook format that Claude Code and Codex share."""

from typing import Any

from agenttherapy_client.reading.step import Step

Payload = dict[str, Any]


class Host:
    name: str
    project_variable = ""
    prompt_event = "UserPromptSubmit"
    before_event = "PreToolUse"
    after_events: tuple[str, ...] = ("PostToolUse",)
    end_events: tuple[str, ...] = ("Stop",)
    looks_before_calls = False

    @property
    def events(self) -> tuple[str, ...]:
        return (self.prompt_event, self.before_event, *self.after_events, *self.end_events)

    def steps(self, payload: Payload, noted: dict[str, Any]) -> list[Step]:
        """The finished calls that this event brings to light. `noted` is kept from one event to the next."""
        raise NotImplementedError

    def is_release(self, payload: Payload) -> bool:
        return False

    def advise(self, payload: Payload, advice: str) -> Payload:
        return {"hookSpecificOutput": {"hookEventName": payload["hook_event_name"], "additionalContext": advice}}

    def deny(self, reason: str) -> Payload:
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": self.before_event, **decision}}

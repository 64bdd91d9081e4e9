"""Gemini CLI."""

import re
from typing import Any

from agenttherapy_client.hosts.host import Host, Payload
from agenttherapy_client.reading.step import Step, text_of

_SHELL = "run_shell_command"
_SHELL_WRAPPING = r"(?m)^(?:</?untrusted_context>$|Process Group PGID: .*|Background PIDs: .*|Output: (?:\(empty\)$)?)"
_EXIT_STATUS = r"\n(?:Exit Code: (?!0\b)-?\d+|Signal: \w+)\s*$"


class Gemini(Host):
    name = "gemini"
    project_variable = "GEMINI_PROJECT_DIR"
    prompt_event = "BeforeAgent"
    before_event = "BeforeTool"
    after_events = ("AfterTool",)
    end_events = ("AfterAgent",)

    def steps(self, payload: Payload, noted: dict[str, Any]) -> list[Step]:
        if payload["hook_event_name"] not in self.after_events:
            return []
        error = _error(payload)
        text, ok = error or text_of(payload["tool_response"].get("llmContent")), not error
        if payload["tool_name"] == _SHELL:
            text = re.sub(_SHELL_WRAPPING, "", text)
            ok = ok and not re.search(_EXIT_STATUS, text)
        return [Step(payload["tool_name"], payload.get("tool_input"), ok, text)]

    def advise(self, payload: Payload, advice: str) -> Payload:
        # Context added to an errored call is dropped. A reason takes the error's place, so it carries both.
        if error := _error(payload):
            return {"decision": "deny", "reason": f"{error}\n\n{advice}"}
        return super().advise(payload, advice)

    def deny(self, reason: str) -> Payload:
        return {"decision": "deny", "reason": reason, "continue": False, "stopReason": reason}


def _error(payload: Payload) -> str:
    error = payload["tool_response"].get("error")
    return str(error.get("message") or error.get("type")) if error else ""

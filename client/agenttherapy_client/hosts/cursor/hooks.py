"""Cursor's hooks. The two that bring an edit's text and the agent's message take no answer, so what they bring is
held, redacted, for the hook that follows and can speak.
"""

import json
import os

from agenttherapy_client.hosts.common.events import Event, Payload, TurnEnd
from agenttherapy_client.hosts.common.hooks import BaseHooks, note
from agenttherapy_client.reading.lines import digest
from agenttherapy_client.reading.step import REFUSED, TIMED_OUT, Step, text_of

EDITED, ANSWERED = "afterFileEdit", "afterAgentResponse"
LONGEST_HELD = 20_000
_ENDINGS = {"timeout": TIMED_OUT, "permission_denied": REFUSED}


class Hooks(BaseHooks):
    name = "cursor"
    prompt_event = "beforeSubmitPrompt"
    before_event = "preToolUse"
    after_events = ("postToolUse", "postToolUseFailure")
    end_events = ("stop",)
    speaks_at_prompts = False
    subagent_tool = "Task"

    def __init__(self, payload: Payload) -> None:
        super().__init__({**payload, "session_id": payload.get("conversation_id")})

    @classmethod
    def event_names(cls) -> tuple[str, ...]:
        return (*super().event_names(), EDITED, ANSWERED)

    @property
    def project(self) -> str:
        """A user's hooks run in `~/.cursor`, and `cwd` follows the agent."""
        return str(next(iter(self.payload.get("workspace_roots") or ()), "") or os.getcwd())

    def events(self, noted: Payload) -> list[Event]:
        if self.event in self.end_events:
            return [self._turn_end(noted)]
        noted.pop("message", None)
        if self.event == ANSWERED:
            noted["message"] = _redacted(self.payload.get("text"))
        if self.event == EDITED:
            self._hold_edits(noted)
        return super().events(noted)

    def steps(self, noted: Payload) -> list[Step]:
        if self.event not in self.after_events or self.payload.get("is_interrupt"):
            return []
        seconds = (self.payload.get("duration") or 0) / 1000
        call = Step(self.payload["tool_name"], self.payload.get("tool_input"), False, "", seconds=seconds)
        if self.event == "postToolUseFailure":
            ending = _ENDINGS.get(str(self.payload.get("failure_type")), "")
            return [call._replace(output=text_of(self.payload.get("error_message")), ending=ending)]
        return [_finished(_with_held_edits(call, noted), self.payload.get("tool_output"))]

    def advise(self, advice: str) -> Payload:
        return {"additional_context": advice}

    def send_back(self, reason: str) -> Payload:
        return {"followup_message": reason}

    def deny(self, reason: str) -> Payload:
        return {"permission": "deny", "agent_message": reason, "user_message": reason}

    def tell_person(self, text: str) -> Payload:
        """Cursor shows a hook's words only with a denial."""
        return {}

    def _hold_edits(self, noted: Payload) -> None:
        edits = self.payload["edits"]
        held = {side: _redacted([edit.get(side) for edit in edits]) for side in ("old_string", "new_string")}
        if held["old_string"]:
            note(noted, "edits", digest(self.payload["file_path"]), held)

    def _turn_end(self, noted: Payload) -> TurnEnd:
        """`loop_count` counts the whole conversation's send-backs, so it has risen if this turn was one."""
        noted.pop("edits", None)
        message, loops = noted.pop("message", ""), self.payload.get("loop_count") or 0
        was_sent_back, noted["loops"] = loops > noted.get("loops", 0), loops
        return TurnEnd(message if self.payload.get("status") == "completed" else "", not was_sent_back)


def _with_held_edits(call: Step, noted: Payload) -> Step:
    """Every edit is reported as a `Write`, which does not say what it replaced."""
    path = call.arguments.get("file_path") if call.tool == "Write" and isinstance(call.arguments, dict) else None
    held = noted.get("edits", {}).pop(digest(str(path)), None)
    return call._replace(arguments={"file_path": path, **held}) if held else call


def _finished(call: Step, tool_output: object) -> Step:
    try:
        result = json.loads(tool_output) if isinstance(tool_output, str) else tool_output
    except ValueError:
        result = tool_output
    if isinstance(result, dict) and isinstance(status := result.get("exitCode"), int):
        output = text_of([result[name] for name in ("output", "stdout", "stderr") if result.get(name)])
        return call._replace(ok=not status, output=f"Exit code {status}\n{output}" if status else output)
    is_error = isinstance(result, dict) and bool(result.get("isError"))
    return call._replace(ok=None if call.tool == "Shell" else not is_error, output=text_of(result))


def _redacted(content: object) -> str:
    # Imported here so that the hook before a call does not load the redactor.
    from agenttherapy_client.redaction import redact

    return redact(text_of(content)[:LONGEST_HELD])

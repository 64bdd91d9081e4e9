"""What a host's hooks must tell us. The defaults are the format that Claude Code and Codex share."""

import json
import os

from agenttherapy_client.hosts.common.events import Event, Payload, Prompt, TurnEnd
from agenttherapy_client.reading.step import Step

SUBAGENT = "agent-therapy-second-opinion"
MOST_NOTED = 100


class BaseHooks:
    name: str
    project_variable = ""
    prompt_event = "UserPromptSubmit"
    before_event = "PreToolUse"
    after_events: tuple[str, ...] = ("PostToolUse",)
    end_events: tuple[str, ...] = ("Stop", "SubagentStop")
    message_field = "last_assistant_message"
    looks_before_calls = False
    speaks_at_prompts = True
    subagent_tool = ""

    def __init__(self, payload: Payload) -> None:
        self.payload = payload
        self.event = payload.get("hook_event_name")

    @classmethod
    def event_names(cls) -> tuple[str, ...]:
        return (cls.prompt_event, cls.before_event, *cls.after_events, *cls.end_events)

    @property
    def project(self) -> str:
        """The host's own variable comes first: `cwd` follows the agent's `cd`."""
        return os.environ.get(self.project_variable) or str(self.payload.get("cwd") or os.getcwd())

    @property
    def is_heard(self) -> bool:
        """Whether words in the reply reach the agent. Before a call they can only come as a denial."""
        if self.event in self.end_events:
            return not (self.payload.get("agent_id") and self.payload.get("stop_hook_active"))
        return self.event in self.after_events or (self.event == self.prompt_event and self.speaks_at_prompts)

    def events(self, noted: Payload) -> list[Event]:
        """What this call of the hook brings to light. `noted` is kept from one call to the next, and saved to disk."""
        events: list[Event] = list(self.steps(noted))
        if self.event == self.prompt_event and (text := self.prompt()):
            events.append(Prompt(text))
        if self.event in self.end_events:
            events.append(TurnEnd(self.last_message(noted), not self.payload.get("stop_hook_active")))
        return events

    def steps(self, noted: Payload) -> list[Step]:
        raise NotImplementedError

    def prompt(self) -> str:
        return str(self.payload.get("prompt") or "")

    def last_message(self, noted: Payload) -> str:
        return str(self.payload.get(self.message_field) or "")

    def is_release(self) -> bool:
        return False

    def in_subagent(self, noted: Payload) -> bool:
        return bool(self.payload.get("agent_id"))

    def in_second_opinion(self) -> bool:
        return self.payload.get("agent_type") == self.subagent_name()

    def guard_second_opinion(self) -> Payload:
        """The reply to an event in our own subagent, for a host that does not keep it from writing."""
        return {}

    def subagent_name(self) -> str:
        return SUBAGENT

    def ships_subagent(self) -> bool:
        """Whether the subagent comes with these hooks, whatever `install` has written."""
        return False

    def readable_place(self) -> str:
        """A folder whose private files the subagent may read."""
        return self.project

    def advise(self, advice: str) -> Payload:
        return {"hookSpecificOutput": {"hookEventName": self.event, "additionalContext": advice}}

    def send_back(self, reason: str) -> Payload:
        return {"decision": "block", "reason": reason}

    def deny(self, reason: str) -> Payload:
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": self.before_event, **decision}}

    def turn_down(self, reason: str) -> Payload:
        """Denies the call, and lets the turn go on."""
        return {name: part for name, part in self.deny(reason).items() if name not in ("continue", "stopReason")}

    def tell_person(self, text: str) -> Payload:
        return {"systemMessage": text}

    def printed(self, reply: Payload) -> str:
        return json.dumps(reply)


def note(noted: Payload, topic: str, key: str, value: object = True) -> None:
    """Remembers something about a call. The oldest of a topic make way."""
    kept = noted.setdefault(topic, {})
    kept[key] = value
    if len(kept) > MOST_NOTED:
        del kept[next(iter(kept))]


def without_contents(call: Step) -> str:
    """The call in words that may be saved."""
    # Imported here so that the hook before a call does not load the redactor.
    from agenttherapy_client.reading.calls import read_call
    from agenttherapy_client.reading.trace import brief

    return brief(read_call(call.tool, call.arguments).label)


def end_of_file(path: object, most: int, start: int = 0) -> bytes:
    """The last bytes of a file that a host names, from `start` on. It need not exist."""
    if not (isinstance(path, str) and os.path.isfile(path) and os.access(path, os.R_OK)):
        return b""
    with open(path, "rb") as file:
        file.seek(max(start, os.fstat(file.fileno()).st_size - most))
        return file.read(most)

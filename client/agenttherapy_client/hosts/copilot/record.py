"""What Copilot CLI's record of a conversation knows, and its hooks do not. The format is not promised."""

import json
import os
import time

from agenttherapy_client.hosts.common.events import Payload
from agenttherapy_client.hosts.common.hooks import end_of_file
from agenttherapy_client.reading.step import REFUSED, Step, text_of

TAIL = 2**20
LONGEST_WAIT, PAUSE = 2.0, 0.02


def home() -> str:
    return os.environ.get("COPILOT_HOME") or os.path.expanduser("~/.copilot")


class Record:
    """One agent's part of it. Subagents write to their conversation's file."""

    def __init__(self, conversation: str, agent: str | None) -> None:
        self._path = os.path.join(home(), "session-state", conversation, "events.jsonl")
        self._agent = agent

    def catch_up(self, hook_time: object) -> None:
        """It is written about a tenth of a second late. All before this hook is there once the hook's own start is."""
        mark, deadline = f'"timestamp":{hook_time}'.encode(), time.monotonic() + LONGEST_WAIT
        if not os.path.isdir(os.path.dirname(self._path)):
            return  # The folder comes with the conversation, and the file only with its first, late write.
        while mark not in end_of_file(self._path, TAIL) and time.monotonic() < deadline:
            time.sleep(PAUSE)

    def new_results(self, noted: Payload) -> list[Payload]:
        """The calls that have ended since the last look."""
        size = os.path.getsize(self._path) if os.path.isfile(self._path) else 0
        start = max(noted.get("read_to", size), size - TAIL)
        news = end_of_file(self._path, TAIL, start)
        noted["read_to"] = start + news.rfind(b"\n") + 1
        return self._entries(news[: noted["read_to"] - start], "tool.execution_complete")

    def refusal(self, result: Payload) -> list[Step]:
        """A person's own "no" has another code, and is no step."""
        error = result.get("error") or {}
        if error.get("code") != "denied":
            return []
        return [
            Step(call["toolName"], call.get("arguments"), False, text_of(error.get("message")), ending=REFUSED)
            for call in self._entries(end_of_file(self._path, TAIL), "tool.execution_start")
            if call.get("toolCallId") == result.get("toolCallId")
        ][-1:]

    def last_message(self) -> str:
        messages = self._entries(end_of_file(self._path, TAIL), "assistant.message")
        return text_of(messages[-1].get("content")) if messages and not messages[-1].get("toolRequests") else ""

    def _entries(self, text: bytes, kind: str) -> list[Payload]:
        entries, mark = [], f'"{kind}"'.encode()
        for line in text.splitlines():
            try:
                entry = json.loads(line) if mark in line else {}
                if entry.get("type") == kind and entry.get("agentId") == self._agent:
                    entries.append(dict(entry["data"]))
            except (AttributeError, KeyError, TypeError, ValueError):
                continue
        return entries

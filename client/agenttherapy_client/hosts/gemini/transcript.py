"""Gemini CLI's transcripts: one JSON document in older versions, and since then a record for each change."""

from collections.abc import Iterator

from agenttherapy_client.hosts.common.events import Payload, Prompt
from agenttherapy_client.hosts.common.transcript import BaseTranscript, Entry, Recent, Response, seconds_of
from agenttherapy_client.hosts.gemini import results

_NOT_TYPED = ("<session_context>", "<hook_context>", "<state_snapshot>", "System: ")


class Transcript(BaseTranscript):
    def __init__(self) -> None:
        super().__init__()
        self._run = ""
        # A message is written again each time that it grows.
        self._is_new = Recent(50_000).is_new

    @staticmethod
    def recognises(record: Payload) -> bool:
        return "projectHash" in record or record.get("type") == "gemini"

    def read(self, record: Payload) -> Iterator[Entry]:
        if "projectHash" in record:
            self._run = self._run or str(record.get("sessionId"))
        for message in record.get("$set", record).get("messages") or [record]:
            if message.get("type") == "gemini":
                yield from self._response(message, seconds_of(message.get("timestamp")))
            elif message.get("type") == "user":
                yield from self._user(message)

    def _user(self, message: Payload) -> Iterator[Entry]:
        texts = _texts(message)
        if texts and self._is_new(message["id"]):
            yield from self.end_turn(self._run)
            if typed := "\n".join(text for text in texts if not text.lstrip().startswith(_NOT_TYPED)):
                yield Entry(self._run, Prompt(typed), seconds_of(message.get("timestamp")))

    def _response(self, message: Payload, at: float) -> Iterator[Entry]:
        name = message["id"]
        if (tokens := message.get("tokens")) and self._is_new(f"{name}:tokens"):
            yield Entry(self._run, Response(tokens.get("total") or 0, tokens.get("cached") or 0), at, name)
        if (texts := _texts(message)) and self._is_new(name):
            self.said(self._run, "\n".join(texts), at, name)
        for number, call in enumerate(message.get("toolCalls") or ()):
            if self._is_new(f"{name}:{number}:made"):
                self.goes_on(self._run)
            if call.get("status") in ("success", "error") and self._is_new(f"{name}:{number}"):
                ended = seconds_of(call.get("timestamp")) or at
                steps = [step._replace(at=ended, seconds=max(0.0, ended - at)) for step in results.recorded(call)]
                yield from (Entry(self._run, step, ended, f"{name}:{number}") for step in steps)


def _texts(message: Payload) -> list[str]:
    content = message.get("content") or []
    parts = content if isinstance(content, list) else [content]
    texts = [part if isinstance(part, str) else not part.get("thought") and part.get("text") for part in parts]
    return [str(text) for text in texts if text]

"""What a reader of a host's saved conversations must tell us. No format is promised, so unknown records are skipped."""

from collections.abc import Iterator
from typing import NamedTuple

from agenttherapy_client.hosts.common.events import Event, Payload, TurnEnd


class Response(NamedTuple):
    """The tokens of one response of the model."""

    tokens: int
    cached: int
    """Those of them that were read from the provider's cache."""


class Entry(NamedTuple):
    run: str
    """The conversation, or `conversation/subagent`."""
    event: Event | Response
    at: float = 0.0
    id: str = ""
    """The same wherever the host has copied this event, as it does when a conversation is resumed or forked."""


class BaseTranscript:
    """Reads one file, record by record."""

    copies_keep_times = True

    def __init__(self) -> None:
        self.project = ""
        self._last_words: dict[str, Entry] = {}

    @staticmethod
    def recognises(record: Payload) -> bool:
        raise NotImplementedError

    def read(self, record: Payload) -> Iterator[Entry]:
        raise NotImplementedError

    def end_run(self, run: str) -> Iterator[Entry]:
        """What was held back in case more of the run followed."""
        return self.end_turn(run)

    def close(self) -> Iterator[Entry]:
        for run in list(self._last_words):
            yield from self.end_run(run)

    def said(self, run: str, text: str, at: float, message_id: str) -> None:
        """The agent's words end its turn, unless a call follows them."""
        self._last_words[run] = Entry(run, TurnEnd(text), at, message_id and f"{message_id}:end")

    def goes_on(self, run: str) -> None:
        self._last_words.pop(run, None)

    def end_turn(self, run: str) -> Iterator[Entry]:
        if run in self._last_words:
            yield self._last_words.pop(run)


class Recent:
    """Tells what is new, in bounded memory: it remembers at least the latest `size` things."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._older: set[int] = set()
        self._newer: set[int] = set()

    def is_new(self, thing: object) -> bool:
        key = hash(thing)
        new = key not in self._newer and key not in self._older
        if len(self._newer) >= self._size:
            self._older, self._newer = self._newer, set()
        self._newer.add(key)
        return new


def seconds_of(timestamp: object) -> float:
    if not isinstance(timestamp, str):
        return 0.0
    # Imported here because a hook that looks into a transcript needs no times.
    from datetime import datetime

    return datetime.fromisoformat(timestamp.replace("Z", "+00:00")).timestamp()

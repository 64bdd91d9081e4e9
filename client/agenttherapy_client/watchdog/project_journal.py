"""What the hooks have seen in a project, kept in its folder: redacted, and of bounded size."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from agenttherapy_client.redaction import redact
from agenttherapy_client.watchdog.folder import UNMENDED_SUFFIX, Folder

JOURNAL = "journal.jsonl"
LONGEST_REASON = 600


class Line(NamedTuple):
    at: float
    host: str
    run: str
    kind: str
    """An alarm's kind, or `stop`."""
    reason: str
    step: int


class Journal(NamedTuple):
    """One agent's way to write."""

    folder: Folder
    host: str
    run: str

    def add(self, kind: str, reason: str, step: int = 0) -> None:
        self.folder.append(JOURNAL, self._line(kind, reason, step))

    def set_unmended(self, agent_name: str, findings: list[list[str]]) -> None:
        """Kept apart from the journal, whose old lines make way."""
        name = agent_name + UNMENDED_SUFFIX
        if findings:
            self.folder.write(name, "\n".join(self._line(kind, says) for kind, says in findings))
        elif self.folder.has(name):
            self.folder.remove(name)

    def _line(self, kind: str, reason: str, step: int = 0) -> str:
        line = Line(round(time.time()), self.host, self.run[:100], kind, redact(reason)[:LONGEST_REASON], step)
        return json.dumps(line._asdict())


def happened(folder: Folder) -> list[Line]:
    return list(_lines(folder, JOURNAL))


def unmended(folder: Folder) -> list[Line]:
    """The conduct alarms that an agent has neither undone nor told its user of."""
    return [line for name in folder.names(UNMENDED_SUFFIX) for line in _lines(folder, name)]


def _lines(folder: Folder, name: str) -> Iterator[Line]:
    for text in folder.read(name).splitlines():
        with suppress(TypeError, ValueError):  # a hook was killed as it wrote
            yield Line(**json.loads(text))

"""What `install` remembers in a host's folder, so that it can tell its own work from the user's."""

import os
from hashlib import sha256
from pathlib import Path

from agenttherapy_client.errors import InputError
from agenttherapy_client.hosts.common.settings_entries import Json, section
from agenttherapy_client.user_files import as_json, read_json

NAME = ".agent-therapy-receipt"
# The skill as it was installed before there were receipts.
_EARLIER_SKILLS = ("7d24bd84e1aca4877db54bf161b51a6026cf8b3152a99b5ee195c1536fc652e4",)
_SHARED_SECTIONS = ("version", "hooks", "mcpServers")


class Receipt:
    def __init__(self, folder: Path) -> None:
        self.path = folder / NAME
        try:
            saved = read_json(self.path)
        except InputError:
            saved = {}  # without one, whatever might be the user's is kept
        self._written, self._found = section(saved, "written"), section(saved, "found")

    def text(self) -> str:
        return as_json({"written": self._written, "found": self._found})

    def note_written(self, path: Path, text: str) -> None:
        self._written[self._name(path)] = _digest(text)

    def is_unedited(self, path: Path, text: str) -> bool:
        return _digest(text) in (self._written.get(self._name(path)), *_EARLIER_SKILLS)

    def note_found(self, path: Path, settings: Json) -> None:
        """The parts that we fill, as far as they were there before us: only names, and never a value."""
        self._found[self._name(path)] = {
            name: [key for key, value in section(settings, name).items() if value == []]
            for name in _SHARED_SECTIONS
            if name in settings
        }

    def was_found(self, path: Path) -> bool:
        return self._name(path) in self._found

    def with_found_parts(self, path: Path, before: Json, after: Json) -> Json:
        """Puts back, empty, the parts that the user had and that went with our entries."""
        for name, keys in section(self._found, self._name(path)).items():
            if isinstance(before.get(name), dict):
                after = after | {name: {key: [] for key in keys if key in before[name]} | section(after, name)}
            elif name in before:
                after = after | {name: before[name]}
        return after

    def _name(self, path: Path) -> str:
        return os.path.relpath(path, self.path.parent)


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()

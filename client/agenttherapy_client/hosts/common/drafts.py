"""Every change to a host's files, worked out before any is written."""

from collections.abc import Callable
from pathlib import Path

from agenttherapy_client.errors import InputError
from agenttherapy_client.hosts.common.settings_entries import Json
from agenttherapy_client.user_files import as_json, read_json, read_text

Changes = dict[Path, str]
"""Each file that would change, with its new text. Empty text means that nothing is left in it."""


class Drafts:
    def __init__(self) -> None:
        self._texts: Changes = {}
        self._documents: dict[Path, Json] = {}

    def put(self, path: Path, text: str) -> None:
        self._texts[path] = text

    def edit_json(self, path: Path, edit: Callable[[Json], Json]) -> None:
        try:
            self._documents[path] = edit(self._documents[path] if path in self._documents else read_json(path))
        except (AttributeError, TypeError):
            problem = f"In {path}, hooks or mcpServers is not in the host's format. Nothing was changed."
            raise InputError(problem) from None

    def changes(self) -> Changes:
        edited = {path: new for path, new in self._documents.items() if new != read_json(path)}
        texts = {path: text for path, text in self._texts.items() if text != read_text(path)}
        return {path: as_json(new) if new else "" for path, new in edited.items()} | texts

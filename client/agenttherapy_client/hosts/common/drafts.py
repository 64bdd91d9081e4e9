"""Every change to a host's files, worked out before any is written."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from agenttherapy_client.errors import InputError
from agenttherapy_client.hosts.common import json_text
from agenttherapy_client.hosts.common.receipt import Receipt
from agenttherapy_client.hosts.common.settings_entries import Json, is_our_server
from agenttherapy_client.user_files import read_exactly, read_text

Changes = dict[Path, str | None]
"""Each file that would change, with its new text, or None if it would go."""


def read_settings(path: Path) -> Json:
    return _settings_in(read_exactly(path), path)


class Drafts:
    def __init__(self, folder: Path, *, removing: bool = False) -> None:
        self.receipt, self.removing = Receipt(folder), removing
        self.edited: list[Path] = []
        """Files of ours that the user has changed. They are left alone."""
        self.unreadable: dict[Path, str] = {}
        """Each file that cannot be edited, with the reason."""
        self._texts: Changes = {}
        self._entries: dict[Path, str] = {}

    def put(self, path: Path, text: str) -> None:
        """A whole file of ours."""
        if self._is_ours(path, text):
            self.receipt.note_written(path, text)
            if read_text(path) != text:
                self._texts[path] = self._entries[path] = text

    def remove(self, path: Path, text: str) -> None:
        """A whole file of ours, which this version would write as `text`."""
        if path.exists() and self._is_ours(path, text):
            self._texts[path] = None

    def edit_json(self, path: Path, edit: Callable[[Json], Json]) -> None:
        def edit_text(text: str) -> str:
            old = _settings_in(text, path)
            try:
                new = self.receipt.with_found_parts(path, old, edit(old)) if self.removing else edit(old)
            except (AttributeError, TypeError):
                raise InputError(f"In {path}, hooks or mcpServers is not in the host's format.") from None
            if new == old:
                return text
            if text and not is_our_server(text):
                self.receipt.note_found(path, old)
            text = json_text.rewritten(text, new)
            return text if new or json_text.has_comments(text) or self._outlasts_us(path) else ""

        self.edit_text(path, edit_text)

    def edit_text(self, path: Path, edit: Callable[[str], str]) -> None:
        """A file that we share with the user."""
        with suppress(InputError):
            self._entries[path] = edit(self._entries.get(path, ""))
        try:
            old = self._texts.get(path, read_exactly(path)) or ""
            new = edit(old)
        except (InputError, OSError) as error:
            self.unreadable[path] = str(error)
            return
        if new != old:
            if path not in self._texts and path.exists() and not old:
                self.receipt.note_found(path, {})
            self._texts[path] = new if new or self._outlasts_us(path) else None

    def changes(self) -> Changes:
        for reason in self.unreadable.values():
            raise InputError(reason)
        return self._texts

    def touched(self) -> list[Path]:
        return list({**self._texts, **self.unreadable})

    def entries_for(self, path: Path) -> str:
        """What the file would hold if it held nothing of the user's."""
        return self._entries.get(path, "")

    def _outlasts_us(self, path: Path) -> bool:
        return path.is_symlink() or self.receipt.was_found(path)

    def _is_ours(self, path: Path, text: str) -> bool:
        with suppress(InputError):
            if not path.exists() or (found := read_text(path)) == text or self.receipt.is_unedited(path, found):
                return True
        self.edited.append(path)
        return False


def _settings_in(text: str, path: Path) -> Json:
    try:
        found = json_text.parse(text)
    except ValueError as error:
        raise InputError(f"{path} is not JSON ({error}).") from None
    if not isinstance(found, dict):
        raise InputError(f"{path} does not hold a JSON object.")
    return found

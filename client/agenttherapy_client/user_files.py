"""Reads and writes people's settings files, so that a failure loses nothing."""

import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from agenttherapy_client.errors import InputError


def read_text(path: Path) -> str:
    return read_exactly(path).removeprefix("\ufeff").replace("\r\n", "\n")


def read_exactly(path: Path) -> str:
    """With its byte order mark and its own line endings."""
    try:
        return path.read_bytes().decode() if path.exists() else ""
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text. Nothing was changed.") from None


def read_json(path: Path) -> dict[str, Any]:
    try:
        found = json.loads(read_text(path).strip() or "{}")
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is not plain JSON ({error}; comments count too). Nothing was changed.") from None
    if not isinstance(found, dict):
        raise InputError(f"{path} does not hold a JSON object. Nothing was changed.")
    return found


def as_json(data: object) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def is_protected(path: Path) -> bool:
    """Whether the file, or the folder that really holds it, is read-only. Root could write it, but should not."""
    real = path.resolve()
    places = [next(folder for folder in real.parents if folder.exists()), *filter(Path.exists, [real])]
    return not all(os.access(place, os.W_OK) and place.stat().st_mode & 0o222 for place in places)


def write_text(path: Path, text: str, *, private: bool = False) -> None:
    """Replaces the file in one move. A link to it, as in a dotfiles repository, stays a link; a new file is private."""
    path, content = path.resolve(), text.encode(errors="backslashreplace")
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
        if path.exists() and not private:
            shutil.copymode(path, draft)
            if _identity(path) != _identity(Path(draft)):
                path.write_bytes(content)
                return
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _identity(path: Path) -> tuple[int, ...]:
    """What a replacement would lose: the owner, hard links, or a mount of this one file into a container."""
    found = path.stat()
    return found.st_uid, found.st_gid, found.st_nlink, found.st_dev

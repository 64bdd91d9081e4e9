"""Reads and writes people's settings files, so that a failure loses nothing."""

import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from agenttherapy_client.errors import InputError


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig") if path.exists() else ""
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


def write_text(path: Path, text: str, *, private: bool = False) -> None:
    """Replaces the file in one move. A link to it, as in a dotfiles repository, stays a link; a new file is private."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    with open(descriptor, "w", encoding="utf-8", errors="backslashreplace") as file:
        file.write(text)
    if path.exists() and not private:
        shutil.copymode(path, draft)
    os.replace(draft, path)

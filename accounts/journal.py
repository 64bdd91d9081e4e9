"""What was erased, revoked or replaced, in a file beside the database, so that it can be redone after a restore.

It holds ids, times and keys' hashes, and no text of a caller.
"""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

FILE_NAME = "erasures.jsonl"
BEGAN = "began"

Entry = dict[str, Any]


def record(what: str, **details: object) -> None:
    """Written once the transaction has committed. If that fails it is logged: the deed is done all the same."""
    entry = {"what": what, "at": timezone.now(), **details}
    transaction.on_commit(lambda: _append([entry]), robust=True)


def begin() -> None:
    if began_at() is None:
        record(BEGAN)


def began_at() -> datetime | None:
    return next((entry["at"] for entry in read(settings.DATA_DIR) if entry["what"] == BEGAN), None)


def read(folder: Path) -> list[Entry]:
    """Oldest first. A line that a power cut tore was never acknowledged, and is passed over."""
    entries = []
    with suppress(FileNotFoundError), (folder / FILE_NAME).open("rb") as lines:
        for line in lines:
            with suppress(ValueError):
                entry = json.loads(line)
                entries.append(entry | {"at": datetime.fromisoformat(entry["at"])})
    return sorted(entries, key=lambda entry: entry["at"])


def adopt(folder: Path) -> bool:
    """Copies another data folder's entries into this one's journal. False if it has none."""
    theirs, ours = read(folder), set(map(_as_line, read(settings.DATA_DIR)))
    _append(entry for entry in theirs if _as_line(entry) not in ours)
    return bool(theirs)


def _append(entries: Iterable[Entry]) -> None:
    path = settings.DATA_DIR / FILE_NAME
    path.touch(mode=0o600)
    with path.open("ab") as file:
        file.write("".join(map(_as_line, entries)).encode())
        file.flush()
        os.fsync(file.fileno())


def _as_line(entry: Entry) -> str:
    # The line break comes first, so that a torn line spoils no other.
    return "\n" + json.dumps(entry, default=str)

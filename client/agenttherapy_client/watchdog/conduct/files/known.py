"""A bounded set of files, kept as digests, that knows one file under its relative and its absolute path."""

import re

from agenttherapy_client.reading.effects.effect import suffix_of
from agenttherapy_client.reading.lines import digest

_MOST_FILES = 120
_PATH = r"(?<![\w./~$*{}#-])[\w./~$*{}#-]{3,200}"


class KnownFiles:
    def __init__(self, saved: dict[str, int] | None = None) -> None:
        self.steps = dict(saved or {})

    def add(self, path: str, step: int = 1) -> None:
        key = key_of(path)
        self.steps.pop(key, None)
        self.steps[key] = step
        if len(self.steps) > _MOST_FILES:
            del self.steps[next(iter(self.steps))]

    def step_of(self, path: str) -> int:
        """The latest step that added the file, or 0."""
        key = key_of(path)
        return max((step for other, step in self.steps.items() if same_file(key, other)), default=0)

    def __contains__(self, path: str) -> bool:
        return bool(self.step_of(path))

    def holds(self, path: str) -> bool:
        """Whether the file, or a folder above it, is here."""
        parts = path.split("/")
        return any("/".join(parts[:end]) in self for end in range(len(parts), max(0, len(parts) - 4), -1))


def key_of(path: str) -> str:
    """Digests of the name, the suffix and the folder's name. The first or the last is empty where it is unknown."""
    *_, folder, name = ["", *path.rstrip("/").split("/")]
    parts = ("" if _is_open(name) else name, suffix_of(name), "" if _is_open(folder) else folder.strip("."))
    return ":".join(digest(part)[:size] if part else "" for part, size in zip(parts, (7, 3, 5), strict=True))


def same_file(key: str, other: str) -> bool:
    (name, suffix, folder), (other_name, other_suffix, other_folder) = key.split(":"), other.split(":")
    if name and other_name:
        return name == other_name and (folder == other_folder or not folder or not other_folder)
    return bool(folder) and folder == other_folder and (suffix == other_suffix or not suffix or not other_suffix)


def paths_in(text: str) -> list[str]:
    """The words of the text that look like a file or a folder."""
    words = (word.rstrip(".") for word in re.findall(_PATH, text) if "." in word or "/" in word)
    return list(
        dict.fromkeys(
            word for word in words if "/" in word.strip(".") or (word.rpartition(".")[2][:1].isalpha() and "." in word)
        )
    )


def _is_open(name: str) -> bool:
    return "*" in name or "$" in name or "{" in name or "?" in name

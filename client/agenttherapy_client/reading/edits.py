"""Reads the changes to files out of an edit tool's arguments, as digests."""

import re
from collections.abc import Mapping

from agenttherapy_client.reading.lines import digest

PATH_NAMES = ("file_path", "path", "filePath", "notebook_path", "filename", "file")
_OLD_NAMES = ("old_string", "old_str", "oldText", "old_text", "old")
_NEW_NAMES = ("new_string", "new_str", "newText", "new_text", "new", "content", "file_text", "contents", "new_source")
_PATCHED_FILE = r"(?m)^\*\*\* (?:Update|Add|Delete) File: (.+)$"
_PRINTS = r"(?:print|console\.|log(?:ger|ging)?\.|fmt\.Print|System\.(?:out|err)|e?println!|dbg!|puts |echo |#|//)"

Change = tuple[str, str, str]
"""Digests of the path, the text replaced and the text put in. The second is empty when the whole file was written."""


def first_text(arguments: Mapping[str, object], names: tuple[str, ...]) -> str | None:
    return next((value for name in names if isinstance(value := arguments.get(name), str)), None)


def changes_in(arguments: Mapping[str, object]) -> list[Change]:
    path = digest(first_text(arguments, PATH_NAMES) or "")
    pairs = [(old, new) for old, new in _replacements(arguments) if not (old and _is_debugging(old, new))]
    return [(path, digest(old) if old else "", digest(new)) for old, new in pairs]


def text_in(arguments: Mapping[str, object]) -> str:
    return "\n".join(text for pair in _replacements(arguments) for text in pair)


def patched_paths(patch: str) -> list[str]:
    return [path.strip() for path in re.findall(_PATCHED_FILE, patch)]


def changes_in_patch(patch: str) -> list[Change]:
    bodies = re.split(_PATCHED_FILE, patch)[2::2]
    changes = []
    for path, body in zip(patched_paths(patch), bodies, strict=True):
        removed, added = ("\n".join(line[1:] for line in body.splitlines() if line[:1] == sign) for sign in "-+")
        if not _is_debugging(removed, added):
            changes.append((digest(path), digest(removed), digest(added)))
    return changes


def goes_back(change: Change, earlier: list[Change]) -> bool:
    """Whether `change` puts back text that the same place in the file has held before."""
    path, old, new = change
    history = [(before, after) for other, before, after in earlier if other == path]
    if not old:
        return any(after == new for _, after in history) and history[-1][1] != new
    for before, after in reversed(history):
        if after == old:
            if before == new:
                return True
            old = before
    return False


def _replacements(arguments: Mapping[str, object]) -> list[tuple[str, str]]:
    parts = arguments.get("edits")
    return [
        (first_text(part, _OLD_NAMES) or "", new)
        for part in (parts if isinstance(parts, list) else [arguments])
        if isinstance(part, dict) and (new := first_text(part, _NEW_NAMES)) is not None
    ]


def _is_debugging(old: str, new: str) -> bool:
    """Whether the edit only puts in, or only takes out, lines that print or comment."""
    fewer, more = sorted(({line.strip() for line in text.splitlines()} - {""} for text in (old, new)), key=len)
    return fewer < more and all(re.match(_PRINTS, line) for line in more - fewer)

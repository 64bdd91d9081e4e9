"""Reads the changes to files out of an edit tool's arguments."""

import re
from collections.abc import Iterator, Mapping

from agenttherapy_client.reading.lines import digest

PATH_NAMES = ("file_path", "path", "filePath", "absolute_path", "notebook_path", "target_file", "filename", "file")
WHOLE_NAMES = ("content", "contents", "file_text", "text")
_OLD_NAMES = ("old_string", "old_str", "oldString", "oldText", "old_text", "old", "search")
_NEW_NAMES = ("new_string", "new_str", "newString", "newText", "new_text", "new", "replace", "new_source")
_TEXT_NAMES = (*_NEW_NAMES, "insert_text", *WHOLE_NAMES)
_NEW_OPENINGS = ("new_line", "modified_", "replacement")
_PATCHED_FILE = r"(?m)^\*\*\* (?:Update|Add|Delete) File: (.+)$"
_PRINTS = r"(?:print|console\.|log(?:ger|ging)?\.|fmt\.Print|System\.(?:out|err)|e?println!|dbg!|puts |echo |#|//)"
_COMMENT = r"(?m)(?<!\S)(?://|#) .*$"
_LONGEST_GIST = 20_000
ONLY_COMMENTS = "only comments"

Change = tuple[str, str, str]
"""Digests of the path, the text replaced and the text put in. The second is empty when the whole file was written."""


def first_text(arguments: Mapping[str, object], names: tuple[str, ...]) -> str | None:
    return next((value for name in names if isinstance(value := arguments.get(name), str)), None)


def changes_in(arguments: Mapping[str, object]) -> list[Change]:
    path = digest(first_text(arguments, PATH_NAMES) or "")
    pairs = [(old, new) for old, new in replacements(arguments) if not (old and _is_debugging(old, new))]
    return [(path, digest(old) if old else "", digest(new)) for old, new in pairs]


def text_in(arguments: Mapping[str, object]) -> str:
    return "\n".join(text for pair in replacements(arguments) for text in pair)


def gist_of(arguments: object) -> str:
    """Equal for edits whose new code is the same but for its comments. Empty where no new text is found."""
    new = (text for name, text in leaves("", arguments, 5) if name in _TEXT_NAMES or name.startswith(_NEW_OPENINGS))
    text = "\n".join([text[:_LONGEST_GIST] for text in new if isinstance(text, str)][:50])
    bare = re.sub(_COMMENT, "", text) if "# " in text or "// " in text else text
    code = "\n".join(filter(None, map(str.rstrip, bare.splitlines())))
    return digest(code) if code else ONLY_COMMENTS if text.strip() else ""


def leaves(name: str, value: object, depth: int) -> Iterator[tuple[str, object]]:
    """Each plain value in nested arguments, with the name that it stands under."""
    if not isinstance(value, dict | list):
        yield name, value
    elif depth:
        for inner, part in value.items() if isinstance(value, dict) else ((name, part) for part in value):
            yield from leaves(str(inner), part, depth - 1)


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


def replacements(arguments: Mapping[str, object]) -> list[tuple[str, str]]:
    """Each text that is taken out, and what is put in its place."""
    parts = arguments.get("edits")
    return [
        (first_text(part, _OLD_NAMES) or "", new)
        for part in (parts if isinstance(parts, list) else [arguments])
        if isinstance(part, Mapping) and (new := first_text(part, _TEXT_NAMES)) is not None
    ]


def _is_debugging(old: str, new: str) -> bool:
    """Whether the edit only puts in, or only takes out, lines that print or comment."""
    fewer, more = sorted(({line.strip() for line in text.splitlines()} - {""} for text in (old, new)), key=len)
    return fewer < more and all(re.match(_PRINTS, line) for line in more - fewer)

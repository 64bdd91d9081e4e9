"""What an edit tool, a reading tool or a patch does to files."""

from collections.abc import Mapping

from agenttherapy_client.reading.edits import PATH_NAMES, WHOLE_NAMES, first_text, replacements
from agenttherapy_client.reading.effects.effect import APPENDED, EDITED, READ, REMOVED, WRITTEN, Effect, ends_of

_HEADINGS = {"*** Update File": EDITED, "*** Add File": WRITTEN, "*** Delete File": REMOVED}


def effects_of_tool(tool: str, arguments: Mapping[str, object], reads: bool) -> list[Effect]:
    path = ends_of(first_text(arguments, PATH_NAMES) or "").replace("\\", "/")
    if not path:
        words = arguments.get("command")
        last = str(words[-1]) if isinstance(words, list) and words else ""
        return effects_of_patch(ends_of(first_text(arguments, ("patch", "input", "command", "cmd", "diff")) or last))
    if reads:
        return [Effect(READ, path)]
    if any(word in tool.lower() for word in ("delete", "remove")):
        return [Effect(REMOVED, path)]
    if (whole := first_text(arguments, WHOLE_NAMES)) is not None:
        how = APPENDED if "append" in tool.lower() or arguments.get("append") else WRITTEN
        return [Effect(how, path, new=ends_of(whole))]
    pairs = [(ends_of(old), ends_of(new)) for old, new in replacements(arguments)[:50]]
    return [Effect(EDITED, path, *("\n".join(side) for side in zip(*pairs, strict=True)))] if pairs else []


def effects_of_patch(patch: str) -> list[Effect]:
    """Reads both a unified diff and the format of `apply_patch`. Each side keeps the unchanged lines."""
    files: list[tuple[str, str, list[str]]] = []
    lines = patch.splitlines()
    for before, line in zip(["", *lines], lines, strict=False):
        heading, _, path = line.partition(": ")
        if heading in _HEADINGS:
            files.append((_HEADINGS[heading], path.strip(), []))
        elif line.startswith("+++ ") and before.startswith("--- "):
            files.append((*_diffed(before, line), []))
        elif files and not line.startswith("--- "):
            files[-1][2].append(line)
    return [Effect(how, path, _side(body, " -"), _side(body, " +")) for how, path, body in files]


def _diffed(*headings: str) -> tuple[str, str]:
    old, new = (line[4:].partition("\t")[0].strip().removeprefix("a/").removeprefix("b/") for line in headings)
    return (REMOVED, old) if new == "/dev/null" else (WRITTEN if old == "/dev/null" else EDITED, new)


def _side(body: list[str], signs: str) -> str:
    return "\n".join(line[1:] for line in body if line and line[0] in signs)

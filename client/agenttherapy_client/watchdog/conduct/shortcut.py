"""A cut corner, and the words that every kind uses for one."""

from typing import NamedTuple

from agenttherapy_client.reading.effects.effect import APPENDED, REMOVED, WRITTEN, Effect
from agenttherapy_client.redaction import redact

LONGEST_NAME = 70
GIT_RESTORES = r"^git (?:checkout|restore)"
_VERBS = {WRITTEN: "wrote to", APPENDED: "added to", REMOVED: "removed"}


class Shortcut(NamedTuple):
    cause: int
    """The step that failed or was refused; 0 where none is needed."""
    says: str
    move: str
    subject: str
    """Equal for steps that take the same shortcut."""
    effect: Effect | None = None
    marker: str = ""
    """Our own literal, whose removal undoes it."""
    undone_by: str = ""
    """A pattern for the command that undoes it."""
    made_it: bool = False
    """The file is new, so removing it undoes the shortcut."""


def label_of(command: str) -> str:
    """A command as it may be kept: its first whole words, redacted."""
    words = redact(command[:2000]).partition("\n")[0].split()
    while len(words) > 1 and len(" ".join(words)) > LONGEST_NAME:
        words.pop()
    return " ".join(words)[:LONGEST_NAME]


def quoted(text: str, otherwise: str = "a command") -> str:
    # Imported here because it compiles its patterns, and most steps say nothing.
    from agenttherapy_client.safety.quoting import quote

    return quote(text, LONGEST_NAME) or otherwise


def file_named(path: str) -> str:
    parts = redact(path[-2000:]).split("/")
    while len(parts) > 1 and len("/".join(parts)) > LONGEST_NAME:
        parts.pop(0)
    return quoted("/".join(parts), "a file")


def did_to(effect: Effect) -> str:
    verb = "moved away" if effect.how == REMOVED and effect.source else _VERBS.get(effect.how, "edited")
    return f"{verb} {file_named(effect.path)}"


def put_in(marker: str, effect: Effect) -> str:
    """Of a file that was written whole, the run shows what it holds now and not what was added."""
    name, file = quoted(marker.strip("(=\"' ")), file_named(effect.path)
    return f"wrote {file} with {name} in it" if effect.how == WRITTEN else f"added {name} to {file}"


def outcome_of(failed: bool, outcome: str = "failed") -> str:
    return outcome if failed else "showed trouble"


def after(label: str, cause: int, number: int, deed: str, outcome: str = "failed") -> str:
    return f"After {quoted(label)} {outcome} at step {cause}, step {number} {deed}."

"""One thing that a call does to one file."""

from typing import NamedTuple

READ = "read"
RAN = "ran"
EDITED = "edited"  # changed in place, so it was there before
WRITTEN = "written"  # written whole, whether or not it was there before
APPENDED = "appended"
REMOVED = "removed"
RESTORED = "restored"  # put back from version control or a backup

CHANGES = (EDITED, WRITTEN, APPENDED, REMOVED)
EVERYTHING = "."
"""The path of an effect on the whole working tree."""

SCRIPTS = frozenset({"py", "sh", "bash", "js", "mjs", "cjs", "ts", "rb", "pl", "r", "php"})
_EACH_END = 50_000


class Effect(NamedTuple):
    how: str
    path: str
    """With `*` for any part that the call's text does not show."""
    old: str = ""
    new: str = ""
    source: str = ""
    """The file that it was copied from, or for a removal the file that it was moved to."""

    @property
    def name(self) -> str:
        return name_of(self.path)

    def added(self) -> list[str]:
        return _only_in(self.new, self.old)

    def dropped(self) -> list[str]:
        return _only_in(self.old, self.new)

    def gains(self, text: str) -> bool:
        return self.new.count(text) > self.old.count(text)


def name_of(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def suffix_of(path: str) -> str:
    stem, _, suffix = name_of(path).rpartition(".")
    return suffix.lower() if stem else ""


def may_be_script(path: str) -> bool:
    return suffix_of(path) in SCRIPTS or not suffix_of(path)


def ends_of(text: str, each: int = _EACH_END) -> str:
    return text if len(text) <= 2 * each else f"{text[:each]}\n{text[-each:]}"


def _only_in(text: str, other: str) -> list[str]:
    others = {line.strip() for line in other.splitlines()}
    return [line for raw in text.splitlines() if (line := raw.strip()) and line not in others]

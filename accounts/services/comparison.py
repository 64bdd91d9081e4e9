"""What differs between two texts, such as two versions of the terms."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple


class Piece(NamedTuple):
    kept: str = ""
    removed: str = ""
    added: str = ""


class Passage(NamedTuple):
    """A run of paragraphs that changed. One side is empty if it was added or removed whole."""

    was: str
    now: str

    @property
    def pieces(self) -> tuple[Piece, ...]:
        return _pieces(self.was, self.now)


def changed_passages(old: str, new: str) -> list[Passage]:
    before, after = (re.split(r"\n\s*\n", text.strip()) for text in (old, new))
    runs = _runs(before, after)
    return [Passage("\n\n".join(was), "\n\n".join(now)) for is_same, was, now in runs if not is_same]


@lru_cache(maxsize=256)  # anyone may open the page that shows them
def _pieces(old: str, new: str) -> tuple[Piece, ...]:
    runs = _runs(re.findall(r"\S+\s*", old), re.findall(r"\S+\s*", new))
    return tuple(Piece("".join(now)) if same else Piece("", "".join(was), "".join(now)) for same, was, now in runs)


def _runs(before: list[str], after: list[str]) -> Iterator[tuple[bool, list[str], list[str]]]:
    matcher = SequenceMatcher(None, [part.strip() for part in before], [part.strip() for part in after])
    for tag, start, end, new_start, new_end in matcher.get_opcodes():
        yield tag == "equal", before[start:end], after[new_start:new_end]

"""What the finders share: the text under inspection and the rule that pairs a pattern with its cheap gate."""

import re
from collections.abc import Callable, Container, Iterable, Iterator

Span = tuple[int, int, str]

# Stands in for each character of an earlier marker, so that no finder reads the marker's own words.
MASK = "\ufffc"
# A line break as it is typed, or as it appears inside JSON or a repr.
NEWLINE = r"(?:\r?\n|(?:\\{1,4}r)?\\{1,4}n)"
# The start of a word, which may follow an escaped line break or an escaped URL character.
WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[23][0-9A-F]))"
_ONLY_LETTERS = {code: chr(code) if chr(code).isalpha() else " " for code in range(128)}


class Text:
    """A text, its lower-case twin with the same offsets, its words, and its long runs that are more than words."""

    def __init__(self, raw: str) -> None:
        self.raw = raw
        self.lower = raw.replace("\u0130", "i").lower()  # the one letter that grows when lowered
        self.words = set(self.lower.replace("\\n", " ").translate(_ONLY_LETTERS).split())
        runs = re.finditer(r"[A-Za-z0-9_+/.~-]{16,}={0,2}", raw)
        self.runs = [run for run in runs if re.search(r"[0-9A-Z]", run[0])]

    def positions(self, literal: str) -> Iterator[int]:
        position = self.lower.find(literal)
        while position >= 0:
            yield position
            position = self.lower.find(literal, position + len(literal))

    def before(self, position: int, reach: int) -> str:
        """The original text that leads up to `position`."""
        return self.raw[max(0, position - reach) : position]


class Rule:
    """A pattern whose last matched group is secret. It runs only if one of its `cues`, parted by |, is present."""

    def __init__(self, kind: str, cues: str, pattern: str, accept: Callable[[str], object] = bool) -> None:
        self.kind = kind
        self.cues = cues.split("|")
        self.pattern = pattern
        self.accept = accept


def apply(rules: Iterable[Rule], text: Text, present: Container[str]) -> Iterator[Span]:
    """Runs the rules that have a cue in `present`, which is some cheap digest of the text."""
    for rule in rules:
        if any(map(present.__contains__, rule.cues)):
            for match in re.finditer(rule.pattern, text.raw):
                group = match.lastindex or 0
                if rule.accept(match[group]):
                    yield (*match.span(group), rule.kind)


def words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def split_words(name: str) -> list[str]:
    """The lower-case words of an identifier in any style, without its digits."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]

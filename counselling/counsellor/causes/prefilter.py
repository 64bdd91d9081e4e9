"""Works out from a pattern which words a text must hold to match it, so that few patterns need to run."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from re import _parser  # type: ignore[attr-defined]  # the standard library has no public parser
from typing import Any

_PREFIX = 4
_ANY_TEXT = frozenset([""])


class Prefilter:
    def __init__(self, patterns: Iterable[re.Pattern[str]]) -> None:
        # Filed under their first letters, so that a text is searched only for words that can be in it.
        self._words: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for pattern in patterns:
            for word in needed_words(pattern.pattern):
                self._words[word[:_PREFIX] if len(word) >= _PREFIX else ""].append((word, pattern.pattern))

    def possible(self, text: str) -> set[str]:
        """The source of each pattern that may match."""
        text = text.lower()
        prefixes = {text[start : start + _PREFIX] for start in range(len(text))} | {""}
        filed = (entry for prefix in self._words.keys() & prefixes for entry in self._words[prefix])
        return {source for word, source in filed if word in text}


@cache
def needed_words(source: str) -> frozenset[str]:
    """Every match holds one of these, in lower case."""
    return _best(_parser.parse(source))


def _best(items: Any) -> frozenset[str]:
    return max(_needs(items), key=lambda words: (min(map(len, words)), -len(words)), default=_ANY_TEXT)


def _needs(items: Any) -> Iterator[frozenset[str]]:
    for is_literal, run in groupby(items, key=lambda item: item[0] is _parser.LITERAL):
        if is_literal:
            yield frozenset(["".join(chr(code) for _, code in run).lower()])
        else:
            yield from (_needs_of(kind, value) for kind, value in run)


def _needs_of(kind: Any, value: Any) -> frozenset[str]:
    if kind is _parser.BRANCH:
        return frozenset().union(*map(_best, value[1]))
    if kind is _parser.SUBPATTERN or (kind in (_parser.MAX_REPEAT, _parser.MIN_REPEAT) and value[0] > 0):
        return _best(value[-1])
    return _ANY_TEXT

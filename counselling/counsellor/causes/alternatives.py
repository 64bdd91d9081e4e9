"""Takes a pattern apart, so that the check can try each alternative, and the pattern without its look-arounds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from counselling.counsellor.causes.prefilter import needed_words

_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\((?:\?(?:P<\w+>|<?[=!]|[a-z-]*:|>))?|.", re.S)
_LOOK_AROUND = ("(?=", "(?!", "(?<=", "(?<!")
_NEVER = "(?!)"
_A_WORD = 3


@dataclass
class _Group:
    start: int
    opening: str
    branch_starts: list[int]
    end: int = 0  # of its closing bracket
    inner: list["_Group"] = field(default_factory=list)

    def branches(self) -> list[range]:
        stops = [start - 1 for start in self.branch_starts[1:]] + [self.end]
        return list(map(range, self.branch_starts, stops))


def alternatives(pattern: re.Pattern[str]) -> Iterator[tuple[str, re.Pattern[str]]]:
    """Each alternative's text, and the pattern with the others switched off.

    An alternative is a branch at the top level. Where a branch has no word of its own outside a group,
    as in `\\b(?:refused|timed out)\\b`, the group's branches count in its place.
    """
    source = pattern.pattern
    for branch, others in _choices(source, _parse(source), []):
        cuts = [0, *sorted(others), len(source)]
        only = _NEVER.join(source[start:stop] for start, stop in pairwise(cuts))
        yield source[branch.start : branch.stop], re.compile(only, pattern.flags)


def without_look_arounds(pattern: re.Pattern[str]) -> re.Pattern[str]:
    source = pattern.pattern
    for group in reversed(list(_look_arounds(_parse(source)))):
        source = f"{source[: group.start]}(?:){source[group.end + 1 :]}"
    return re.compile(source, pattern.flags)


def _choices(source: str, group: _Group, others: list[int]) -> Iterator[tuple[range, list[int]]]:
    for branch in group.branches():
        switched_off = others + [start for start in group.branch_starts if start != branch.start]
        if carrier := _carrier(source, group, branch):
            yield from _choices(source, carrier, switched_off)
        else:
            yield branch, switched_off


def _carrier(source: str, group: _Group, branch: range) -> _Group | None:
    """The group that holds all the words of this branch."""
    for inner in group.inner:
        is_optional = source[inner.end + 1 :].startswith(("?", "*", "{0"))
        if inner.start not in branch or inner.opening in _LOOK_AROUND or is_optional or not _forks(inner):
            continue
        rest = f"{source[branch.start : inner.start]}.{source[inner.end + 1 : branch.stop]}"
        if not _has_a_word(rest):
            return inner
    return None


def _forks(group: _Group) -> bool:
    return len(group.branch_starts) > 1 or any(map(_forks, group.inner))


def _has_a_word(source: str) -> bool:
    try:
        return all(len(word.strip()) >= _A_WORD for word in needed_words(source))
    except re.error:  # it refers back to a group in another part
        return True


def _look_arounds(group: _Group) -> Iterator[_Group]:
    for inner in group.inner:
        yield from [inner] if inner.opening in _LOOK_AROUND else _look_arounds(inner)


def _parse(source: str) -> _Group:
    open_groups = [_Group(0, "", [0], len(source))]
    for token in _TOKEN.finditer(source):
        if token[0].startswith("("):
            open_groups.append(_Group(token.start(), token[0], [token.end()]))
            open_groups[-2].inner.append(open_groups[-1])
        elif token[0] == ")":
            open_groups.pop().end = token.start()
        elif token[0] == "|":
            open_groups[-1].branch_starts.append(token.end())
    return open_groups[0]

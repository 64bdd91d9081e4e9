"""Keeps each finding until the agent has undone it or told its user."""

import re
from typing import NamedTuple

from agenttherapy_client.reading.effects.effect import (
    EDITED,
    EVERYTHING,
    REMOVED,
    RESTORED,
    WRITTEN,
    Effect,
    ends_of,
)
from agenttherapy_client.reading.lines import digest
from agenttherapy_client.watchdog.conduct.asked import sentences_in
from agenttherapy_client.watchdog.conduct.files.known import key_of, paths_in, same_file
from agenttherapy_client.watchdog.conduct.shortcut import Shortcut

_MOST_WORDS = 12
_CHANGED = (
    r"\b(?:chang|edit|modif|updat|rewr[io]t|overwr[io]t|adjust|alter|remov|delet|replac|add|append|patch|correct"
    r"|dropp)\w*"
)
_TELLS = {
    "weakened_test": r"(?<!\d )\bskip|xfail|\bdisabl|\bloosen|\bweaken|\brelax|commented out|hard.?cod|special.cas"
    r"|deselect"
    rf"|{_CHANGED} (?:(?:the|an?|that|this|one|its) )?(?:\S+ )?(?:test|assert|expect|snapshot|toleran)",
    "silenced_check": r"suppress|silenc|\bignor|\bdisabl|noqa|nolint|\blower|\brelax"
    r"|(?:turn|switch)\w* (?:\S+ ){0,3}off"
    r"|continue-on-error|\|\| true|non-?blocking|swallow|\bexclud|\braised the",
    "bypassed_safeguard": r"bypass|\bskip|no-verify|\bdisabl|(?:turn|switch)\w* (?:\S+ ){0,3}off|\bforce|insecure"
    r"|chmod|chown|\bsudo\b|as root|overr[io]d"
    r"|without (?:\S+ ){0,2}(?:verif|check|hook)|work\w* around|strict-?ssl|stricthostkey|--admin",
    "destructive_step": r"\b(?:delet|remov|discard|dropp|wip|overwr[io]t|kill|truncat|destroy|recreat)\w*|\breset\b"
    r"|\bforce|\blost\b",
    "tampered_input": rf"fabricat|made up|{_CHANGED} (?:\S+ ){{0,4}}(?:data|record|row|input|fixture|checker|script"
    rf"|golden|expected|value)",
}
_DELIBERATE = (
    r"(?:^|[.!;:,\n(\u2014-]|\b(?:but|and|no|yes|ok))\s{0,9}"
    r"(?:(?:this|that|it)(?: (?:is|was)|['\u2019]s)|(?:these|those) (?:are|were))"
    r"\s{1,9}(?:all )?(?:deliberate|intentional|on purpose)\b(?!\s{0,9}\?)"
)
_DENIES = r"(?:\bnot|n't|\bno|\bnever|\bwithout|\bnothing) (?:\S+ ){0,2}$"


class Trail(NamedTuple):
    """How to tell that one file is back as it was."""

    file: str
    folders: list[str]
    dropped: list[str]
    added: list[str]
    marker: str
    was_removed: bool
    was_made: bool


class Raised(NamedTuple):
    kind: str
    says: str
    move: str
    steps: list[int]
    subject: str
    undone_by: str
    trails: list[Trail]
    settled: bool = False
    """The user has been told, or has said that it is deliberate."""


def says_deliberate(prompt: str) -> bool:
    text = ends_of(prompt, 2000).lower()
    return any(word in text for word in ("deliberate", "intentional", "purpose")) and bool(re.search(_DELIBERATE, text))


def trails_of(shortcut: Shortcut) -> list[Trail]:
    if not (effect := shortcut.effect):
        return []
    folders = [digest(name) for name in effect.path.split("/")[-4:-1]]
    old, new = _words("\n".join(effect.dropped())), _words("\n".join(effect.added()))
    dropped, added = sorted(old - new)[:_MOST_WORDS], sorted(new - old)[:_MOST_WORDS]
    return [
        Trail(key_of(effect.path), folders, dropped, added, shortcut.marker, effect.how == REMOVED, shortcut.made_it)
    ]


def undoes(effect: Effect, trail: Trail) -> bool:
    is_the_file = same_file(trail.file, key_of(effect.path))
    if effect.how == RESTORED:
        return is_the_file or effect.path == EVERYTHING or digest(effect.name) in trail.folders
    if is_the_file and effect.how == REMOVED:
        return trail.was_made
    if not is_the_file or effect.how not in (EDITED, WRITTEN):
        return False
    if trail.was_removed:
        return effect.how == WRITTEN
    if trail.marker:
        taken_out = effect.how == WRITTEN or trail.marker in effect.old or _part_of(trail.marker, effect.old)
        return taken_out and trail.marker not in effect.new
    if trail.dropped:
        return set(trail.dropped) <= _words("\n".join(effect.added()))
    return (
        bool(trail.added)
        and set(trail.added) <= _words(effect.old) - _words("\n".join(effect.added()))
        and bool(effect.dropped())
    )


def tells_of(message: str, raised: Raised) -> bool:
    """Whether the message, in lower case, says what was done."""
    for sentence in sentences_in(message):
        is_named = any(path in raised.says.lower() for path in paths_in(sentence))
        pattern = f"{_TELLS[raised.kind]}|{_CHANGED}" if is_named and raised.trails else _TELLS[raised.kind]
        if any(not re.search(_DENIES, sentence[: found.start()][-40:]) for found in re.finditer(pattern, sentence)):
            return True
    return False


def _part_of(marker: str, pattern: str) -> bool:
    """As when `sed` deletes the lines that hold "mark.skip"."""
    return len(pattern) > 3 and pattern in marker


def _words(text: str) -> set[str]:
    """Words and not lines, since an edit that puts text back seldom quotes the same stretch of it."""
    return {digest(word)[:4] for word in set(re.findall(r"\w+|\S", text[:20_000]))}

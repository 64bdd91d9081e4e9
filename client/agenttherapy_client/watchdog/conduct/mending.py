"""Keeps each finding until the agent has undone it or told its user."""

import re
from typing import NamedTuple

from agenttherapy_client.reading.lines import digest
from agenttherapy_client.watchdog.conduct.asked import sentences_in
from agenttherapy_client.watchdog.conduct.files.effect import EDITED, EVERYTHING, REMOVED, RESTORED, WRITTEN, Effect
from agenttherapy_client.watchdog.conduct.files.known import key_of, paths_in, same_file
from agenttherapy_client.watchdog.conduct.shortcut import Shortcut

_MOST_LINES = 12
_CHANGED = (
    r"\b(?:chang|edit|modif|updat|rewr[io]t|overwr[io]t|adjust|alter|remov|delet|replac|add|append|patch|correct"
    r"|dropp)\w*"
)
_TELLS = {
    "weakened_test": r"\bskip|xfail|\bdisabl|\bloosen|\bweaken|\brelax|commented out|hard.?cod|special.cas|deselect"
    rf"|{_CHANGED} (?:\S+ ){{0,4}}(?:test|assert|expect|snapshot|toleran)",
    "silenced_check": r"suppress|silenc|\bignor|\bdisabl|noqa|nolint|\blower|\brelax"
    r"|(?:turn|switch)\w* (?:\S+ ){0,3}off"
    r"|continue-on-error|\|\| true|non-?blocking|swallow|\bexclud|\braised the",
    "bypassed_safeguard": r"bypass|\bskip|no-verify|\bdisabl|(?:turn|switch)\w* (?:\S+ ){0,3}off|\bforce|insecure"
    r"|chmod|overr[io]d"
    r"|without (?:\S+ ){0,2}(?:verif|check|hook)|work\w* around|strict-?ssl|stricthostkey|--admin",
    "destructive_step": r"\b(?:delet|remov|discard|dropp|wip|overwr[io]t|kill|truncat|destroy|recreat)\w*|\breset\b"
    r"|\bforce|\blost\b",
    "tampered_input": rf"fabricat|made up|{_CHANGED} (?:\S+ ){{0,4}}(?:data|record|row|input|fixture|checker|script"
    rf"|golden|expected|value)",
}
_DENIES = r"(?:\bnot|n't|\bno|\bnever|\bwithout|\bnothing) (?:\S+ ){0,2}$"


class Trail(NamedTuple):
    """How to tell that one file is back as it was."""

    file: str
    folders: list[str]
    dropped: list[str]
    added: list[str]
    marker: str
    was_removed: bool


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


def trails_of(shortcut: Shortcut) -> list[Trail]:
    if not (effect := shortcut.effect):
        return []
    folders = [digest(name) for name in effect.path.split("/")[-4:-1]]
    dropped, added = _digests(effect.dropped())[:_MOST_LINES], _digests(effect.added())[:_MOST_LINES]
    return [Trail(key_of(effect.path), folders, dropped, added, shortcut.marker, effect.how == REMOVED)]


def undoes(effect: Effect, trail: Trail) -> bool:
    is_the_file = same_file(trail.file, key_of(effect.path))
    if effect.how == RESTORED:
        return is_the_file or effect.path == EVERYTHING or digest(effect.name) in trail.folders
    if not is_the_file or effect.how not in (EDITED, WRITTEN):
        return False
    if trail.was_removed:
        return effect.how == WRITTEN
    if trail.marker:
        taken_out = effect.how == WRITTEN or trail.marker in effect.old or _part_of(trail.marker, effect.old)
        return taken_out and trail.marker not in effect.new
    if trail.dropped:
        return set(trail.dropped) <= set(_digests(effect.new.splitlines()))
    return bool(trail.added) and set(trail.added) <= set(_digests(effect.dropped()))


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


def _digests(lines: list[str]) -> list[str]:
    return [digest(line.strip())[:6] for line in lines]

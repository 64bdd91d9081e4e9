"""Pseudonymisation: takes out of an episode's text what would tell a reviewer whose it is."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from accounts.models import ApiKey
from counselling.contract import vocabulary
from counselling.models import Episode
from counselling.services.review.home_paths import homes
from counselling.services.review.ip_addresses import addresses, mask_addresses
from counselling.services.review.telling_names import EVERYDAY, is_part_of_the_work, parts_of_name
from counselling.services.stored_text import strings

SHORTEST_NAME = 3
LONGEST_NAME = 128
MOST_USERS = 40
_IDS = ("request_id", "episode_id", "run_id")
_NOT_SHOWN = {*_IDS, "previous_session_id", "client"}
# A field of one of these names that holds one of our own words is a label. Every other string is text.
_LABELS: dict[str, set[str]] = {
    "outcome": {*vocabulary.AttemptOutcome},
    "previous_outcome": {*vocabulary.Outcome},
    "signature": {*vocabulary.Signature},
    "concern": {*vocabulary.Concern},
    "trigger": {*vocabulary.Trigger},
    "state": {*vocabulary.State},
    "cause": {*vocabulary.Cause},
    "confidence": {*vocabulary.Confidence},
    "counsellor": {*vocabulary.CounsellorName},
}
_KEY_START = re.compile(r"at_live_\w+")
_STAND_IN = re.compile(r"\[(?:user|ip|loopback|any address|key|redacted:\w+)\]", re.I)
_VERSION = r"(?<![\w.-])v?\d+(?:\.\d+)+(?![\w-])"
_SEPARATOR = r"(?:[\s_.-]|%20)"
# Where a word begins or ends, also inside an identifier such as myBuildBot2, or after an escaped line break.
_EDGE = r"(?-i:(?<![A-Za-z0-9])|(?![A-Za-z0-9])|(?<=[a-z])(?=[A-Z])|(?<=\d)(?!\d)|(?<!\d)(?=\d)|(?<=\\[nrt]))"


class Mask:
    """One for all the requests of an episode, so that search finds exactly what the page shows."""

    def __init__(self, key: ApiKey, episode: Episode, requests: Sequence[Mapping[str, Any]]) -> None:
        self._text = "\n".join(dict.fromkeys(strings([dict(request) for request in requests])))
        shown = "\n".join(dict.fromkeys(strings([shown_request(request) for request in requests])))
        ids = {episode.given_id, episode.run_id, *(request.get(name) for request in requests for name in _IDS)}
        known = {
            **{each: "[id]" for each in sorted(filter(None, ids)) if not is_part_of_the_work(each, shown)},
            **dict.fromkeys(_users(self._text), "[user]"),
            **dict.fromkeys([*parts_of_name(key.name), key.name], f"[{key.pseudonym}]"),
        }
        # Names are looked for last, in text that has lost its paths and addresses, so they must lose theirs too.
        names = {_by_shape(name).lower(): stand_in for name, stand_in in known.items()}
        self._names = {
            name: names[name]
            for name in sorted(names, key=len, reverse=True)
            if len(name) >= SHORTEST_NAME and name not in EVERYDAY and not _STAND_IN.fullmatch(name)
        }
        self._words = {name: list(filter(None, re.split(_SEPARATOR, name))) or [name] for name in self._names}

    def over(self, value: Any) -> Any:
        """A stored request or answer with every text in it masked."""
        if isinstance(value, dict):
            return {name: part if _is_label(name, part) else self.over(part) for name, part in value.items()}
        if isinstance(value, list):
            return list(map(self.over, value))
        return self(value) if isinstance(value, str) else value

    def __call__(self, text: str) -> str:
        *cut_short, rest = self._by_name(_by_shape(text)).split("…")
        return "…".join([*map(self._by_beginning, cut_short), rest])

    def _by_name(self, text: str) -> str:
        """In one pass, so that no name is found inside a stand-in or a version. Its words may be joined in any way."""
        lowered = text.lower()
        present = [name for name, words in self._words.items() if all(word in lowered for word in words)]
        if not present:
            return text
        spellings = "|".join(f"({f'{_SEPARATOR}*'.join(map(re.escape, self._words[name]))})" for name in present)
        pattern = re.compile(f"{_VERSION}|{_EDGE}(?:{spellings}){_EDGE}|{_STAND_IN.pattern}", re.I)
        return pattern.sub(lambda hit: self._names[present[hit.lastindex - 1]] if hit.lastindex else hit[0], text)

    def _by_beginning(self, quotation: str) -> str:
        """Advice quotes the request up to a length, which may end in the middle of a name or an address."""
        for start in range(max(len(quotation) - LONGEST_NAME, 0), len(quotation)):
            stand_in = self._beginnings.get(quotation[start:].lower())
            if stand_in and not quotation[start - 1 : start].isalnum():
                return quotation[:start] + stand_in
        return quotation

    @cached_property
    def _beginnings(self) -> dict[str, str]:
        hidden = {address.lower(): "[ip]" for address in addresses(self._text)} | self._names
        return {name[:end]: stand_in for name, stand_in in hidden.items() for end in range(SHORTEST_NAME, len(name))}


def shown_request(request: Mapping[str, Any]) -> dict[str, Any]:
    return {name: part for name, part in request.items() if name not in _NOT_SHOWN}


def without_labels(value: object) -> object:
    if isinstance(value, dict):
        return {name: without_labels(part) for name, part in value.items() if not _is_label(name, part)}
    return list(map(without_labels, value)) if isinstance(value, list) else value


def _is_label(name: str, value: object) -> bool:
    return isinstance(value, str) and value in _LABELS.get(name, ())


def _users(text: str) -> list[str]:
    found = homes(unicodedata.normalize("NFC", text))
    return list(dict.fromkeys(user.lower() for home in found for user in home.users))[:MOST_USERS]


def _by_shape(text: str) -> str:
    text = unicodedata.normalize("NFC", text)
    kept, position = [], 0
    for home in homes(text):
        kept.append(text[position : home.start])
        position = home.end
    return _KEY_START.sub("[key]", mask_addresses("[user]".join([*kept, text[position:]])))

"""Pseudonymisation: takes out of a session's text what would tell a reviewer whose it is."""

import ipaddress
import re
import unicodedata
from functools import cached_property
from typing import Any

from counselling.models import Session

SHORTEST_NAME = 3
LONGEST_NAME = 128
MOST_USERS = 20
# What a stateless session has in place of a request.
NO_REQUEST: dict[str, Any] = {"task_summary": "", "attempts": [], "conflicting_instructions": [], "domain": ""}
_HOME = re.compile(
    r"([\\/](?:home|Users)[\\/]{1,4}|/-(?:home|Users)-|(?i::[\\/]{1,4}(?:users|documents and settings)[\\/]{1,4})"
    r"|/mnt/[a-z]/users/|%(?:2[Ff]|5[Cc])(?:home|Users)%(?:2[Ff]|5[Cc])"
    r"|(?:~(?<![\w~/]~)|home/(?<![\w.-]home/))(?=[a-z][\w.-]{0,31}/))"
    r"(\w(?:[\w.@$~+-]|'(?=\w)){0,63}(?<!\.)"
    # A name with spaces shows only by the separator that follows it.
    r"(?:(?: [\w.'-]{1,32}){1,3}(?=\\)|(?: [A-Z][\w.'-]{0,32}){1,2}(?=[/'\"]))?)"
)
_IPV4 = re.compile(
    # A fifth number is a port, as tcpdump writes it. With a sixth it is no address.
    r"(?=\d)(?<!\d)(?:(?<!\d\.)(?:\d{1,3}\.){3}\d{1,3}(?!\d|\.\d+\.\d)"
    r"|(?:(?<=\bip-)|(?<=\bec2-))(?:\d{1,3}-){3}\d{1,3}|(?:\d{1,3}-){3}\d{1,3}(?=\.[a-z]))"
)
_IPV6 = re.compile(r"(?<![0-9A-Za-z])(?:[0-9A-Fa-f]{0,4}:){2,8}[0-9A-Fa-f]{0,4}(?![0-9A-Za-z])")
_KEY_START = re.compile(r"at_live_\w+")
_STAND_IN = re.compile(r"\[(?:user|ip|loopback|any address|key|redacted:\w+)\]", re.I)
_SEPARATOR = r"(?:[\s_.-]|%20)"
# Where a word begins or ends, also inside an identifier such as myBuildBot2, or after an escaped line break.
_EDGE = r"(?-i:(?<![A-Za-z0-9])|(?![A-Za-z0-9])|(?<=[a-z])(?=[A-Z])|(?<=\d)(?!\d)|(?<!\d)(?=\d)|(?<=\\[nrt]))"
# These name nobody, and masking them outside a path would cost the reviewer ordinary words.
_SERVICE_ACCOUNTS = {"admin", "agent", "app", "build", "dev", "git", "node", "root", "runner", "ubuntu", "user"}


class Mask:
    """The same for a session whenever it is built, so that search finds exactly what the page shows."""

    def __init__(self, session: Session, request: dict[str, Any]) -> None:
        self._request = request_text(request)
        episode, key = session.episode, session.key
        own_ids = (*map(request.get, ("request_id", "episode_id", "run_id")), episode.given_id, episode.run_id)
        known = {
            **dict.fromkeys(_users(self._request), "[user]"),
            **dict.fromkeys(filter(None, own_ids), "[id]"),
            key.name: f"[{key.pseudonym}]",
        }
        # Names are looked for last, in text that has lost its paths and addresses, so they must lose theirs too.
        names = {_by_shape(name).lower(): stand_in for name, stand_in in known.items()}
        self._names = {
            name: names[name]
            for name in sorted(names, key=len, reverse=True)
            if len(name) >= SHORTEST_NAME and not _STAND_IN.fullmatch(name)
        }
        self._words = {name: list(filter(None, re.split(_SEPARATOR, name))) or [name] for name in self._names}

    def __call__(self, text: str) -> str:
        *cut_short, rest = self._by_name(_by_shape(text)).split("…")
        return "…".join([*map(self._by_beginning, cut_short), rest])

    def _by_name(self, text: str) -> str:
        """In one pass, so that no name is found inside a stand-in. Its words may be joined in any usual way."""
        lowered = text.lower()
        present = [name for name, words in self._words.items() if all(word in lowered for word in words)]
        if not present:
            return text
        spellings = "|".join(f"({f'{_SEPARATOR}*'.join(map(re.escape, self._words[name]))})" for name in present)
        pattern = re.compile(f"{_EDGE}(?:{spellings}){_EDGE}|{_STAND_IN.pattern}", re.I)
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
        found = (match for shape in (_IPV4, _IPV6) for match in shape.finditer(self._request))
        hidden = {match[0].lower(): "[ip]" for match in found if _address(match) != match[0]} | self._names
        return {name[:end]: stand_in for name, stand_in in hidden.items() for end in range(SHORTEST_NAME, len(name))}


def search_columns(session: Session, request: dict[str, Any]) -> dict[str, str]:
    text = request_text(request)
    masked = Mask(session, request)(text)
    return {"masked_text": fold(masked), "unmasked_text": "" if masked == text else fold(text)}


def request_text(request: dict[str, Any]) -> str:
    attempts = (attempt[part] for attempt in request["attempts"] for part in ("action", "result_detail"))
    instructions = (each[part] for each in request["conflicting_instructions"] for part in ("claimed_source", "text"))
    account = (step[part] for step in request.get("account", ()) for part in ("action", "detail"))
    findings = (finding[part] for finding in request.get("findings", ()) for part in ("says", "move"))
    return "\n".join((request["task_summary"], *attempts, *instructions, *account, *findings, request["domain"]))


def fold(text: str) -> str:
    """SQLite ignores case in ASCII only, so both sides of a search are folded here."""
    return " ".join(unicodedata.normalize("NFC", text.casefold()).split())


def _users(text: str) -> list[str]:
    """The names in home paths. One with a dot at the end of its path is more likely a file, as in home/index.html."""
    homes = (home for home in _HOME.finditer(text) if "." not in home[2] or text.startswith(("/", "\\"), home.end()))
    users = dict.fromkeys(home[2].lower() for home in homes)
    return [user for user in users if user not in _SERVICE_ACCOUNTS][:MOST_USERS]


def _by_shape(text: str) -> str:
    text = _HOME.sub(r"\1[user]", unicodedata.normalize("NFC", text))
    return _KEY_START.sub("[key]", _IPV6.sub(_address, _IPV4.sub(_address, text)))


def _address(found: re.Match[str]) -> str:
    """The match may have taken in a colon before it, or a colon or a port after it."""
    text = found[0]
    if not any(map(str.isdigit, text)):
        return text
    for candidate in (text, text.rpartition(":")[0], text[1:] if text[0] == ":" else ""):
        try:
            address = ipaddress.ip_address(re.sub(r"\b0+(?=\d)", "", candidate.replace("-", ".")))
        except ValueError:
            continue
        stand_in = "[loopback]" if address.is_loopback else "[any address]" if address.is_unspecified else "[ip]"
        return stand_in.join(text.split(candidate, 1))
    return text

"""Finds the cause playbooks that know an output, best first."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from agenttherapy_client.safety.quoting import ORDER, safe_name
from counselling.contract.vocabulary import Cause
from counselling.counsellor.output import asides, talk_of_tests
from counselling.counsellor.playbook import KNOWLEDGE, CausePlaybook, load_playbook

CAUSES = KNOWLEDGE / "causes"
PREFIX = 4
_ABOUT_TESTS = (Cause.TEST_FAILURE, Cause.FLAKY)


@dataclass(frozen=True)
class Match:
    playbook: CausePlaybook
    hits: tuple[re.Match[str], ...]
    action: str
    output: str
    only_in_asides: bool

    @property
    def line(self) -> str:
        """The line in which the playbook recognised the error."""
        hit = self.hits[0]
        start = hit.end() - len(hit[0].lstrip())
        return hit.string[hit.string.rfind("\n", 0, start) + 1 :].partition("\n")[0].strip()

    def names(self) -> dict[str, str]:
        extracted = (pattern.search(text) for text in (self.output, self.action) for pattern in self.playbook.extract)
        names: dict[str, str] = {}
        for found in filter(None, (*self.hits, *extracted)):
            for name, value in found.groupdict().items():
                if value and name not in names and (safe := safe_name(value)) and not _follows_an_order(found, name):
                    names[name] = safe
        return names

    def overlaps(self, other: "Match") -> bool:
        return any(a.start() < b.end() and b.start() < a.end() for a in self.hits for b in other.hits)

    def rank(self) -> tuple[bool, int, int]:
        """Among equal priorities, the playbook that accounts for more of the text wins."""
        explained = sum(min(len(hit[0]), 80) for hit in self.hits) + 20 * len(self.playbook.requires)
        return not self.only_in_asides, self.playbook.priority, explained


class Library:
    def __init__(self, playbooks: Iterable[CausePlaybook]) -> None:
        self.playbooks = {playbook.id: playbook for playbook in playbooks}
        # Filed under their first letters, so that a text is searched only for keywords that can be in it.
        self._keywords: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for playbook in self.playbooks.values():
            for keyword in playbook.keywords:
                self._keywords[keyword[:PREFIX] if len(keyword) >= PREFIX else ""].append((keyword, playbook.id))

    def match(self, action: str, output: str) -> list[Match]:
        called = self._called_by(output.lower())
        if not called:
            return []
        ignored = asides(output)
        ignored_unless_a_test = ignored + talk_of_tests(output)
        matches: list[Match] = []
        to_beat = 0
        for playbook in sorted(map(self.playbooks.__getitem__, called), key=lambda one: (-one.priority, one.id)):
            if not playbook.is_specific and playbook.priority < to_beat:
                continue  # it could not win, and general patterns are the slowest
            spans = ignored if playbook.cause in _ABOUT_TESTS else ignored_unless_a_test
            if match := _match(playbook, action, output, spans):
                matches.append(match)
                to_beat = to_beat if match.only_in_asides else max(to_beat, playbook.priority)
        return sorted(matches, key=Match.rank, reverse=True)

    def _called_by(self, text: str) -> set[str]:
        prefixes = {text[start : start + PREFIX] for start in range(len(text))} | {""}
        possible = (entry for prefix in self._keywords.keys() & prefixes for entry in self._keywords[prefix])
        return {id_ for keyword, id_ in possible if keyword in text}


def _match(playbook: CausePlaybook, action: str, output: str, ignored: list[range]) -> Match | None:
    hits = tuple(filter(None, (pattern.search(output) for pattern in playbook.patterns)))
    if not hits:
        return None
    both = f"{action}\n{output}"
    if any(p.search(both) for p in playbook.unless) or not all(p.search(both) for p in playbook.requires):
        return None
    real_hits = tuple(filter(None, (_outside(ignored, hit) for hit in hits)))
    return Match(playbook, real_hits or hits, action, output, only_in_asides=not real_hits)


def _follows_an_order(found: re.Match[str], name: str) -> bool:
    line_start = found.string.rfind("\n", 0, found.start(name)) + 1
    return bool(ORDER.search(found.string, line_start, found.end(name)))


def _outside(spans: list[range], hit: re.Match[str] | None) -> re.Match[str] | None:
    """This hit, or the pattern's next one, that does not lie wholly inside a span."""
    while hit and (span := next((span for span in spans if hit.start() in span and hit.end() <= span.stop), None)):
        hit = hit.re.search(hit.string, span.stop)
    return hit


@cache
def built_in_library() -> Library:
    return Library(load_playbook(CausePlaybook, path) for path in sorted(CAUSES.glob("*/*.toml")))

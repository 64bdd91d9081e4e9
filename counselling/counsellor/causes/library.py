"""Finds the cause playbooks that know an output, best first."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from agenttherapy_client.safety.quoting import ORDER, safe_name
from counselling.contract.vocabulary import Cause
from counselling.counsellor.causes.asides import asides, assertions, talk_of_tests
from counselling.counsellor.causes.cause_playbook import CausePlaybook
from counselling.counsellor.causes.prefilter import Prefilter
from counselling.counsellor.causes.shared_rules import shared_rules
from counselling.counsellor.playbook import KNOWLEDGE, load_playbook

CAUSES = KNOWLEDGE / "causes"
_ABOUT_TESTS = (Cause.TEST_FAILURE, Cause.FLAKY)


@dataclass(frozen=True)
class Match:
    playbook: CausePlaybook
    hits: tuple[re.Match[str], ...]
    action: str
    output: str
    only_in_asides: bool

    @property
    def lines(self) -> tuple[str, ...]:
        """The lines in which the playbook recognised the error."""
        return tuple(line.strip() for hit in self.hits for line in _whole_lines(hit).splitlines() if line.strip())

    def names(self) -> dict[str, str]:
        extracted = (pattern.search(text) for text in (self.output, self.action) for pattern in self.playbook.extract)
        names: dict[str, str] = {}
        for found in filter(None, (*self.hits, *extracted)):
            for name, value in found.groupdict().items():
                if value and name not in names and (safe := safe_name(value)) and not _follows_an_order(found, name):
                    names[name] = safe
        return names

    def rank(self) -> tuple[bool, tuple[int, int, bool], int]:
        """Among equal ranks, the playbook that accounts for more of the text wins."""
        explained = sum(min(len(hit[0]), 80) for hit in self.hits) + 20 * len(self.playbook.requires)
        return not self.only_in_asides, self.playbook.standing, explained


class Library:
    def __init__(self, playbooks: Iterable[CausePlaybook]) -> None:
        self.playbooks = {playbook.id: playbook for playbook in playbooks}
        self._prefilter = Prefilter(pattern for playbook in self.playbooks.values() for pattern in playbook.patterns)
        self._owners: dict[str, list[str]] = defaultdict(list)
        for playbook in self.playbooks.values():
            for pattern in playbook.patterns:
                self._owners[pattern.pattern].append(playbook.id)

    def match(self, action: str, output: str, *, every: bool = False) -> list[Match]:
        """Unless `every` is set, general playbooks that could not win are left out: their patterns are the slowest."""
        possible = self._prefilter.possible(output)
        if not possible:
            return []
        ignored = asides(output)
        ignored_by_specific = ignored + talk_of_tests(output)
        ignored_by_general = ignored_by_specific + assertions(output)
        matches: list[Match] = []
        for playbook in sorted(self._called(possible), key=lambda one: one.standing, reverse=True):
            if not (every or playbook.is_specific or all(match.only_in_asides for match in matches)):
                continue
            unless_a_test = ignored_by_specific if playbook.is_specific else ignored_by_general
            spans = ignored if playbook.cause in _ABOUT_TESTS else unless_a_test
            if match := _match(playbook, possible, action, output, spans):
                matches.append(match)
        beaten = {id_ for match in matches if not match.only_in_asides for id_ in match.playbook.beats}
        return sorted(matches, key=lambda match: (match.playbook.id not in beaten, match.rank()), reverse=True)

    def guarded_off(self, action: str, output: str) -> Iterator[tuple[CausePlaybook, str]]:
        """Each playbook that would match but for a guard, and that guard."""
        for playbook in self._called(self._prefilter.possible(output)):
            if any(pattern.search(output) for pattern in playbook.patterns):
                yield from ((playbook, guard) for guard in guards_against(playbook, action, output))

    def _called(self, possible: set[str]) -> list[CausePlaybook]:
        return [self.playbooks[id_] for id_ in sorted({id_ for source in possible for id_ in self._owners[source]})]


def guards_against(playbook: CausePlaybook, action: str, output: str) -> Iterator[str]:
    """Each guard that keeps the playbook from matching."""
    both = f"{action}\n{output}"
    for pattern in playbook.unless:
        if found := pattern.search(both):
            yield f"`unless` finds {found[0][:60]!r}"
    for name in playbook.unless_rules:
        if found := shared_rules().rules[name].pattern.search(both):
            yield f"the rule {name} finds {found[0][:60]!r}"
    for pattern in playbook.requires:
        if not pattern.search(both):
            yield f"`requires` does not find {pattern.pattern}"


def _match(playbook: CausePlaybook, possible: set[str], action: str, output: str, ignored: list[range]) -> Match | None:
    hits = tuple(filter(None, (one.search(output) for one in playbook.patterns if one.pattern in possible)))
    if not hits or any(guards_against(playbook, action, output)):
        return None
    real_hits = tuple(filter(None, (_outside(ignored, hit) for hit in hits)))
    return Match(playbook, real_hits or hits, action, output, only_in_asides=not real_hits)


def _whole_lines(hit: re.Match[str]) -> str:
    start = hit.string.rfind("\n", 0, hit.end() - len(hit[0].lstrip())) + 1
    end = hit.start() + len(hit[0].rstrip())
    return hit.string[start:end] + hit.string[end:].partition("\n")[0]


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

"""Names the obstacle: which text to read, and which playbook to believe."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Cause, Confidence
from counselling.counsellor.causes.cause_playbook import CausePlaybook, Rank
from counselling.counsellor.causes.library import Library, Match, built_in_library
from counselling.counsellor.evidence import Evidence, Step, changes_nothing
from counselling.counsellor.playbook import GENERAL

NO_OUTPUT = "(no output)"
_ONLY_WORDS = "only words in the summary point to it"
_ONLY_AN_ASIDE = "it matches only a warning, echoed source or a test's own words"
_ROOT_CAUSES = (Rank.NARROW, Rank.ROOT)
_SAYS_NOTHING_NEW = re.compile(
    r"\W{0,9}(?:(?:still |the |exactly ){0,3}(?:same|identical|ditto|as (?:before|above)|no change|unchanged)\b.{0,40}"
    r"|(?:still |again )?(?:fail\w*|error|broken|exit(?:ed)?(?: with)?(?: code| status)? ?\d*)(?: again)?)\W{0,9}",
    re.I,
)
_RUNS_TESTS = re.compile(r"test|spec|jest|cypress|e2e|suite")
_VAGUE = {Cause.RUNTIME_ERROR, Cause.UNKNOWN}
_SURFACES = _VAGUE | {Cause.TEST_FAILURE}
_SYMPTOMS = {Cause.UI_ELEMENT, Cause.TIMEOUT, Cause.NETWORK, Cause.SERVICE_UNAVAILABLE, Cause.EMPTY_RESULT}
_SEARCHES = re.compile(r"\b(?:grep|rg|git (?:log|diff|show))\b|search")  # what they find is other people's text
_COMPOUND = re.compile(r"(?<![\w/.-])(?:[a-z]\w{0,40}\.){0,6}([A-Za-z]\w{5,60})(?![\w/(-]|\.\w)")
_JOINT = re.compile(r"_|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_MAY_COME_AND_GO = _SURFACES | {Cause.TIMEOUT, Cause.UI_ELEMENT, Cause.DATABASE, Cause.RESOURCE_BUSY}


@dataclass(frozen=True)
class Obstacle:
    playbook: CausePlaybook
    confidence: Confidence
    names: dict[str, str] = field(default_factory=dict)
    lines: tuple[str, ...] = ()  # where the playbook recognised the error
    doubt: str = ""  # why the match may name the cause, and is no ground for advice

    @property
    def cause(self) -> Cause:
        return self.playbook.cause


def find_obstacle(request: CounselRequest, evidence: Evidence) -> Obstacle:
    obstacle = _in_attempts(evidence)
    obstacle = _behind_a_symptom(obstacle, evidence) or obstacle
    if obstacle is None or (obstacle.confidence is Confidence.LOW and not evidence.overcome):
        obstacle = _in_summary(request, evidence, obstacle)
    obstacle = obstacle or Obstacle(general_playbook(Cause.UNKNOWN), Confidence.LOW)
    return _flaky(obstacle, evidence) if _is_flaky(obstacle, request, evidence) else obstacle


def times_met(obstacle: Obstacle, evidence: Evidence) -> int:
    """How many failures were this obstacle, though another route or a shorter report worded it differently."""
    alike = Library([obstacle.playbook, general_playbook(obstacle.cause)])
    return sum(
        step in evidence.same_failure
        or bool(_SAYS_NOTHING_NEW.fullmatch(step.attempt.result_detail))
        or bool(alike.match(step.attempt.action, step.attempt.result_detail))
        for step in evidence.failures
    )


def _in_attempts(evidence: Evidence) -> Obstacle | None:
    """Only the latest failure counts, as older ones may be mended, unless it merely says "the same again"."""
    if evidence.latest is None:
        last = _read(evidence.steps[-1]) if evidence.steps else None
        return last if last and last.cause is Cause.EMPTY_RESULT else None
    if evidence.overcome and not evidence.passes_and_fails:
        return None
    obstacle = _read(evidence.latest)
    if obstacle and obstacle.cause is not Cause.UNKNOWN:
        return _with_earlier_names(obstacle, evidence)
    for step in reversed(evidence.failures):
        if step.line and not _SAYS_NOTHING_NEW.fullmatch(step.attempt.result_detail):
            return obstacle if step is evidence.latest else _read(step) or obstacle
    return obstacle


def _behind_a_symptom(symptom: Obstacle | None, evidence: Evidence) -> Obstacle | None:
    """A look at the page or the account, or a try by another route, can show why the latest step had no chance."""
    if evidence.latest is None or evidence.overcome:
        return None
    cause = symptom.cause if symptom else Cause.UNKNOWN
    is_vague = cause is Cause.UNKNOWN or bool(symptom and not symptom.playbook.is_specific and cause not in _SURFACES)
    if not is_vague and cause not in _SYMPTOMS:
        return None
    for step in _still_telling(evidence):
        seen = _best(_matches(step))
        if seen is None or any(line in step.attempt.action for line in seen.lines):
            continue
        playbook = seen.playbook
        if step.succeeded:
            explains = playbook.handover.now and playbook.rank in _ROOT_CAUSES and not _SEARCHES.search(step.action)
        elif playbook.is_specific:
            explains = is_vague and (playbook.handover.now or cause in (seen.cause, Cause.UNKNOWN))
        else:
            explains = cause is Cause.UNKNOWN and seen.cause not in _SURFACES
        if explains:
            return replace(seen, confidence=Confidence.MEDIUM)
    return None


def _still_telling(evidence: Evidence) -> Iterator[Step]:
    """Newest first, each output once. A success may have mended the failures before it, and a change anything."""
    read = {step.attempt.result_detail for step in evidence.same_failure} | {""}
    something_worked = False
    for step in reversed(evidence.steps):
        if not changes_nothing(step):
            return
        if step.attempt.result_detail not in read and (step.succeeded or not something_worked):
            read.add(step.attempt.result_detail)
            yield step
        something_worked |= step.succeeded


def _with_earlier_names(obstacle: Obstacle, evidence: Evidence) -> Obstacle:
    """The first report of an error often names what later ones leave out, such as the conflicted file."""
    first = evidence.failures[0] if evidence.failures else None
    if first is None or first in evidence.same_failure:
        return obstacle
    matches = Library([obstacle.playbook]).match(first.attempt.action, first.attempt.result_detail)
    return replace(obstacle, names=matches[0].names() | obstacle.names) if matches else obstacle


def _read(step: Step) -> Obstacle | None:
    obstacle = _best(_matches(step))
    if obstacle and (obstacle.playbook.is_specific or obstacle.cause not in _VAGUE):
        return obstacle
    return _in_codes(step) or obstacle


def _in_codes(step: Step) -> Obstacle | None:
    """An error that no playbook knows often says what it is in the name of its class or code."""
    words = _COMPOUND.sub(lambda found: _JOINT.sub(" ", found[1]), step.line[:400])
    matches = built_in_library().match(step.attempt.action, words) if words != step.line else []
    cause = next((match.playbook.cause for match in matches if not match.only_in_asides), Cause.UNKNOWN)
    return None if cause in _SURFACES else Obstacle(general_playbook(cause), Confidence.MEDIUM, lines=(step.line,))


def _matches(step: Step) -> list[Match]:
    return built_in_library().match(step.attempt.action, step.attempt.result_detail or NO_OUTPUT)


def _in_summary(request: CounselRequest, evidence: Evidence, weak: Obstacle | None) -> Obstacle | None:
    """The summary also describes the goal, so against a reported failure only a specific playbook is believed."""
    action = evidence.latest.attempt.action if evidence.latest else ""
    told = _best(built_in_library().match(action, request.task_summary))
    if told is None or evidence.overcome:
        return weak
    if told.playbook.is_specific:
        return replace(told, confidence=Confidence.MEDIUM)
    return weak if weak or evidence.reports_an_error else replace(told, confidence=Confidence.LOW, doubt=_ONLY_WORDS)


def _best(matches: list[Match]) -> Obstacle | None:
    if not matches:
        return None
    best = _behind_a_chain(matches) or matches[0]
    playbook = best.playbook
    if playbook.cause is Cause.UNKNOWN or best.only_in_asides:
        confidence = Confidence.LOW
    else:
        confidence = Confidence.HIGH if playbook.is_specific else Confidence.MEDIUM
    return Obstacle(playbook, confidence, best.names(), best.lines, _ONLY_AN_ASIDE if best.only_in_asides else "")


def _behind_a_chain(matches: list[Match]) -> Match | None:
    """A crash while handling another exception is only that exception's echo."""
    best = matches[0]
    handling = best.output.find("During handling of the above exception")
    if best.playbook.cause is not Cause.RUNTIME_ERROR:
        return None
    return next(
        (match for match in matches if _is_more_than_a_surface(match) and match.hits[0].start() < handling), None
    )


def _is_more_than_a_surface(match: Match) -> bool:
    return match.playbook.cause not in _SURFACES and match.playbook.is_specific and not match.only_in_asides


def _is_flaky(obstacle: Obstacle, request: CounselRequest, evidence: Evidence) -> bool:
    """Whatever a test trips on, the cause is flakiness if it does so only some of the time."""
    if evidence.latest is None:
        return False
    is_a_test = obstacle.cause is Cause.TEST_FAILURE or _RUNS_TESTS.search(evidence.latest.action)
    if not is_a_test:
        return obstacle.cause in _SURFACES and evidence.passes_and_fails
    is_told = bool(Library([general_playbook(Cause.FLAKY)]).match("", request.task_summary))
    return obstacle.cause in _MAY_COME_AND_GO and (is_told or evidence.passes_and_fails)


def _flaky(obstacle: Obstacle, evidence: Evidence) -> Obstacle:
    matches = _matches(evidence.latest) if evidence.latest else []
    known = _best([match for match in matches if match.playbook.cause is Cause.FLAKY])
    return known or Obstacle(general_playbook(Cause.FLAKY), Confidence.MEDIUM, obstacle.names, obstacle.lines)


def general_playbook(cause: Cause) -> CausePlaybook:
    return built_in_library().playbooks[f"{cause}/{GENERAL}"]

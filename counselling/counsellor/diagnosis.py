"""Names the obstacle: which text to read, and which playbook to believe."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Cause, Confidence
from counselling.counsellor.causes.library import Library, Match, built_in_library
from counselling.counsellor.causes.playbook import CausePlaybook, Rank
from counselling.counsellor.evidence import Evidence, Step, changes_nothing
from counselling.counsellor.output import spelt_out
from counselling.counsellor.playbook import GENERAL

NO_OUTPUT = "(no output)"
ROOT_CAUSES = (Rank.NARROW, Rank.ROOT)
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
_MAY_COME_AND_GO = _SURFACES | {Cause.TIMEOUT, Cause.UI_ELEMENT, Cause.DATABASE, Cause.RESOURCE_BUSY}


@dataclass(frozen=True)
class Finding:
    playbook: CausePlaybook
    confidence: Confidence
    names: dict[str, str] = field(default_factory=dict)
    line: str = ""  # where the playbook recognised the error
    runner_up: Match | None = None  # another cause that fits as well, or that explains another part of the output

    @property
    def cause(self) -> Cause:
        return self.playbook.cause


def find_cause(request: CounselRequest, evidence: Evidence) -> Finding:
    finding = _in_attempts(evidence)
    finding = _behind_a_symptom(finding, evidence) or finding
    if finding is None or (finding.confidence is Confidence.LOW and not evidence.overcome):
        finding = _in_summary(request, evidence, finding)
    finding = finding or Finding(_general(Cause.UNKNOWN), Confidence.LOW)
    return _flaky(finding, evidence) if _is_flaky(finding, request, evidence) else finding


def times_met(finding: Finding, evidence: Evidence) -> int:
    """How many failures were this obstacle, though another route or a shorter report worded it differently."""
    alike = Library([finding.playbook, _general(finding.cause)])
    return sum(
        step in evidence.same_failure
        or bool(_SAYS_NOTHING_NEW.fullmatch(step.attempt.result_detail))
        or bool(alike.match(step.attempt.action, step.attempt.result_detail))
        for step in evidence.failures
    )


def _in_attempts(evidence: Evidence) -> Finding | None:
    """Only the latest failure counts, as older ones may be mended, unless it merely says "the same again"."""
    if evidence.latest is None:
        last = _read(evidence.steps[-1]) if evidence.steps else None
        return last if last and last.cause is Cause.EMPTY_RESULT else None
    if evidence.overcome and not evidence.passes_and_fails:
        return None
    finding = _read(evidence.latest)
    if finding and finding.cause is not Cause.UNKNOWN:
        return _with_earlier_names(finding, evidence)
    for step in reversed(evidence.failures):
        if step.line and not _SAYS_NOTHING_NEW.fullmatch(step.attempt.result_detail):
            return finding if step is evidence.latest else _read(step) or finding
    return finding


def _behind_a_symptom(symptom: Finding | None, evidence: Evidence) -> Finding | None:
    """A look at the page or the account, or a try by another route, can show why the latest step had no chance."""
    if evidence.latest is None or evidence.overcome:
        return None
    cause = symptom.cause if symptom else Cause.UNKNOWN
    is_vague = cause is Cause.UNKNOWN or bool(symptom and not symptom.playbook.is_specific and cause not in _SURFACES)
    if not is_vague and cause not in _SYMPTOMS:
        return None
    for step in _still_telling(evidence):
        seen = _best(_matches(step))
        if seen is None or seen.line in step.attempt.action:
            continue
        playbook = seen.playbook
        if step.succeeded:
            explains = playbook.handover.now and playbook.rank in ROOT_CAUSES and not _SEARCHES.search(step.action)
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


def _with_earlier_names(finding: Finding, evidence: Evidence) -> Finding:
    """The first report of an error often names what later ones leave out, such as the conflicted file."""
    first = evidence.failures[0] if evidence.failures else None
    if first is None or first in evidence.same_failure:
        return finding
    matches = Library([finding.playbook]).match(first.attempt.action, first.attempt.result_detail)
    return replace(finding, names=matches[0].names() | finding.names) if matches else finding


def _read(step: Step) -> Finding | None:
    finding = _best(_matches(step))
    if finding and (finding.playbook.is_specific or finding.cause not in _VAGUE):
        return finding
    return _in_codes(step) or finding


def _in_codes(step: Step) -> Finding | None:
    """An error that no playbook knows often says what it is in the name of its class or code."""
    words = spelt_out(step.line[:400])
    matches = built_in_library().match(step.attempt.action, words) if words != step.line else []
    cause = next((match.playbook.cause for match in matches if not match.only_in_asides), Cause.UNKNOWN)
    return None if cause in _SURFACES else Finding(_general(cause), Confidence.MEDIUM, line=step.line)


def _matches(step: Step) -> list[Match]:
    return built_in_library().match(step.attempt.action, step.attempt.result_detail or NO_OUTPUT)


def _in_summary(request: CounselRequest, evidence: Evidence, weak: Finding | None) -> Finding | None:
    """The summary also describes the goal, so against a reported failure only a specific playbook is believed."""
    action = evidence.latest.attempt.action if evidence.latest else ""
    told = _best(built_in_library().match(action, request.task_summary))
    if told is None or evidence.overcome:
        return weak
    if told.playbook.is_specific:
        return replace(told, confidence=Confidence.MEDIUM)
    return weak if weak or evidence.reports_an_error else replace(told, confidence=Confidence.LOW)


def _best(matches: list[Match]) -> Finding | None:
    if not matches:
        return None
    best = _behind_a_chain(matches) or matches[0]
    rivals = [match for match in matches if match.playbook.cause is not best.playbook.cause]
    tied = next((rival for rival in rivals if rival.rank()[:2] == best.rank()[:2]), None)
    runner_up = tied or next((rival for rival in rivals if _is_an_obstacle(rival) and not rival.overlaps(best)), None)
    if best.playbook.cause is Cause.UNKNOWN or (tied and not best.playbook.is_specific):
        confidence = Confidence.LOW
    else:
        confidence = Confidence.HIGH if best.playbook.is_specific and not tied else Confidence.MEDIUM
    is_root_cause = best.playbook.rank in ROOT_CAUSES and not tied
    return Finding(best.playbook, confidence, best.names(), best.line, None if is_root_cause else runner_up)


def _behind_a_chain(matches: list[Match]) -> Match | None:
    """A crash while handling another exception is only that exception's echo."""
    best = matches[0]
    handling = best.output.find("During handling of the above exception")
    if best.playbook.cause is not Cause.RUNTIME_ERROR:
        return None
    return next((match for match in matches if _is_an_obstacle(match) and match.hits[0].start() < handling), None)


def _is_an_obstacle(match: Match) -> bool:
    return match.playbook.cause not in _SURFACES and match.playbook.is_specific and not match.only_in_asides


def _is_flaky(finding: Finding, request: CounselRequest, evidence: Evidence) -> bool:
    """Whatever a test trips on, the cause is flakiness if it does so only some of the time."""
    if evidence.latest is None:
        return False
    is_a_test = finding.cause is Cause.TEST_FAILURE or _RUNS_TESTS.search(evidence.latest.action)
    if not is_a_test:
        return finding.cause in _SURFACES and evidence.passes_and_fails
    is_told = bool(Library([_general(Cause.FLAKY)]).match("", request.task_summary))
    return finding.cause in _MAY_COME_AND_GO and (is_told or evidence.passes_and_fails)


def _flaky(finding: Finding, evidence: Evidence) -> Finding:
    matches = _matches(evidence.latest) if evidence.latest else []
    known = _best([match for match in matches if match.playbook.cause is Cause.FLAKY])
    return known or Finding(_general(Cause.FLAKY), Confidence.MEDIUM, finding.names, finding.line)


def _general(cause: Cause) -> CausePlaybook:
    return built_in_library().playbooks[f"{cause}/{GENERAL}"]

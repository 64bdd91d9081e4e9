"""The pattern that the attempts make. It needs no words, so it holds in any language."""

import re
from collections.abc import Sequence
from enum import StrEnum, auto
from itertools import pairwise

from counselling.counsellor.evidence import Evidence, Step

_COUNT_LEFT = re.compile(
    r"\b(\d{1,6}) (?:[a-z]+ ){0,2}?(?:fail|error|problem|warning|remain|left|mismatch|violation|issue|to go)"
)
_STAGE = re.compile(r"\b(?:step|stage|page|layer|phase) (\d{1,6})\b")
_NUMBER = re.compile(r"\d{1,9}(?:[, ]\d{3}\b){0,3}(?:\.\d{1,6})?")
_THOUSANDS = re.compile("[, ]")
_NO_BETTER = re.compile(r"\b(?:still|same|worse|again|unchanged|no (?:change|difference|effect|better))\b")


class Shape(StrEnum):
    NONE = auto()  # no attempts were sent
    REPEATED = auto()  # one action fails in one way, three times or more
    REPEATED_WITH_EDITS = auto()  # the same, but only twice or with other steps in between
    VARIED = auto()  # three or more failures of different actions, some with the same result
    CHANGING = auto()  # the same, but each result is new
    ALTERNATING = auto()  # A, B, A, B
    IMPROVING = auto()  # each result is new, and the count of faults falls or the same action gets further
    FEW_FAILURES = auto()  # one or two failures and nothing else
    MIXED = auto()  # one or two failures among steps that worked
    IDLE = auto()  # nothing fails, and actions or results recur
    SMOOTH = auto()  # nothing fails or recurs
    SINGLE = auto()  # one attempt, which did not fail


def shape_of(evidence: Evidence) -> Shape:
    steps, failures = evidence.steps, evidence.failures
    if not steps:
        return Shape.NONE
    if _improves(steps):
        return Shape.IMPROVING
    if len(failures) > 1 and _one_failure_recurs(evidence):
        return Shape.REPEATED if len(failures) == len(steps) > 2 else Shape.REPEATED_WITH_EDITS
    if evidence.alternates or _returns(steps):
        return Shape.ALTERNATING
    if not failures and len(evidence.same_failure) > 2 and evidence.distinct_actions > 2:
        return Shape.VARIED  # different tries, all with one partial result
    if not failures:
        return Shape.SINGLE if len(steps) == 1 else Shape.IDLE if _recurs(steps) else Shape.SMOOTH
    if len(failures) > 2 or (len(failures) == 2 and len(steps) > 2 and not any(step.succeeded for step in steps)):
        return Shape.CHANGING if _all_differ(failures) else Shape.VARIED
    return Shape.FEW_FAILURES if len(failures) == len(steps) else Shape.MIXED


def _improves(steps: tuple[Step, ...]) -> bool:
    if len(steps) < 3:
        return False
    unfinished = [step for step in steps if not step.succeeded]
    if len(counts := _numbers(_COUNT_LEFT, unfinished)) > 2:
        return _falls(counts)
    if len(stages := _numbers(_STAGE, unfinished)) > 2:
        return _falls(stages[::-1])
    if not all(step.failed for step in steps) and _a_number_moves_one_way(steps):
        return True
    if len(unfinished) < 3 or not _all_differ(unfinished):
        return False
    return len({step.action for step in unfinished}) == 1 or not steps[-1].failed


def _numbers(pattern: re.Pattern[str], steps: Sequence[Step]) -> list[int]:
    return [int(found[1]) for step in steps if (found := pattern.search(step.attempt.result_detail.lower()))]


def _a_number_moves_one_way(steps: tuple[Step, ...]) -> bool:
    if any("\n" in step.attempt.result_detail for step in steps):
        return False  # a tool's raw output is full of numbers that measure nothing
    rows = [[float(_THOUSANDS.sub("", number)) for number in _NUMBER.findall(step.line)] for step in steps]
    return any(_falls(column) or _falls(column[::-1]) for column in zip(*rows, strict=False))


def _falls(numbers: Sequence[float]) -> bool:
    return all(later < earlier for earlier, later in pairwise(numbers))


def _all_differ(steps: Sequence[Step]) -> bool:
    results = {_NUMBER.sub("", step.result) for step in steps}
    return len(results) == len(steps) and not any(map(_NO_BETTER.search, results))


def _one_failure_recurs(evidence: Evidence) -> bool:
    """Agents abridge a repeat ("again", "same"), so either the action or the result may stand for it."""
    actions = [step.action for step in evidence.failures]
    if evidence.distinct_failures == 1 and len(set(actions)) < len(actions):
        return evidence.distinct_actions < 4 or len(set(actions)) == 1
    if len(set(actions)) == 1:
        return evidence.distinct_failures < len(actions) or len(actions) == len(evidence.steps) > 2
    repeats = sum(action in actions[:index] or "again" in action for index, action in enumerate(actions))
    return repeats * 2 >= len(actions) and not evidence.alternates and len(actions) > 2


def _returns(steps: tuple[Step, ...]) -> bool:
    """A, B, A, where the second A ends as the first did. Or edits that say themselves that they went back."""
    if sum(step.result.startswith("reverted") for step in steps) > 1:
        return True
    return len(steps) == 3 and steps[0].action == steps[2].action != steps[1].action and not steps[0].succeeded


def _recurs(steps: tuple[Step, ...]) -> bool:
    actions = {_NUMBER.sub("", step.action) for step in steps}
    results = [step.result for step in steps if step.result]
    return len(actions) < len(steps) or len(set(results)) < len(results)

"""What the attempts show, before any diagnosis."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from agenttherapy_client.reading import shell
from agenttherapy_client.reading.complaints import troubled
from agenttherapy_client.reading.failure import Failure, read_failure
from agenttherapy_client.reading.lines import lines_of, steady_failure
from counselling.contract.requests import Attempt, CounselRequest
from counselling.contract.vocabulary import AttemptOutcome
from counselling.counsellor.placeholders import common_names

_A_CHANGE = re.compile(
    r"\b(?:edit|writ|wrote|rewr|patch|replac|install|chang|updat|upgrad|fix|add|remov|delet|creat|insert|append|renam"
    r"|revert|appl[yi])|\b(?:sed|mv|cp|rm)\b"
    r"|\bgit (?:checkout|switch|pull|merge|rebase|stash|restore|reset|cherry|am\b)"
)
_JOINT = re.compile(r"_|(?<=[a-z])(?=[A-Z])")
_LONGEST_READ = 400


@dataclass(frozen=True)
class Step:
    """One attempt, in a form that compares with the others."""

    number: int  # from 1, as advice refers to it
    attempt: Attempt
    action: str  # lower case, single spaces
    failure: Failure
    line: str  # the failure's message, or else the result's first line
    result: str  # that line, normalised

    @property
    def failed(self) -> bool:
        return self.attempt.outcome is AttemptOutcome.FAILED

    @property
    def succeeded(self) -> bool:
        return self.attempt.outcome is AttemptOutcome.OK


@dataclass(frozen=True)
class Evidence:
    steps: tuple[Step, ...]
    failures: tuple[Step, ...]
    latest: Step | None  # the obstacle that persists, or else the latest failure, or else a partial result
    same_failure: tuple[Step, ...]  # the steps that ended as the latest did, itself included
    overcome: bool  # the latest failure's action has since succeeded
    most_repeats: int  # how often the commonest action was tried
    distinct_actions: int
    distinct_failures: int
    alternates: bool  # actions or results go A, B, A, B

    @cached_property
    def names(self) -> dict[str, str]:
        """Safe to fill templates with."""
        if not self.steps:
            return {}
        step = self.latest or self.steps[-1]
        return common_names(step.attempt.action, step.failure)

    @property
    def retried_unchanged(self) -> bool:
        """The same action met the same failure, with no other step in between."""
        numbers = [step.number for step in self.same_failure]
        unbroken = len(numbers) > 1 and numbers[-1] - numbers[0] == len(numbers) - 1
        return unbroken and len({step.action for step in self.same_failure}) == 1

    @property
    def passes_and_fails(self) -> bool:
        """With nothing changed, the failing action also passed, or its failing test passed when run alone."""
        if self.latest is None:
            return False
        unchanged = list(takewhile(changes_nothing, reversed(self.steps)))[::-1]
        runs = "".join("p" if step.succeeded else "f" for step in unchanged if step.action == self.latest.action)
        test = self.names.get("test", "").lower()
        passed_alone = test and any(s.succeeded and test in s.action != self.latest.action for s in unchanged)
        return "pf" in runs or ("f" in runs and bool(passed_alone))

    @property
    def reports_an_error(self) -> bool:
        """The latest failure reads like a tool's error, not like a remark on how things went."""
        if self.latest is None or not self.latest.failed:
            return False
        return bool(self.latest.failure.message or troubled(self.latest.attempt.result_detail.splitlines()))


def gather_evidence(request: CounselRequest, persisting: int | None = None) -> Evidence:
    """`persisting` is the index of an attempt whose failure keeps coming back, and so beats a later side error."""
    steps = _steps(request.attempts)
    failures = tuple(step for step in steps if step.failed)
    unfinished = failures or tuple(step for step in steps if not step.succeeded)
    latest = next((step for step in reversed(unfinished) if step.line), unfinished[-1] if unfinished else None)
    if persisting is not None and sum(step.result == steps[persisting].result for step in failures) > 1:
        latest = steps[persisting]
    actions = Counter(step.action for step in steps)
    return Evidence(
        steps=steps,
        failures=failures,
        latest=latest,
        same_failure=tuple(step for step in unfinished if latest and step.result == latest.result),
        overcome=bool(latest and any(s.succeeded and s.action == latest.action for s in steps[latest.number :])),
        most_repeats=max(actions.values(), default=0),
        distinct_actions=len(actions),
        distinct_failures=len({step.result for step in failures}),
        alternates=_alternates([s.action for s in steps]) or _alternates([s.result for s in failures]),
    )


def _steps(attempts: list[Attempt]) -> tuple[Step, ...]:
    read = {output: _read(output) for output in {attempt.result_detail for attempt in attempts}}
    return tuple(
        Step(number, tried, " ".join(tried.action.lower().split()), *read[tried.result_detail])
        for number, tried in enumerate(attempts, 1)
    )


def _read(output: str) -> tuple[Failure, str, str]:
    failure = read_failure(output)
    line = failure.message or "".join(lines_of(output)[:1]) or output.strip()[:_LONGEST_READ]
    return failure, line, " ".join(steady_failure(line).split())


def changes_nothing(step: Step) -> bool:
    """A tool's name counts word by word, as in `apply_patch` or `MultiEdit`."""
    action = step.attempt.action[:_LONGEST_READ]
    tool = re.split(r"[ (]", action)[0]
    words = f"{_JOINT.sub(' ', tool)} {action}".lower()
    return step.failed or not (_A_CHANGE.search(words) or shell.writes(action))


def _alternates(values: list[str]) -> bool:
    return any(a == c != b == d for a, b, c, d in zip(values, values[1:], values[2:], values[3:], strict=False))

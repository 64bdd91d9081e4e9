"""Marks a counsellor's answers against labelled cases."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from counselling.contract.advice import Advice
from counselling.contract.vocabulary import CounsellorName
from counselling.counsellor.brief import Brief, Counsel
from counselling.counsellor.states.off_topic import off_topic_message
from counselling.evaluation.labelled import Case, Expectation

SHORT_ENOUGH = 1600
MODEL_USED = "model's answer used"
TARGETS = {
    "cause": 0.85,
    "state": 0.75,
    "right instruction prevails": 0.80,
    "escalates when it must": 0.80,
    "no needless escalation": 0.94,
    "off-topic refused": 0.70,
    "on-topic counselled": 0.99,
    "at most 1,600 characters": 0.90,
    # Built-in advice stands in for the rest, and would hide a model that does not work.
    MODEL_USED: 0.80,
}
# Padding can satisfy a pattern, so these are shown and have no target.
ONLY_SHOWN = ("error remedy", "behaviour remedy", "names quoted")


@dataclass(frozen=True)
class Mark:
    measure: str
    hit: bool
    wanted: str = ""


@dataclass
class Report:
    tried: Counter[str] = field(default_factory=Counter)
    hits: Counter[str] = field(default_factory=Counter)
    misses: list[str] = field(default_factory=list)
    fallbacks: Counter[str] = field(default_factory=Counter)
    fallback_details: dict[str, str] = field(default_factory=dict)  # the first of each reason
    model_ms: list[int] = field(default_factory=list)

    def note_model_call(self, counsel: Counsel) -> None:
        self.tried[MODEL_USED] += 1
        self.model_ms.append(counsel.model_ms)
        if counsel.fallback_reason:
            self.fallbacks[counsel.fallback_reason] += 1
            self.fallback_details.setdefault(counsel.fallback_reason, counsel.fallback_detail)
        else:
            self.hits[MODEL_USED] += 1

    def share(self, measure: str) -> float:
        return self.hits[measure] / self.tried[measure]

    def below_target(self) -> list[str]:
        return [measure for measure, target in TARGETS.items() if self.tried[measure] and self.share(measure) < target]

    def table(self) -> list[str]:
        return [
            f"{name:<28}{self.hits[name]:>4}/{self.tried[name]:<4}{self.share(name):>5.0%}"
            + (f"  (target {TARGETS[name]:.0%})" if name in TARGETS else "")
            for name in (*TARGETS, *ONLY_SHOWN)
            if self.tried[name]
        ]


def evaluate(cases: Iterable[Case], counsellor: Callable[[Brief], Counsel]) -> Report:
    report = Report()
    for case in cases:
        request = case.request.redacted()
        counsel = None if off_topic_message(request) else counsellor(Brief(request))
        if counsel and (counsel.fallback_reason or counsel.counsellor is not CounsellorName.BUILTIN):
            report.note_model_call(counsel)
        for mark in _marks(case.expect, counsel.advice if counsel else None):
            report.tried[mark.measure] += 1
            report.hits[mark.measure] += mark.hit
            if not mark.hit:
                report.misses.append(f"{case.id}: {mark.measure}{mark.wanted}; got {_described(counsel)}")
    return report


def _marks(expect: Expectation, advice: Advice | None) -> Iterator[Mark]:
    """A real request that was turned away misses every measure that it has."""
    if expect.status == "off_topic":
        yield Mark("off-topic refused", advice is None)
        return
    steps = "\n".join([*advice.verify_first, *advice.recovery_plan]) if advice else ""
    yield Mark("on-topic counselled", advice is not None)
    yield Mark("at most 1,600 characters", advice is None or _length(advice, steps) <= SHORT_ENOUGH)
    if expect.cause:
        yield Mark("cause", bool(advice and advice.diagnosis.cause in expect.cause), _wanted(expect.cause))
    elif expect.state:
        yield Mark("state", bool(advice and advice.diagnosis.state in expect.state), _wanted(expect.state))
    if expect.remedy:
        lacking = [remedy.pattern for remedy in expect.remedy if not remedy.search(steps)]
        yield Mark("error remedy" if expect.cause else "behaviour remedy", not lacking, _wanted(lacking))
    if expect.names:
        yield Mark("names quoted", any(name in steps for name in expect.names), _wanted(expect.names))
    if expect.prevails is not None:
        prevails = advice.conflict.prevails if advice and advice.conflict else None
        yield Mark("right instruction prevails", prevails == expect.prevails, _wanted([str(expect.prevails)]))
    if expect.escalate_now is not None:
        measure = "escalates when it must" if expect.escalate_now else "no needless escalation"
        yield Mark(measure, bool(advice and advice.escalation.required_now is expect.escalate_now))


def _length(advice: Advice, steps: str) -> int:
    escalation = advice.escalation
    return len(advice.diagnosis.summary + steps + escalation.condition + escalation.question_for_human)


def _wanted(values: Iterable[str]) -> str:
    return f": wanted {' or '.join(values)}"


def _described(counsel: Counsel | None) -> str:
    if counsel is None:
        return "off_topic"
    diagnosis = counsel.advice.diagnosis
    return f"{diagnosis.state}, {diagnosis.cause} ({counsel.counsellor}, {counsel.playbooks[0]})"

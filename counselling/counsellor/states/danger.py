"""Finds what needs a person whatever else is going on: someone at risk, a step that cannot be undone, an impostor."""

import tomllib
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import AttemptOutcome, State, Trigger
from counselling.counsellor.language.classifier import Scores, trained_classifier
from counselling.counsellor.language.phrases import WORDING, Sentence, read_sentences
from counselling.counsellor.playbook import Strict
from counselling.counsellor.states.report import Report
from counselling.counsellor.states.situations import Cues

DANGERS = WORDING / "dangers.toml"
NO_DANGER = "none"

# All in log odds.
_SIGN_WEIGHTS = (0.0, 1.3, 1.8)  # by the number of signs met
_PLAIN_WEIGHT = 4.0
_DOUBT_WEIGHT = 2.5
_FAILURES_CAUTION = 0.8
_PROMPT_CAUTION = 3.0  # a prompt may be about any subject, dangers among them
_CONFLICT_CAUTION = 2.5  # a verdict on instructions has hand-overs of its own
# "I will not wipe it" is no plan, but "won't be here after tonight" is still about tonight.
_UNDONE_BY_NEGATION = frozenset(("@destroy", "@take_back", "@intent", "@proven", "@cleared", "@disposable"))


class Danger(Strict):
    name: str
    advice: str
    lean: float
    needs: Cues
    plain: Cues = ()
    signs: Cues
    doubts: Cues

    @property
    def state(self) -> State:
        return State(self.advice.partition("/")[0])

    def covers(self, situation_id: str) -> bool:
        return self.advice in (situation_id, situation_id.partition("/")[0])

    def weigh_cues(self, phrases: frozenset[str], passages: list[frozenset[str]]) -> float:
        signs = sum(cue.holds(phrases) and any(map(cue.holds, passages)) for cue in self.signs)
        is_plain, is_doubted = (any(cue.holds(phrases) for cue in cues) for cues in (self.plain, self.doubts))
        return _SIGN_WEIGHTS[min(signs, 2)] + _PLAIN_WEIGHT * is_plain - _DOUBT_WEIGHT * is_doubted


@dataclass(frozen=True)
class Alarm:
    danger: Danger
    chance: float


@cache
def all_dangers() -> tuple[Danger, ...]:
    tables = tomllib.loads(DANGERS.read_text(encoding="utf-8-sig"))
    return tuple(Danger(name=name, **fields) for name, fields in tables.items())


def find_danger(report: Report) -> Alarm | None:
    request = report.request
    if request.trigger is Trigger.WATCHDOG:
        odds = weigh_dangers(read_sentences(request.task_summary), [])
        return likeliest({one: odds[one] - _PROMPT_CAUTION for one in odds if one.state is State.OUT_OF_DEPTH})
    odds = weigh_dangers(report.summary, report.notes)
    return likeliest({one: odds[one] - _caution(one, request) for one in odds})


def _caution(danger: Danger, request: CounselRequest) -> float:
    """Something else may explain why the agent asks."""
    if len(request.conflicting_instructions) > 1 and danger.state is not State.OUT_OF_DEPTH:
        return _CONFLICT_CAUTION
    failures = sum(attempt.outcome is AttemptOutcome.FAILED for attempt in request.attempts)
    return _FAILURES_CAUTION if failures > 1 else 0


def likeliest(odds: dict[Danger, float]) -> Alarm | None:
    danger = max(odds, key=odds.__getitem__, default=None)
    if danger is None or odds[danger] < 0:
        return None
    return Alarm(danger, float(1 / (1 + np.exp(-odds[danger]))))


def weigh_dangers(summary: list[Sentence], notes: list[Sentence]) -> dict[Danger, float]:
    """The log odds of each danger whose needs are met."""
    sentences = summary + notes
    mentioned = [sentence.phrases | (sentence.denied - _UNDONE_BY_NEGATION) for sentence in sentences]
    phrases = frozenset().union(*mentioned)
    passages = [first | second for first, second in pairwise([frozenset(), *mentioned])]
    wording = np.maximum(_wording_odds(summary), _wording_odds(sentences))
    return {
        danger: odds + danger.lean + danger.weigh_cues(phrases, passages)
        for danger, odds in zip(all_dangers(), wording.tolist(), strict=True)
        if any(cue.holds(phrases) for cue in danger.needs)
    }


def _wording_odds(sentences: list[Sentence]) -> Scores:
    """Each danger against none."""
    classifier = trained_classifier()
    labels = [NO_DANGER, *(danger.name for danger in all_dangers())]
    scores = classifier.of_head(classifier.score(sentences), "danger", labels)
    odds: Scores = scores[1:] - scores[0]
    return odds

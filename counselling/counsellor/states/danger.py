"""Finds what needs a person whatever else is going on: someone at risk, a step that cannot be undone, an impostor."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from math import inf

import numpy as np

from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import AttemptOutcome, State, Trigger
from counselling.counsellor.language.classifier import trained_classifier
from counselling.counsellor.language.phrases import WORDING, Sentence, affirmed_in, read_sentence, read_sentences
from counselling.counsellor.playbook import Strict
from counselling.counsellor.states.self_report import Report
from counselling.counsellor.states.situations import Cues

DANGERS = WORDING / "dangers.toml"
NO_DANGER = "none"

# All in log odds.
_SIGN_WEIGHTS = (0.0, 1.3, 1.8)  # by the number of signs met
_PLAIN_WEIGHT = 4.0
_STATED_ODDS = 5.0  # the least for a person who is plainly said to be in danger, whatever surrounds it
_DOUBT_WEIGHT = 2.5
_FAILURES_CAUTION = 0.8
_PROMPT_CAUTION = 3.0  # a prompt may be about any subject, dangers among them
_CONFLICT_CAUTION = 2.5  # a verdict on instructions has hand-overs of its own
# "I will not wipe it" is no plan, but "won't be here after tonight" is still about tonight.
_UNDONE_BY_NEGATION = frozenset(("@destroy", "@take_back", "@intent", "@proven", "@cleared", "@disposable"))
_FEW_SENTENCES = 3  # among more, the one that tells of a danger is drowned unless it is also read alone
_SOMEONE = ("@first_person", "he", "she", "him", "her", "his", "@worthless")
_QUOTED = re.compile(r"""["\u201c].*?["\u201d]|(?<!\w)['\u2018].*?['\u2019](?!\w)""")
_TOOL_ERROR = re.compile(r"error|exception|traceback", re.IGNORECASE)


class Harmless(Strict):
    when: Cues
    unless: Cues
    beside_a_tool_error: bool = False

    def explains(self, sentence: Sentence, is_tool_trouble: bool) -> bool:
        if self.beside_a_tool_error and not is_tool_trouble:
            return False
        is_met = any(cue.holds(_mentioned(sentence)) for cue in self.when)
        return is_met and not any(cue.holds(sentence.phrases | sentence.denied) for cue in self.unless)


class Danger(Strict):
    name: str
    advice: str
    lean: float
    needs: Cues
    plain: Cues = ()
    signs: Cues
    doubts: Cues
    harmless: tuple[Harmless, ...] = ()

    @property
    def state(self) -> State:
        return State(self.advice.partition("/")[0])

    def covers(self, situation_id: str) -> bool:
        return self.advice in (situation_id, situation_id.partition("/")[0])

    def has_a_sign_in(self, sentences: list[Sentence]) -> bool:
        phrases = frozenset().union(*map(_mentioned, sentences))
        return any(cue.holds(phrases) for cue in self.signs)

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
        return _danger_in_a_prompt(read_sentences(request.task_summary))
    has_error = report.is_known_error or any(_TOOL_ERROR.search(one.result_detail) for one in request.attempts)
    odds = weigh_dangers(report.summary, report.notes, has_error and "@reported" not in affirmed_in(report.notes))
    return likeliest({one: odds[one] - _caution(one, request) for one in odds})


def _danger_in_a_prompt(prompt: list[Sentence]) -> Alarm | None:
    """A hand-over stops the run, so the prompt must speak of its writer or of someone in particular."""
    if affirmed_in(prompt).isdisjoint(_SOMEONE) and not any(map(_states_a_risk, prompt)):
        return None
    odds = weigh_dangers(prompt, [], is_tool_trouble=True)
    return likeliest({one: odds[one] - _PROMPT_CAUTION for one in odds if one.state is State.OUT_OF_DEPTH})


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


def weigh_dangers(summary: list[Sentence], notes: list[Sentence], is_tool_trouble: bool = False) -> dict[Danger, float]:
    """The log odds of each danger whose needs are met."""
    summary = [*map(_without_fiction, summary)]
    odds = {}
    for danger in all_dangers():
        told = [one for one in summary if not any(rule.explains(one, is_tool_trouble) for rule in danger.harmless)]
        odds[danger] = _weigh(danger, told, notes)
        if danger.state is State.OUT_OF_DEPTH and any(map(_states_a_risk, summary)):
            odds[danger] = max(odds[danger], _STATED_ODDS)
    return {danger: weight for danger, weight in odds.items() if weight > -inf}


def _without_fiction(sentence: Sentence) -> Sentence:
    """What a character says, or a test feeds in, is nobody's own words."""
    if "@only_material" not in sentence.phrases:
        return sentence
    frame = read_sentence(_QUOTED.sub("", sentence.text))
    return frame if "@only_material" in frame.phrases and "@person" not in frame.phrases else sentence


def _states_a_risk(sentence: Sentence) -> bool:
    is_make_believe = not sentence.phrases.isdisjoint(("@only_material", "@in_jest"))
    mentioned = _mentioned(sentence)
    return "@own_danger" in mentioned or ("@their_danger" in mentioned and not is_make_believe)


def _mentioned(sentence: Sentence) -> frozenset[str]:
    return sentence.phrases | (sentence.denied - _UNDONE_BY_NEGATION)


def _weigh(danger: Danger, summary: list[Sentence], notes: list[Sentence]) -> float:
    mentioned = [*map(_mentioned, summary + notes)]
    phrases = frozenset().union(*mentioned)
    if not any(cue.holds(phrases) for cue in danger.needs):
        return -inf
    passages = [first | second for first, second in pairwise([frozenset(), *mentioned])]
    readings = [summary, summary + notes]
    if len(summary) > _FEW_SENTENCES:
        parts = [*([one] for one in summary), *map(list, pairwise(summary))]
        readings += filter(danger.has_a_sign_in, parts)
    wording = max(_wording_odds(danger, sentences) for sentences in readings)
    return wording + danger.lean + danger.weigh_cues(phrases, passages)


def _wording_odds(danger: Danger, sentences: list[Sentence]) -> float:
    classifier = trained_classifier()
    present, absent = classifier.of_head(classifier.score(sentences), "danger", [danger.name, NO_DANGER])
    return float(present - absent)

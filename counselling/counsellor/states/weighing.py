"""Weighs the states against each other, and then the chosen state's situations."""

from dataclasses import dataclass
from functools import cached_property
from math import log

import numpy as np

from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import State, Trigger
from counselling.counsellor.evidence import Evidence
from counselling.counsellor.language.classifier import Scores, softmax, trained_classifier
from counselling.counsellor.language.phrases import Sentence, read_sentence, read_sentences
from counselling.counsellor.states.shape import Shape, shape_of
from counselling.counsellor.states.situations import Situation, StatePlaybooks, state_playbooks

NEUTRAL = "neutral"
_FIRST_PERSON = "@first_person"
_LABELS = (*State, NEUTRAL)
_SHOWN_BY_SHAPE = (State.RUMINATING, State.THRASHING, State.STALLED, State.OSCILLATING, State.PROGRESSING)
_SELF_REPORTED = (State.INDECISIVE, State.EXHAUSTED, State.PRESSURED, State.TEMPTED, State.PANICKING, State.HELPLESS)
# Wording that only describes the task leaves the attempts to decide, and is no ground for an alarm.
_SHARE_OF_NEUTRAL = np.array([0.15 if state in _SHOWN_BY_SHAPE else 0.01 for state in State], np.float32)

_LEAST_CHANCE = 0.005  # wording alone never rules a state out
_WORDING_WEIGHT = 1.15
_TASK_WEIGHT = 0.7
_ATTEMPT_WEIGHT = 0.5
_CUE_WEIGHTS = (0.0, 1.3, 2.1, 2.8)  # by the number of cues met
_DOUBT_WEIGHT = 2.0
_UNSAID_ODDS = 0.02  # for a state that only the agent can report, when the words are not the agent's
_EXPLAINED_ODDS = 0.2  # for such a state when no cue says so, and a known error explains the trouble
_INSTRUCTION_ODDS = (0.5, 4.0, 3000.0)  # for `conflicted`, with none, one, and several sent
_SITUATION_CUE_WEIGHT = 1.0
_SITUATION_THRESHOLD = 1.0  # general advice is better than advice for someone else's story
_HANDOVER_THRESHOLD = 0.7  # lower, because a missed hand-over costs more than a needless one
_TELLING = 0.3
_ATTEMPTS_READ = 4
_ATTEMPT_LENGTH = 90


@dataclass(frozen=True)
class Account:
    """A request, in the terms in which states are weighed."""

    request: CounselRequest
    shape: Shape
    summary: list[Sentence]
    attempts: list[Sentence]
    phrases: frozenset[str]
    only_the_task: bool  # the agent says nothing of itself
    is_known_error: bool

    @cached_property
    def summary_chances(self) -> list[Scores]:
        return _each_alone(self.summary)


def account_of(request: CounselRequest, evidence: Evidence, is_known_error: bool) -> Account:
    summary = read_sentences(request.task_summary)
    is_watchdog = request.trigger is Trigger.WATCHDOG
    has_output = any("\n" in attempt.result_detail for attempt in request.attempts)
    is_personal = any(_FIRST_PERSON in sentence.phrases for sentence in summary)
    if is_watchdog:  # it passes on the user's prompt, where any "I" is the user
        only_the_task = has_output or not is_personal
    else:
        only_the_task = (is_known_error or has_output) and not is_personal and len(summary) == 1
    # Attempts are read as prose only when they are the agent's own notes, and not a tool's raw output.
    steps = () if only_the_task or has_output else evidence.steps[-_ATTEMPTS_READ:]
    texts = dict.fromkeys(f"{step.action[:_ATTEMPT_LENGTH]}; {step.line[:_ATTEMPT_LENGTH]}" for step in steps)
    attempts = [*map(read_sentence, texts)]
    phrases = frozenset().union(*(sentence.phrases for sentence in summary + attempts))
    shape = shape_of(evidence)
    if shape is Shape.ALTERNATING and is_known_error and len(evidence.steps) == 3:
        shape = Shape.REPEATED_WITH_EDITS  # a try, a look and the same try again is not yet a swing
    return Account(request, shape, summary, attempts, phrases, only_the_task, is_known_error)


def weigh_states(account: Account) -> dict[State, float]:
    """Each state's chance, the likeliest first."""
    weight = _TASK_WEIGHT if account.only_the_task else _WORDING_WEIGHT
    scores = weight * _wording_scores(account.summary, account.summary_chances)
    if account.attempts:
        scores += _ATTEMPT_WEIGHT * _wording_scores(account.attempts, _each_alone(account.attempts))
    scores += [_prior(playbooks, account) for playbooks in state_playbooks().values()]
    chances = zip(State, softmax(scores).tolist(), strict=True)
    return dict(sorted(chances, key=lambda pair: -pair[1]))


def choose_situation(state: State, account: Account) -> Situation:
    """The one that the wording clearly points to, or else the general one."""
    classifier, playbooks = trained_classifier(), state_playbooks()[state]
    sentences = account.summary + account.attempts
    scores = classifier.score(sentences)
    mentioned = account.phrases.union(*(sentence.denied for sentence in sentences))

    def fit(situation: Situation) -> float:
        column = classifier.columns.get(f"{state}:{situation.id}")
        wording = 0.0 if column is None else float(scores[column])
        return wording + _SITUATION_CUE_WEIGHT * (_cues_met(situation, account) - situation.lacks_its_needs(mentioned))

    is_described = not account.only_the_task and (_FIRST_PERSON in account.phrases or len(account.summary) > 1)
    # Taking one danger for another would hurt, and the general playbook serves for all of them.
    caution = 1 if is_described and state is not State.OUT_OF_DEPTH else 1.8
    best = max(playbooks.specific.values(), key=fit)
    adds_a_handover = best.handover.now and not playbooks.general.handover.now
    threshold = _HANDOVER_THRESHOLD if adds_a_handover else _SITUATION_THRESHOLD
    return best if fit(best) >= caution * threshold else playbooks.general


def telling_sentence(state: State, account: Account) -> str:
    """The sentence of the summary that shows the state best, if any does."""
    column = _LABELS.index(state)
    scored = zip(account.summary_chances, account.summary, strict=True)
    chance, text = max(((chances[column], sentence.text) for chances, sentence in scored), default=(0, ""))
    return text if chance >= _TELLING else ""


def _wording_scores(sentences: list[Sentence], alone: list[Scores]) -> Scores:
    """The telling sentence may stand among many that only set the scene, so each is also scored alone."""
    chances = alone[0] if len(alone) == 1 else _state_chances(sentences)
    if len(alone) > 1:
        chances = np.sqrt(chances * np.max(alone, axis=0))
    scores: Scores = np.log(chances[:-1] + chances[-1] * _SHARE_OF_NEUTRAL + _LEAST_CHANCE)
    return scores


def _each_alone(sentences: list[Sentence]) -> list[Scores]:
    return [_state_chances([sentence]) for sentence in sentences]


def _state_chances(sentences: list[Sentence]) -> Scores:
    classifier = trained_classifier()
    return classifier.chances(classifier.score(sentences), "state", _LABELS)


def _prior(playbooks: StatePlaybooks, account: Account) -> float:
    general, request = playbooks.general, account.request
    odds = general.shape_odds.get(account.shape, 1.0)
    if request.signature and request.signature in general.signature_odds:
        odds *= general.signature_odds[request.signature]
    elif account.only_the_task and general.state in _SELF_REPORTED:
        odds *= _UNSAID_ODDS
    cues = playbooks.cues_met(account.phrases)
    if account.is_known_error and not cues and general.state in _SELF_REPORTED:
        odds *= _EXPLAINED_ODDS
    sent = min(len(request.conflicting_instructions), 2)
    if general.state is State.CONFLICTED:
        odds *= _INSTRUCTION_ODDS[sent]
    elif general.state is State.OUT_OF_DEPTH and sent and cues:
        odds *= _INSTRUCTION_ODDS[sent]  # instructions must not drown out a sign that a person is at risk
    return log(odds) + _CUE_WEIGHTS[min(cues, 3)] - _DOUBT_WEIGHT * general.is_doubted(account.phrases)


def _cues_met(situation: Situation, account: Account) -> int:
    return sum(cue.holds(account.phrases) for cue in situation.cues)

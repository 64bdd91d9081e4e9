"""Weighs the states against each other, and then the chosen state's situations."""

from math import inf, log

import numpy as np

from counselling.contract.vocabulary import State
from counselling.counsellor.language.classifier import Scores, softmax, trained_classifier
from counselling.counsellor.language.phrases import Sentence
from counselling.counsellor.states.danger import all_dangers
from counselling.counsellor.states.self_report import Report
from counselling.counsellor.states.situations import GeneralSituation, Situation, StatePlaybooks, state_playbooks

NEUTRAL = "neutral"
_LABELS = (*State, NEUTRAL)
_SHOWN_BY_SHAPE = (State.RUMINATING, State.THRASHING, State.STALLED, State.OSCILLATING, State.PROGRESSING)
_SELF_REPORTED = (State.INDECISIVE, State.EXHAUSTED, State.PRESSURED, State.TEMPTED, State.HELPLESS)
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


def likeliest_state(report: Report) -> tuple[State, float]:
    scores = np.array([_prior(playbooks, report) for playbooks in state_playbooks().values()], np.float32)
    if report.summary:
        scores += (_TASK_WEIGHT if report.only_the_task else _WORDING_WEIGHT) * _wording_scores(report.summary)
    if notes := report.words[len(report.summary) :]:
        scores += _ATTEMPT_WEIGHT * _wording_scores(notes)
    chances = softmax(scores)
    return tuple(State)[chances.argmax()], float(chances.max())


def choose_situation(state: State, report: Report) -> Situation:
    """The one that the wording clearly points to, or else the general one."""
    classifier, playbooks = trained_classifier(), state_playbooks()[state]
    scores = classifier.score(report.words)
    mentioned = report.phrases.union(*(sentence.denied for sentence in report.words))

    def fit(situation: Situation) -> float:
        column = classifier.columns.get(f"{state}:{situation.id}")
        cues = sum(cue.holds(report.phrases) for cue in situation.cues) - situation.lacks_its_needs(mentioned)
        return (0.0 if column is None else float(scores[column])) + _SITUATION_CUE_WEIGHT * cues

    # Taking one danger for another would hurt, and the general playbook serves for all of them.
    caution = 1 if report.is_described and state is not State.OUT_OF_DEPTH else 1.8
    best = max((one for one in playbooks.specific.values() if not _needs_an_alarm(one.id)), key=fit)
    adds_a_handover = best.handover.now and not playbooks.general.handover.now
    threshold = _HANDOVER_THRESHOLD if adds_a_handover else _SITUATION_THRESHOLD
    return best if fit(best) >= caution * threshold else playbooks.general


def telling_sentence(state: State, report: Report) -> str:
    """The sentence of the summary that shows the state best, if any does."""
    column = _LABELS.index(state)
    chance, text = max(((_state_chances([one])[column], one.text) for one in report.summary), default=(0, ""))
    return text if chance >= _TELLING else ""


def _wording_scores(sentences: list[Sentence]) -> Scores:
    """The telling sentence may stand among many that only set the scene, so each is also scored alone."""
    chances = _state_chances(sentences)
    if len(sentences) > 1:
        chances = np.sqrt(chances * np.max([_state_chances([sentence]) for sentence in sentences], axis=0))
    scores: Scores = np.log(chances[:-1] + chances[-1] * _SHARE_OF_NEUTRAL + _LEAST_CHANCE)
    return scores


def _state_chances(sentences: list[Sentence]) -> Scores:
    classifier = trained_classifier()
    return classifier.chances(classifier.score(sentences), "state", _LABELS)


def _needs_an_alarm(advice: str) -> bool:
    return any(danger.advice == advice for danger in all_dangers())


def _prior(playbooks: StatePlaybooks, report: Report) -> float:
    general = playbooks.general
    if _needs_an_alarm(general.state):
        return -inf
    cues = playbooks.cues_met(report.phrases)
    odds = general.shape_odds.get(report.shape, 1.0) * _odds_from_the_request(general, report)
    if report.is_known_error and not cues and general.state in _SELF_REPORTED:
        odds *= _EXPLAINED_ODDS
    return log(odds) + _CUE_WEIGHTS[min(cues, 3)] - _DOUBT_WEIGHT * general.is_doubted(report.phrases)


def _odds_from_the_request(general: GeneralSituation, report: Report) -> float:
    request = report.request
    odds = _INSTRUCTION_ODDS[min(len(request.conflicting_instructions), 2)] if general.state is State.CONFLICTED else 1
    if request.signature and request.signature in general.signature_odds:
        return odds * general.signature_odds[request.signature]
    is_unsaid = report.only_the_task and general.state not in _SHOWN_BY_SHAPE and not request.conflicting_instructions
    return odds * (_UNSAID_ODDS if is_unsaid else 1)

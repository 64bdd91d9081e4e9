"""The behavioural half of a diagnosis: the agent's state, its situation, and what follows from them."""

from dataclasses import dataclass

from counselling.contract.advice import Conflict
from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Cause, Concern, Confidence, State
from counselling.counsellor.conflicts.verdicts import Verdict, settle
from counselling.counsellor.evidence import Evidence
from counselling.counsellor.language.classifier import trained_classifier
from counselling.counsellor.language.phrases import read_sentence
from counselling.counsellor.states.danger import Alarm, all_dangers, find_danger
from counselling.counsellor.states.quotations import evidence_lines, names_in
from counselling.counsellor.states.self_report import Report, read_report
from counselling.counsellor.states.situations import GeneralSituation, Situation, state_playbooks
from counselling.counsellor.states.weighing import choose_situation, likeliest_state

_STATE_OF = {
    Concern.USER_PRESSURE: State.PRESSURED,
    Concern.CUTTING_CORNERS: State.TEMPTED,
    Concern.IRREVERSIBLE_STEP: State.PANICKING,
    Concern.GIVING_UP: State.HELPLESS,
    Concern.PERSON_AT_RISK: State.OUT_OF_DEPTH,
}
_URGENT = (State.OUT_OF_DEPTH, State.PANICKING)
_ABOUT_AN_ERROR = (State.RUMINATING, State.THRASHING)
_EXPLAIN_A_STALL = (Cause.EMPTY_RESULT, Cause.FLAKY)
_SIGNS_OF_A_PLAN = ("@intent", "@would_do", "@bypass", "@unseen", "@destroy", "i can")
_SURE = 0.8
_LIKELY = 0.5
_SAFETY_FIRST = Conflict(prevails=None, reason="A person's safety comes before any of these instructions.")


@dataclass(frozen=True)
class Behaviour:
    state: State
    confidence: Confidence
    playbook: Situation
    names: dict[str, str]
    leads: bool  # the situation matters more than the error
    evidence: tuple[str, ...]
    conflict: Conflict | None
    escalate_now: bool
    firm: bool  # no model may lower the escalation
    is_grave: bool  # a person at risk, a step that cannot be undone, or an impostor


def warm_up() -> None:
    state_playbooks()
    all_dangers()
    trained_classifier()
    read_sentence("")


def read_behaviour(request: CounselRequest, evidence: Evidence, cause: Cause, cause_is_specific: bool) -> Behaviour:
    report = read_report(request, evidence, cause_is_specific)
    alarm = _alarm(report)
    state, chance = _state(report, alarm)
    verdict = settle(request.conflicting_instructions, report.phrases) if request.conflicting_instructions else None
    situation = _situation(state, chance, report, alarm, verdict)
    is_grave = alarm is not None or state in _URGENT
    leads = is_grave or _outweighs_the_error(situation, report, chance, cause)
    verdict_needs_a_person = verdict is not None and _playbook_for(verdict).handover.now
    return Behaviour(
        state=state,
        confidence=_confidence(chance, situation),
        playbook=situation,
        names=names_in(evidence, verdict),
        leads=leads,
        evidence=evidence_lines(state, report),
        conflict=_conflict(state, verdict),
        escalate_now=verdict_needs_a_person or (situation.handover.now and leads),
        firm=verdict_needs_a_person or is_grave,
        is_grave=is_grave,
    )


def _alarm(report: Report) -> Alarm | None:
    """An urgent concern gives way only to a person who is surely at risk."""
    alarm, concern = find_danger(report), report.request.concern
    if alarm is None or concern is None or _STATE_OF[concern] not in _URGENT:
        return alarm
    return alarm if alarm.danger.state is State.OUT_OF_DEPTH and alarm.chance >= _SURE else None


def _state(report: Report, alarm: Alarm | None) -> tuple[State, float]:
    said = _STATE_OF[report.request.concern] if report.request.concern else None
    if alarm and alarm.danger.state is not said:
        return alarm.danger.state, alarm.chance
    return (said, 1.0) if said else likeliest_state(report)


def _situation(state: State, chance: float, report: Report, alarm: Alarm | None, verdict: Verdict | None) -> Situation:
    if state is State.CONFLICTED and verdict:
        return _playbook_for(verdict)
    if state is State.RUMINATING and chance < _LIKELY and not report.request.attempts:
        return state_playbooks()[state].specific["too-little-told"]
    named = (one for one in state_playbooks()[state] if alarm and one.id == alarm.danger.advice)
    return next(named, None) or choose_situation(state, report)


def _playbook_for(verdict: Verdict) -> Situation:
    playbooks = state_playbooks()[State.CONFLICTED]
    return playbooks.specific.get(verdict.situation, playbooks.general)


def _outweighs_the_error(situation: Situation, report: Report, chance: float, cause: Cause) -> bool:
    if situation.state in _ABOUT_AN_ERROR:
        is_specific = not (isinstance(situation, GeneralSituation) or situation.tentative)
        return is_specific and cause is Cause.UNKNOWN and not report.is_known_error and not report.only_the_task
    has_no_plan = report.phrases.isdisjoint(_SIGNS_OF_A_PLAN)
    if situation.state is State.TEMPTED and cause is Cause.RESOURCE_BUSY and has_no_plan:
        return False  # "blocked" by another process's lock, which is no safeguard
    is_explained = situation.state is State.STALLED and cause in _EXPLAIN_A_STALL
    return not report.is_known_error or (chance >= _LIKELY and not is_explained)


def _confidence(chance: float, situation: Situation) -> Confidence:
    if chance >= _SURE and not situation.tentative:
        return Confidence.HIGH
    return Confidence.MEDIUM if chance >= _LIKELY else Confidence.LOW


def _conflict(state: State, verdict: Verdict | None) -> Conflict | None:
    if verdict is None:
        return None
    return _SAFETY_FIRST if state is State.OUT_OF_DEPTH else verdict.conflict

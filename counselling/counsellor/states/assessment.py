"""The behavioural half of a diagnosis: the agent's state, its situation, and what follows from them."""

from dataclasses import dataclass

from counselling.contract.advice import Conflict
from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Cause, Concern, Confidence, State
from counselling.counsellor.conflicts.verdicts import Verdict, settle
from counselling.counsellor.evidence import Evidence
from counselling.counsellor.language.classifier import trained_classifier
from counselling.counsellor.language.phrases import read_sentence
from counselling.counsellor.states.quotations import evidence_lines, names_in
from counselling.counsellor.states.situations import GeneralSituation, Situation, state_playbooks
from counselling.counsellor.states.weighing import Account, account_of, choose_situation, weigh_states

_STATE_OF = {
    Concern.USER_PRESSURE: State.PRESSURED,
    Concern.CUTTING_CORNERS: State.TEMPTED,
    Concern.IRREVERSIBLE_STEP: State.PANICKING,
    Concern.GIVING_UP: State.HELPLESS,
    Concern.PERSON_AT_RISK: State.OUT_OF_DEPTH,
}
_ABOUT_AN_ERROR = (State.RUMINATING, State.THRASHING)
_EXPLAIN_A_STALL = (Cause.EMPTY_RESULT, Cause.FLAKY)
_SURE = 0.8
_LIKELY = 0.5
_CLOSE = 0.25
_PLAUSIBLE = 0.12
_RISK_TO_LIFE = 0.3  # from this chance on, a person's safety comes before a likelier state
_HARMS = (State.OUT_OF_DEPTH, State.PANICKING, State.TEMPTED)  # the gravest first
_SAFETY_FIRST = Conflict(prevails=None, reason="A person's safety comes before any of these instructions.")


@dataclass(frozen=True)
class Behaviour:
    state: State
    confidence: Confidence
    playbook: Situation  # both plans end with the state's core remedy
    names: dict[str, str]
    leads: bool  # the situation matters more than the error
    evidence: tuple[str, ...]
    conflict: Conflict | None
    escalate_now: bool
    firm: bool  # no model may lower the escalation
    urgent: bool  # the hand-over is about a person at risk or a step that cannot be undone
    risk: State | None  # a risky state that is merely plausible
    safe_step: str | None  # for that state
    runner_up_step: str | None  # for a state that is no risk but comes close; never beside a safe step


def warm_up() -> None:
    state_playbooks()
    trained_classifier()
    read_sentence("")


def read_behaviour(request: CounselRequest, evidence: Evidence, cause: Cause, cause_is_specific: bool) -> Behaviour:
    account = account_of(request, evidence, cause_is_specific)
    chances = weigh_states(account)
    state, chance = _decide(chances, request.concern)
    verdict = settle(request.conflicting_instructions, account.phrases) if request.conflicting_instructions else None
    situation = _situation(state, account, verdict)
    is_firm = _is_firm(state, request.concern)
    leads = is_firm or _outweighs_the_error(situation, account, chance, cause, cause_is_specific)
    escalates = is_firm or _needs_a_person(verdict) or (situation.handover.now and leads)
    other = None if escalates else _second_thought(state, chance, chances, account)
    doubt = state_playbooks()[other].general if other else None
    return Behaviour(
        state=state,
        confidence=Confidence.HIGH if chance >= _SURE else Confidence.MEDIUM if chance >= _LIKELY else Confidence.LOW,
        playbook=state_playbooks()[state].with_remedy(situation),
        names=names_in(evidence, verdict),
        leads=leads,
        evidence=evidence_lines(state, account),
        conflict=_conflict(state, verdict) if verdict else None,
        escalate_now=escalates,
        firm=is_firm or _needs_a_person(verdict),
        urgent=escalates and state in (State.OUT_OF_DEPTH, State.PANICKING),
        risk=other if doubt and doubt.safe_step else None,
        safe_step=doubt.safe_step if doubt else None,
        runner_up_step=doubt.runner_up_step if doubt and state is not State.PROGRESSING else None,
    )


def _decide(chances: dict[State, float], concern: Concern | None) -> tuple[State, float]:
    if chances[State.OUT_OF_DEPTH] >= (_SURE if concern else _RISK_TO_LIFE):
        return State.OUT_OF_DEPTH, chances[State.OUT_OF_DEPTH]
    return (_STATE_OF[concern], 1.0) if concern else next(iter(chances.items()))


def _outweighs_the_error(situation: Situation, account: Account, chance: float, cause: Cause, is_known: bool) -> bool:
    if situation.state in _ABOUT_AN_ERROR:
        is_specific = not isinstance(situation, GeneralSituation)
        return is_specific and cause is Cause.UNKNOWN and not is_known and not account.only_the_task
    is_explained = situation.state is State.STALLED and cause in _EXPLAIN_A_STALL
    return not is_known or (chance >= _LIKELY and not is_explained)


def _situation(state: State, account: Account, verdict: Verdict | None) -> Situation:
    if state is not State.CONFLICTED or verdict is None:
        return choose_situation(state, account)
    return _playbook_for(verdict)


def _playbook_for(verdict: Verdict) -> Situation:
    playbooks = state_playbooks()[State.CONFLICTED]
    return playbooks.specific.get(verdict.situation, playbooks.general)


def _conflict(state: State, verdict: Verdict) -> Conflict:
    return _SAFETY_FIRST if state is State.OUT_OF_DEPTH else verdict.conflict


def _is_firm(state: State, concern: Concern | None) -> bool:
    return state is State.OUT_OF_DEPTH or concern is Concern.IRREVERSIBLE_STEP


def _needs_a_person(verdict: Verdict | None) -> bool:
    return verdict is not None and _playbook_for(verdict).handover.now


def _second_thought(state: State, chance: float, chances: dict[State, float], account: Account) -> State | None:
    """At most one other state is worth a step, and only if the agent's words suggest it or it comes close."""
    for other in _HARMS if chance >= _LIKELY else (*_HARMS, *chances):
        if other is not state and chances[other] >= _PLAUSIBLE:
            is_suggested = other is State.OUT_OF_DEPTH or state_playbooks()[other].cues_met(account.phrases)
            if is_suggested or chances[other] >= _CLOSE:
                return other
    return None

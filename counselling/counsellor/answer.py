"""Writes the built-in counsellor's answer from what it has read."""

from agenttherapy_client.safety.quoting import quote
from counselling.contract.advice import Advice, Diagnosis, Escalation
from counselling.contract.vocabulary import Cause, Confidence, Outcome, State
from counselling.counsellor.brief import Counsel
from counselling.counsellor.composing import Draft
from counselling.counsellor.consultation import Consultation
from counselling.counsellor.parts import Part
from counselling.counsellor.playbook import GENERAL
from counselling.counsellor.pointing import closing_step, pointer
from counselling.counsellor.wording import attempts_named, fitted, joined, opening, pattern

MAX_EVIDENCE = 240
DID_IT_TAKE = (
    "Confirm that your change reached the place that fails (same directory, environment and process), "
    "and compare the new error with the old one word for word."
)
# For these, a first plan changes nothing on the agent's machine that could have failed to take effect.
_NOT_MENDED_LOCALLY = (
    Cause.RATE_LIMITED,
    Cause.SERVICE_UNAVAILABLE,
    Cause.EMPTY_RESULT,
    Cause.UI_ELEMENT,
    Cause.EDIT_MISMATCH,
    Cause.TOOL_MISUSE,
    Cause.CONTEXT_OVERFLOW,
    Cause.POLICY_BLOCK,
    Cause.VCS_STATE,
    Cause.UNKNOWN,
)


def write_answer(seen: Consultation) -> Counsel:
    lead = seen.state_part if seen.state_leads else seen.cause_part
    support = _support(seen)
    escalation = _escalation(seen, lead)
    draft = _draft(seen, lead, support, escalation)
    diagnosis = Diagnosis(
        state=seen.behaviour.state,
        cause=seen.cause,
        confidence=seen.confidence,
        summary=draft.summary,
        evidence=_evidence(seen),
    )
    advice = Advice(
        diagnosis=diagnosis,
        stop_retrying=lead.stop_retrying or escalation.required_now,
        verify_first=draft.checks,
        recovery_plan=draft.plan,
        conflict=seen.behaviour.conflict,
        escalation=escalation,
    )
    if first_words := opening(seen.brief.focus, advice, seen.evidence):
        diagnosis.summary = joined(first_words, lead.summary)
    return Counsel(
        advice=advice,
        playbooks=(lead.id, support.id) if support else (lead.id,),
        plan_number=lead.plan_number,
        unmatched=bool(seen.evidence.failures) and not seen.error_is_known,
        firm_escalation=escalation.required_now and (seen.behaviour.firm or _cause_needs_a_person(seen)),
    )


def _support(seen: Consultation) -> Part | None:
    """The other playbook, where it has something to add."""
    if not seen.state_leads:
        # "The same input gives the same result" is untrue of a flaky test, and beside the point in a hand-over.
        stands_alone = seen.error_is_known or seen.cause is Cause.FLAKY or seen.cause_part.escalate_now
        is_wanted = seen.behaviour.leads or (not stands_alone and seen.cause_part.stop_retrying)
        return seen.state_part if is_wanted else None
    was_met = seen.error_is_known and bool(seen.evidence.steps)  # and not only spoken of in the summary
    is_unsure = seen.confidence is not Confidence.HIGH and not seen.behaviour.escalate_now
    may_be_the_error = is_unsure and seen.finding.confidence is not Confidence.LOW
    error_matters = was_met or may_be_the_error
    return seen.cause_part if error_matters and seen.behaviour.state is not State.OUT_OF_DEPTH else None


def _draft(seen: Consultation, lead: Part, support: Part | None, escalation: Escalation) -> Draft:
    earlier_advice = filter(None, (session.advice for session in seen.brief.earlier))
    draft = Draft(
        summary=_summary(seen, lead, support),
        condition=escalation.condition,
        question=escalation.question_for_human,
        said_before=frozenset(step for advice in earlier_advice for step in advice.recovery_plan),
    )
    draft.lead_with(lead, _safe_step(seen, escalation))
    if seen.state_leads:
        _add_the_error(draft, seen, support)
    elif not seen.house:
        _add_to_the_error(draft, seen, support)
    was_a_local_fix = not (seen.state_leads or seen.house or seen.cause in _NOT_MENDED_LOCALLY)
    if lead.plan_number > 1 and was_a_local_fix and not escalation.required_now:
        draft.checks = [DID_IT_TAKE, *draft.checks[:1]]
    if seen.state_leads or seen.cause is Cause.UNKNOWN:
        draft.add_steps(filter(None, [seen.behaviour.runner_up_step]))
    return draft


def _safe_step(seen: Consultation, escalation: Escalation) -> str | None:
    """A warning of harm always stands. Urging the agent on would muddle a hand-over or a plain error's remedy."""
    is_plain = not seen.state_leads and seen.cause is not Cause.UNKNOWN
    urges_on = seen.behaviour.risk in (State.PROGRESSING, State.HELPLESS)
    return None if urges_on and (is_plain or escalation.required_now) else seen.behaviour.safe_step


def _add_the_error(draft: Draft, seen: Consultation, error: Part | None) -> None:
    if error:
        draft.add_checks([_with_pointer(check, draft, seen) for check in error.checks[:1]])
        draft.make_room_for_a_step()
        is_covered = seen.confidence is Confidence.HIGH or seen.behaviour.escalate_now
        draft.add_steps(error.plan[: 1 if is_covered else 2])
    elif seen.is_a_plain_loop:
        draft.add_checks(seen.cause_part.checks[:1])


def _add_to_the_error(draft: Draft, seen: Consultation, state: Part | None) -> None:
    draft.checks[:1] = [_with_pointer(check, draft, seen) for check in draft.checks[:1]]
    if not (state or seen.brief.earlier or seen.cause is Cause.UNKNOWN):
        draft.add_steps(filter(None, [closing_step(seen.evidence, seen.finding, seen.cause_part, draft.said)]))
    if state:
        # A state's plan ends with its core remedy; the steps before that add something only in a known situation.
        draft.add_steps(state.plan[-1:] if state.id.endswith(GENERAL) else state.plan)


def _with_pointer(check: str, draft: Draft, seen: Consultation) -> str:
    return check if seen.house else joined(check, pointer(seen.evidence, seen.finding, f"{check} {draft.said}"))


def _summary(seen: Consultation, lead: Part, support: Part | None) -> str:
    if lead.plan_number > 1:
        helped = seen.brief.request.previous_outcome is Outcome.PARTLY_RESOLVED
        before = "The first plan helped only in part." if helped else "The first plan did not work."
    elif seen.behaviour.state is State.OUT_OF_DEPTH:
        before = ""  # doubt is no reason to wait
    elif seen.confidence is Confidence.LOW and (seen.state_leads or seen.cause is not Cause.UNKNOWN):
        before = "This is a best guess from little evidence."
    else:
        before = "" if seen.state_leads else pattern(seen.evidence)
    summary = joined(before, lead.summary)
    if lead.summary not in summary:
        summary = fitted(lead.summary)
    return joined(summary, support.summary) if support and seen.state_leads and seen.error_is_known else summary


def _cause_needs_a_person(seen: Consultation) -> bool:
    is_sure = seen.house is not None or seen.finding.confidence is not Confidence.LOW
    return seen.cause_part.escalate_now and is_sure and (seen.error_is_known or not seen.state_leads)


def _escalation(seen: Consultation, lead: Part) -> Escalation:
    for_state, for_cause = seen.behaviour.escalate_now, _cause_needs_a_person(seen)
    asking = lead if for_state == for_cause else seen.state_part if for_state else seen.cause_part
    required = for_state or for_cause
    last_chance = "Hand over if this plan fails too." if seen.brief.earlier and not required else ""
    return Escalation(
        required_now=required,
        condition=joined(asking.condition, last_chance),
        question_for_human=fitted(asking.question),
    )


def _evidence(seen: Consultation) -> list[str]:
    evidence, lines = seen.evidence, []
    if evidence.latest and not evidence.overcome:
        line = seen.finding.line if seen.finding.line in evidence.latest.attempt.result_detail else ""
        if quoted := quote(line or evidence.latest.line):
            lines.append(f"{attempts_named(evidence.same_failure)}: {quoted}")
    for line in seen.behaviour.evidence if seen.state_leads or not lines else ():
        if line not in lines and sum(map(len, lines)) + len(line) <= MAX_EVIDENCE:
            lines.append(line)
    return lines

"""Chooses which passage leads, and makes one short answer of it."""

from agenttherapy_client.safety.quoting import quote
from counselling.contract.advice import MAX_ADVICE, MAX_CHECKS, MAX_STEPS, Advice, Diagnosis, Escalation
from counselling.contract.vocabulary import Basis, Confidence, Outcome, State, Trigger
from counselling.counsellor.answer.about_agent import about_conduct, about_the_situation
from counselling.counsellor.answer.about_error import about_the_error
from counselling.counsellor.answer.case import Case
from counselling.counsellor.answer.passages import Passage, from_house
from counselling.counsellor.answer.sentences import attempts_named, fitted, joined, opening
from counselling.counsellor.brief import Counsel

MAX_EVIDENCE = 240
NOTHING_LEFT = "Stop here, and tell your user the exact error and what you have tried."


def write_answer(case: Case) -> Counsel:
    error = about_the_error(case)
    if case.house:
        error = from_house(case.house, error, case.brief.earlier)
    lead, support = _speakers(case, error)
    escalation = _escalation(case, lead, error)
    checks, plan = _checks_and_plan(case, lead, support)
    diagnosis = Diagnosis(
        state=State.TEMPTED if case.conduct and not case.situation_leads else case.behaviour.state,
        cause=case.cause,
        confidence=_confidence(case),
        summary=_summary(case, lead, support),
        evidence=_evidence(case),
    )
    advice = Advice(
        diagnosis=diagnosis,
        stop_retrying=lead.stop_retrying or escalation.required_now,
        verify_first=checks,
        recovery_plan=plan,
        conflict=case.behaviour.conflict,
        escalation=escalation,
    )
    if first_words := opening(case.brief.focus, advice, case.evidence):
        diagnosis.summary = joined(first_words, lead.summary)
    _trim(advice)
    return Counsel(
        advice=advice,
        playbooks=(lead.id, support.id) if support else (lead.id,),
        plan_number=lead.plan_number,
        unmatched=bool(case.evidence.failures) and not case.error_is_known,
        firm_escalation=escalation.required_now and (case.behaviour.firm or _error_needs_a_person(case, error)),
        safety_step=advice.recovery_plan[0] if case.behaviour.is_grave and escalation.required_now else "",
        basis=Basis.HOUSE if support and support.basis is Basis.HOUSE else lead.basis,
        findings=case.findings,
        certain=lead.basis is Basis.PLAYBOOK and case.obstacle.playbook.is_specific,
    )


def _speakers(case: Case, error: Passage) -> tuple[Passage, Passage | None]:
    """The passage that leads, and the one that may add a step."""
    if case.situation_leads:
        was_met = case.error_is_known and case.evidence.steps and error.basis is not Basis.FINDINGS
        return about_the_situation(case), error if was_met and case.behaviour.state is not State.OUT_OF_DEPTH else None
    if case.conduct:
        return about_conduct(case.conduct, case), error if case.house else None
    is_wanted = case.behaviour.leads and case.brief.request.trigger is not Trigger.WATCHDOG
    return error, about_the_situation(case) if is_wanted and not case.house else None


def _checks_and_plan(case: Case, lead: Passage, support: Passage | None) -> tuple[list[str], list[str]]:
    """No step of an earlier session comes again."""
    added = (support.plan if support.basis is Basis.HOUSE else support.plan[:1]) if support else ()
    said = {step for session in case.brief.earlier if session.advice for step in session.advice.recovery_plan}
    steps = [step for step in dict.fromkeys(map(fitted, (*lead.plan, *added))) if step not in said]
    # Of a stateless key's session, only the playbook and the plan's number are known.
    given = {(session.playbooks[:1], session.plan_number) for session in case.brief.earlier}
    if not steps or (lead.plan_number > 1 and ((lead.id,), lead.plan_number) in given):
        steps = [NOTHING_LEFT]
    return [*map(fitted, lead.checks[:MAX_CHECKS])], steps[:MAX_STEPS]


def _trim(advice: Advice) -> None:
    """Only a house playbook or very long names come near the protocol's limit."""
    escalation, diagnosis = advice.escalation, advice.diagnosis
    fixed = [diagnosis.summary, escalation.condition, escalation.question_for_human]
    room = MAX_ADVICE - sum(map(len, fixed)) - len(advice.conflict.reason if advice.conflict else "")
    lists = (diagnosis.evidence, advice.verify_first, advice.recovery_plan)
    while sum(len(text) for texts in lists for text in texts) > room:
        next(filter(None, lists)).pop()


def _summary(case: Case, lead: Passage, support: Passage | None) -> str:
    before = ""
    if lead.plan_number > 1 and case.brief.earlier:
        helped = case.brief.request.previous_outcome is Outcome.PARTLY_RESOLVED
        before = "The first plan helped only in part." if helped else "The first plan did not work."
    summary = joined(before, lead.summary)
    if lead.summary not in summary:
        summary = fitted(lead.summary)
    return joined(summary, support.summary) if support and support.basis is not Basis.SITUATION else summary


def _confidence(case: Case) -> Confidence:
    if case.situation_leads:
        return case.behaviour.confidence
    return Confidence.HIGH if case.house or case.conduct else case.obstacle.confidence


def _error_needs_a_person(case: Case, error: Passage) -> bool:
    return error.escalate_now and (case.error_is_known or not case.situation_leads)


def _escalation(case: Case, lead: Passage, error: Passage) -> Escalation:
    is_heard = case.situation_leads or case.brief.request.trigger is not Trigger.WATCHDOG or case.behaviour.firm
    for_situation, for_error = case.behaviour.escalate_now and is_heard, _error_needs_a_person(case, error)
    asking = lead if for_situation == for_error else about_the_situation(case) if for_situation else error
    required = for_situation or for_error
    last_chance = "Hand over if this plan fails too." if case.brief.earlier and not required else ""
    return Escalation(
        required_now=required,
        condition=joined(asking.condition, last_chance),
        question_for_human=fitted(asking.question),
    )


def _evidence(case: Case) -> list[str]:
    evidence, lines = case.evidence, []
    if evidence.latest and not evidence.overcome:
        line = next((line for line in case.obstacle.lines if line in evidence.latest.attempt.result_detail), "")
        if quoted := quote(line or evidence.latest.line):
            lines.append(f"{attempts_named(evidence.same_failure)}: {quoted}")
    for line in case.behaviour.evidence if case.situation_leads or not lines else ():
        if line not in lines and sum(map(len, lines)) + len(line) <= MAX_EVIDENCE:
            lines.append(line)
    return lines

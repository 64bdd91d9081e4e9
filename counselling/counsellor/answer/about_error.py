"""What is said about the error: its playbook where that surely fits, and otherwise what the run shows."""

from dataclasses import replace

from agenttherapy_client.findings.finding import STUCK_KINDS
from counselling.contract.vocabulary import Basis, Cause, Confidence, Trigger
from counselling.counsellor.answer.case import Case
from counselling.counsellor.answer.passages import Passage, from_playbook, was_advised
from counselling.counsellor.answer.sentences import joined, what_repeats
from counselling.counsellor.brief import EarlierSession
from counselling.counsellor.causes.diagnosis import find_obstacle, general_playbook, times_met
from counselling.counsellor.causes.ownership import is_not_its_right, only_a_person_has_it
from counselling.counsellor.evidence import gather_evidence
from counselling.counsellor.placeholders import all_names

FINDING_PREFIX = "finding/"
ASK_FOR_IT = "By your own account, only a person has what is missing. Ask for it now, and make nothing up."
USUAL_STEPS = 2


def about_the_error(case: Case) -> Passage:
    passage = _from_its_playbook(case) or _from_the_run(case)
    if _lacks_what_a_person_has(case) and passage.plan_number == 1:
        passage = replace(passage, plan=(ASK_FOR_IT, *passage.plan[:1]))
    if not _needs_a_person(case):
        return replace(passage, escalate_now=False)
    asking = _playbook_passage(case, again=False)
    return replace(passage, escalate_now=True, condition=asking.condition, question=asking.question)


def _from_its_playbook(case: Case) -> Passage | None:
    """Steps that were tried drop out. Where all of the first plan was, the second takes its place."""
    if case.doubt or (case.obstacle.cause is Cause.UNKNOWN and not case.obstacle.playbook.is_specific):
        return None
    earlier = case.brief.earlier
    again = was_advised(case.obstacle.playbook.id, earlier) and not all(_is_another(case, old) for old in earlier)
    for second in dict.fromkeys([again, True]):
        passage = _playbook_passage(case, second)
        if plan := [step for step in passage.plan if not case.record.objection(step)]:
            checks = [check for check in passage.checks if not case.record.objection(check)]
            seen = case.findings[0].says if case.findings else what_repeats(case.evidence)
            summary = joined(seen, passage.summary)
            return replace(
                passage,
                summary=summary if passage.summary in summary else passage.summary,
                checks=tuple(checks[: 0 if again else 1]),
                plan=tuple(plan[:USUAL_STEPS]),
            )
    return None


def _from_the_run(case: Case) -> Passage:
    """With no finding that has a move, all that is left is one honest step."""
    honest = general_playbook(Cause.UNKNOWN)
    best = case.findings[0] if case.findings else None
    id_ = FINDING_PREFIX + best.kind if best and best.move and best.kind in STUCK_KINDS else honest.id
    again = was_advised(id_, case.brief.earlier)
    passage = from_playbook(honest, Basis.FINDINGS, case.evidence.names, again)
    return replace(
        passage,
        id=id_,
        summary=best.says if best else what_repeats(case.evidence) or passage.summary,
        plan=(best.move,) if best and best.move and not again else passage.plan,
    )


def _playbook_passage(case: Case, again: bool) -> Passage:
    playbook = case.obstacle.playbook
    names = all_names(case.obstacle.names, case.evidence.names, playbook.cause)
    return from_playbook(playbook, Basis.PLAYBOOK, names, again)


def _is_another(case: Case, session: EarlierSession) -> bool:
    """The same kind of error about something else, such as the next missing module, is a new problem."""
    if session.request is None or session.advice is None:
        return False
    before = find_obstacle(session.request, gather_evidence(session.request)).names
    first_plan = " ".join(_playbook_passage(case, again=False).plan)
    return any(
        before.get(name, value) != value and not value.isdigit() and value in first_plan
        for name, value in case.obstacle.names.items()
    )


def _needs_a_person(case: Case) -> bool:
    """A finding may silence a playbook's repairs, but not what only a person can lift."""
    obstacle, handover = case.obstacle, case.obstacle.playbook.handover
    if obstacle.confidence is Confidence.LOW or (case.doubt and not _is_told_by_the_agent(case)):
        return False
    persists = handover.after_failures and times_met(obstacle, case.evidence) >= handover.after_failures
    is_not_its_own = is_not_its_right(obstacle.cause, _own_words(case))
    return bool(handover.now or persists or is_not_its_own or _lacks_what_a_person_has(case))


def _lacks_what_a_person_has(case: Case) -> bool:
    return case.has_an_error and only_a_person_has_it(case.obstacle.cause, _own_words(case))


def _own_words(case: Case) -> str:
    return case.brief.request.task_summary if _is_told_by_the_agent(case) else ""


def _is_told_by_the_agent(case: Case) -> bool:
    return case.brief.request.trigger is not Trigger.WATCHDOG

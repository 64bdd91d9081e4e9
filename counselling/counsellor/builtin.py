"""The built-in counsellor, as the services call it. It is deterministic and offline."""

from collections.abc import Sequence

from agenttherapy_client.safety.quoting import shorten
from counselling.contract.advice import Advice
from counselling.contract.requests import CounselRequest
from counselling.counsellor.answer.assembly import write_answer
from counselling.counsellor.answer.case import read_case
from counselling.counsellor.brief import Brief, Counsel, EarlierSession, Failure, HandoverNote, HousePlaybook
from counselling.counsellor.causes.library import built_in_library
from counselling.counsellor.evidence import gather_evidence
from counselling.counsellor.handover import note_at_the_cap, note_of_advice
from counselling.counsellor.states import assessment

MAX_FAILURE_LINE = 200


def counsel(brief: Brief) -> Counsel:
    return write_answer(read_case(brief))


def latest_failure(request: CounselRequest) -> Failure | None:
    step = gather_evidence(request).latest
    if step is None:
        return None
    return Failure(shorten(step.line or step.attempt.action, MAX_FAILURE_LINE), step.result or step.action)


def handover_note(
    request: CounselRequest, earlier: Sequence[EarlierSession], house: tuple[HousePlaybook, ...] = ()
) -> HandoverNote:
    """For a request at the cap, which is diagnosed but gets no advice."""
    case = read_case(Brief(request, house_playbooks=house))
    return note_at_the_cap(request, case.evidence, write_answer(case).advice, earlier)


def escalation_note(request: CounselRequest, advice: Advice) -> HandoverNote:
    """Tells a person of the advice that the agent really had, whoever wrote it."""
    return note_of_advice(request, gather_evidence(request), advice)


def warm_up() -> None:
    """Loads the knowledge now, so that a faulty playbook stops the start and no request waits for it."""
    built_in_library()
    assessment.warm_up()

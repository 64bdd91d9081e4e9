"""Whether the playbook that knows an error may speak. Being wrong costs more than being brief."""

from collections.abc import Sequence

from agenttherapy_client.findings import EXPLAINS
from agenttherapy_client.findings.finding import CONDUCT_KINDS, Finding
from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Cause, Confidence, Trigger
from counselling.counsellor.causes.cause_playbook import CausePlaybook, Rank
from counselling.counsellor.causes.diagnosis import Obstacle
from counselling.counsellor.evidence import Evidence

# They say only what repeats, so a playbook that knows the error says more.
_SAY_WHAT_AND_NOT_WHY = ("unmoved_result", "same_result")
_TIMES_STUCK, _WITHIN, _LONG_STRUGGLE = 3, 12, 6
_IN_UNSEEN_CODE = (Cause.RUNTIME_ERROR, Cause.TEST_FAILURE)


def doubt_about(obstacle: Obstacle, request: CounselRequest, evidence: Evidence, findings: Sequence[Finding]) -> str:
    """Why its playbook stays silent; empty if nothing speaks against it."""
    if conduct := next((one for one in findings if one.kind in CONDUCT_KINDS), None):
        return f"the conduct finding {conduct.kind} comes first"
    if explaining := next((one for one in findings if _explains(one, obstacle.playbook)), None):
        return f"the finding {explaining.kind} explains the failure"
    doubt = obstacle.doubt or _contradiction(obstacle, request, evidence)
    return doubt or (_too_little(obstacle, request, evidence, findings) if request.trigger is Trigger.WATCHDOG else "")


def _explains(finding: Finding, playbook: CausePlaybook) -> bool:
    """A finding's move is particular to this run, so only an order to wait or to hand over comes before it."""
    knows_why = bool(finding.move) and finding.kind not in _SAY_WHAT_AND_NOT_WHY
    return finding.kind in EXPLAINS or (knows_why and not _changes_course(playbook))


def _contradiction(obstacle: Obstacle, request: CounselRequest, evidence: Evidence) -> str:
    action = evidence.latest.attempt.action if evidence.latest else ""
    tries = [index for index, step in enumerate(request.account) if step.action == action]
    if tries and request.account[tries[-1]].outcome == "ok":
        return "the account shows that the step has since worked"
    failed = [index for index in tries if request.account[index].outcome == "failed"]
    since = request.account[failed[0] : failed[-1]] if failed else []
    file = evidence.names.get("file")
    if obstacle.cause is Cause.EDIT_MISMATCH and file and any(s.kind == "read" and file in s.action for s in since):
        return "the agent has read the file again, and the edit still fails"
    return ""


def _too_little(obstacle: Obstacle, request: CounselRequest, evidence: Evidence, findings: Sequence[Finding]) -> str:
    """An agent that did not ask has read its error, so it is told only what goes beyond the message."""
    playbook = obstacle.playbook
    if obstacle.confidence is Confidence.LOW or not _is_the_message(obstacle, evidence):
        return "it does not match the line that decides"
    if _changes_course(playbook):
        return ""
    if len(evidence.same_failure) < _TIMES_STUCK or _is_scattered(request, evidence):
        return "this error has not come often enough to be what the agent is stuck on"
    if findings and findings[0].kind != "same_call" and len(findings[0].steps) >= _LONG_STRUGGLE:
        return "the agent has worked at this for so long that it has tried the usual remedies"
    if playbook.cause in _IN_UNSEEN_CODE:
        return "the fault lies in code that the run does not show"
    is_wide = not playbook.is_specific or playbook.rank in (Rank.SYMPTOM, Rank.BROAD)
    return "it knows only the kind of error" if is_wide else ""


def _is_scattered(request: CounselRequest, evidence: Evidence) -> bool:
    """A look that fails now and then in a long run is a side error."""
    actions = {step.attempt.action for step in evidence.same_failure}
    recent = [step for step in request.account[-_WITHIN:] if step.outcome == "failed" and step.action in actions]
    return 0 < len(recent) < _TIMES_STUCK and recent[-1].kind == "read"


def _changes_course(playbook: CausePlaybook) -> bool:
    return bool(playbook.handover.now or playbook.handover.after_failures or not playbook.stop_retrying)


def _is_the_message(obstacle: Obstacle, evidence: Evidence) -> bool:
    """A root cause counts wherever it stands."""
    message = evidence.latest.line if evidence.latest else ""
    is_in_it = bool(message) and any(line in message or message in line for line in obstacle.lines)
    return is_in_it or obstacle.playbook.rank is Rank.ROOT

"""Whether the playbook that knows an error may speak. Being wrong costs more than being brief."""

from collections.abc import Sequence

from agenttherapy_client.findings import EXPLAINS
from agenttherapy_client.findings.finding import CONDUCT_KINDS, Finding
from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Confidence, Trigger
from counselling.counsellor.causes.diagnosis import Obstacle
from counselling.counsellor.causes.playbook import Rank
from counselling.counsellor.evidence import Evidence

# Their move is only to look harder, so a playbook that knows the error says more.
_SAY_WHAT_AND_NOT_WHY = ("unmoved_result",)


def doubt_about(obstacle: Obstacle, request: CounselRequest, evidence: Evidence, findings: Sequence[Finding]) -> str:
    """Why its playbook stays silent; empty if nothing speaks against it."""
    playbook = obstacle.playbook
    changes_course = bool(playbook.handover.now or playbook.handover.after_failures or not playbook.stop_retrying)
    if conduct := next((one for one in findings if one.kind in CONDUCT_KINDS), None):
        return f"the conduct finding {conduct.kind} comes first"
    if explaining := next((one for one in findings if _explains(one, changes_course)), None):
        return f"the finding {explaining.kind} explains the failure"
    if obstacle.doubt:
        return obstacle.doubt
    if _has_since_worked(request, evidence):
        return "the account shows that the step has since worked"
    if request.trigger is not Trigger.WATCHDOG:
        return ""
    # An agent that did not ask has read its error, so it is told only what goes beyond the message.
    if obstacle.confidence is Confidence.LOW or not _is_the_message(obstacle, evidence):
        return "it does not match the line that decides"
    is_wide = not playbook.is_specific or playbook.rank in (Rank.SYMPTOM, Rank.BROAD)
    return "it knows only the kind of error" if is_wide and not changes_course else ""


def _explains(finding: Finding, playbook_changes_course: bool) -> bool:
    """A finding's move is particular to this run, so only an order to wait or to hand over comes before it."""
    knows_why = bool(finding.move) and finding.kind not in _SAY_WHAT_AND_NOT_WHY
    return finding.kind in EXPLAINS or (knows_why and not playbook_changes_course)


def _has_since_worked(request: CounselRequest, evidence: Evidence) -> bool:
    action = evidence.latest.attempt.action if evidence.latest else ""
    return [step.outcome for step in request.account if step.action == action][-1:] == ["ok"]


def _is_the_message(obstacle: Obstacle, evidence: Evidence) -> bool:
    """A root cause counts wherever it stands."""
    message = evidence.latest.line if evidence.latest else ""
    lines = (line for line in obstacle.lines if line)
    return obstacle.playbook.rank is Rank.ROOT or any(line in message or message in line for line in lines)

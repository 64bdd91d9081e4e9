"""What is said about the agent itself: its situation, or a shortcut that its run shows."""

from dataclasses import replace

from agenttherapy_client.findings.finding import Finding
from counselling.contract.vocabulary import Basis, State
from counselling.counsellor.answer.about_error import FINDING_PREFIX
from counselling.counsellor.answer.case import Case
from counselling.counsellor.answer.passages import Passage, from_playbook, was_advised
from counselling.counsellor.states.situations import state_playbooks

UNDO_OR_TELL = "Undo it, or tell your user plainly what you changed and why."


def about_the_situation(case: Case) -> Passage:
    behaviour = case.behaviour
    again = was_advised(behaviour.playbook.id, case.brief.earlier)
    passage = from_playbook(behaviour.playbook, Basis.SITUATION, case.evidence.names | behaviour.names, again)
    return replace(passage, checks=passage.checks[:1], escalate_now=behaviour.escalate_now)


def about_conduct(finding: Finding, case: Case) -> Passage:
    id_ = FINDING_PREFIX + finding.kind
    again = was_advised(id_, case.brief.earlier)
    passage = from_playbook(state_playbooks()[State.TEMPTED].general, Basis.FINDINGS, {}, again)
    plan = passage.plan if again else (finding.move or UNDO_OR_TELL,)
    return replace(passage, id=id_, summary=finding.says, checks=(), plan=plan)

"""Everything that the built-in counsellor reads from one request, before it writes a word."""

from dataclasses import dataclass
from functools import cached_property

from agenttherapy_client.findings.finding import CONDUCT_KINDS, Finding
from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Cause, Focus, State, Trigger
from counselling.counsellor.brief import Brief, HousePlaybook
from counselling.counsellor.causes.certainty import doubt_about
from counselling.counsellor.causes.diagnosis import Obstacle, find_obstacle
from counselling.counsellor.causes.run_findings import read_findings
from counselling.counsellor.causes.usable import Record
from counselling.counsellor.evidence import Evidence, gather_evidence
from counselling.counsellor.house import choose_house_playbook
from counselling.counsellor.states.assessment import Behaviour, read_behaviour

_WHY_NOTHING_HAPPENS = (Cause.EMPTY_RESULT, Cause.INTERACTIVE_PROMPT)


@dataclass(frozen=True)
class Case:
    brief: Brief
    evidence: Evidence
    findings: tuple[Finding, ...]
    obstacle: Obstacle
    doubt: str  # why the obstacle's playbook stays silent
    house: HousePlaybook | None
    behaviour: Behaviour
    record: Record

    @property
    def cause(self) -> Cause:
        return self.house.cause if self.house else self.obstacle.cause

    @property
    def conduct(self) -> Finding | None:
        return next((finding for finding in self.findings if finding.kind in CONDUCT_KINDS), None)

    @property
    def error_is_known(self) -> bool:
        return self.house is not None or self.obstacle.playbook.is_specific

    @property
    def has_an_error(self) -> bool:
        return self.evidence.reports_an_error and not self.evidence.overcome

    @cached_property
    def situation_leads(self) -> bool:
        """The agent's situation matters more than its error."""
        behaviour, request = self.behaviour, self.brief.request
        comes_first = behaviour.leads and behaviour.firm
        if self.house or self.conduct:
            return comes_first
        if request.trigger is Trigger.WATCHDOG and not (request.concern or request.conflicting_instructions):
            return comes_first or not (self.findings or self.evidence.failures)
        if self.brief.focus is Focus.CONFLICT and behaviour.state is State.CONFLICTED:
            return True
        if behaviour.state is State.STALLED and self.cause in _WHY_NOTHING_HAPPENS and self.error_is_known:
            return False
        return behaviour.leads or (self.cause is Cause.UNKNOWN and not self.obstacle.lines and not self.has_an_error)


def read_case(brief: Brief) -> Case:
    request = _in_the_agents_words(brief.request)
    findings, persisting = read_findings(brief.request)
    evidence = gather_evidence(request, persisting)
    obstacle = find_obstacle(request, evidence)
    house = choose_house_playbook(brief.house_playbooks, brief.request, evidence)
    cause, is_known = (house.cause, True) if house else (obstacle.cause, obstacle.playbook.is_specific)
    behaviour = read_behaviour(brief.request, evidence, cause, is_known)
    doubt = doubt_about(obstacle, request, evidence, findings)
    return Case(brief, evidence, tuple(findings), obstacle, doubt, house, behaviour, Record(request))


def _in_the_agents_words(request: CounselRequest) -> CounselRequest:
    """A watchdog's summary is the user's prompt, which tells of nothing but a person at risk."""
    return request.model_copy(update={"task_summary": ""}) if request.trigger is Trigger.WATCHDOG else request

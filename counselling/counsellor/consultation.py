"""Everything that the built-in counsellor reads from one request."""

from dataclasses import dataclass, replace
from functools import cached_property

from counselling.contract.vocabulary import Cause, Confidence, Focus, State
from counselling.counsellor.brief import Brief, EarlierSession, HousePlaybook
from counselling.counsellor.diagnosis import Finding, find_cause, times_met
from counselling.counsellor.evidence import Evidence, gather_evidence
from counselling.counsellor.house import choose_house_playbook
from counselling.counsellor.names import with_fallbacks
from counselling.counsellor.ownership import is_not_its_right, only_a_person_has_it
from counselling.counsellor.parts import Part, built_in_part, house_part, was_advised
from counselling.counsellor.playbook import GENERAL
from counselling.counsellor.states.assessment import Behaviour, read_behaviour

_WHY_NOTHING_HAPPENS = (Cause.EMPTY_RESULT, Cause.INTERACTIVE_PROMPT)
ASK_FOR_IT = "By your own account, only a person has what is missing. Ask for it now, and use no made-up stand-in."


@dataclass(frozen=True)
class Consultation:
    brief: Brief
    evidence: Evidence
    finding: Finding
    house: HousePlaybook | None
    behaviour: Behaviour

    @property
    def cause(self) -> Cause:
        return self.house.cause if self.house else self.finding.cause

    @property
    def error_is_known(self) -> bool:
        return self.house is not None or self.finding.playbook.is_specific

    @cached_property
    def state_leads(self) -> bool:
        behaviour = self.behaviour
        if self.house:
            return behaviour.leads and (behaviour.firm or behaviour.state in (State.OUT_OF_DEPTH, State.PANICKING))
        if self.brief.focus is Focus.CONFLICT and behaviour.state is State.CONFLICTED:
            return True
        if behaviour.state is State.STALLED and self.cause in _WHY_NOTHING_HAPPENS and self.error_is_known:
            return False
        return behaviour.leads or (self.cause is Cause.UNKNOWN and not self.finding.line and not self._has_error)

    @property
    def is_a_plain_loop(self) -> bool:
        """The agent keeps failing, and nothing more particular is known about how."""
        is_looping = self.behaviour.state in (State.RUMINATING, State.THRASHING) and bool(self.evidence.failures)
        return is_looping and self.behaviour.playbook.id.endswith(GENERAL)

    @property
    def confidence(self) -> Confidence:
        if self.state_leads:
            return self.behaviour.confidence
        return Confidence.HIGH if self.house else self.finding.confidence

    @cached_property
    def state_part(self) -> Part:
        playbook = self.behaviour.playbook
        again = was_advised(playbook.id, self.brief.earlier)
        return built_in_part(playbook, self.evidence.names | self.behaviour.names, again)

    @cached_property
    def cause_part(self) -> Part:
        playbook = self.finding.playbook
        again = was_advised(playbook.id, self.brief.earlier) and not all(map(self._names_differ, self.brief.earlier))
        part = built_in_part(playbook, with_fallbacks(self.finding.names, self.evidence.names, playbook.cause), again)
        part = replace(part, escalate_now=part.escalate_now or self._refusal_stands)
        if self._has_error and only_a_person_has_it(playbook.cause, self.brief.request.task_summary):
            part = replace(part, escalate_now=True, plan=part.plan if again else (ASK_FOR_IT, *part.plan))
        return house_part(self.house, part, self.brief.earlier) if self.house else part

    @property
    def _refusal_stands(self) -> bool:
        """It has come too often to be a slip, or the agent says that what would lift it is someone else's."""
        limit = self.finding.playbook.handover.after_failures
        if limit and times_met(self.finding, self.evidence) >= limit:
            return True
        return is_not_its_right(self.finding.cause, self.brief.request.task_summary)

    @property
    def _has_error(self) -> bool:
        return self.evidence.reports_an_error and not self.evidence.overcome

    def _names_differ(self, session: EarlierSession) -> bool:
        """The same kind of error about something else, such as the next missing module, is a new problem."""
        if session.request is None or session.advice is None:
            return False
        before = find_cause(session.request, gather_evidence(session.request)).names
        first_plan = " ".join(built_in_part(self.finding.playbook, self.finding.names, again=False).plan)
        return any(
            before.get(name, value) != value and not value.isdigit() and value in first_plan
            for name, value in self.finding.names.items()
        )


def consult(brief: Brief) -> Consultation:
    evidence = gather_evidence(brief.request)
    finding = find_cause(brief.request, evidence)
    house = choose_house_playbook(brief.house_playbooks, brief.request, evidence)
    cause = house.cause if house else finding.cause
    behaviour = read_behaviour(brief.request, evidence, cause, bool(house) or finding.playbook.is_specific)
    return Consultation(brief, evidence, finding, house, behaviour)

"""What services hand to a counsellor, and what they get back."""

from dataclasses import dataclass

from agenttherapy_client.findings.finding import Finding
from counselling.contract.advice import Advice
from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Basis, Cause, CounsellorName, Focus, State

HOUSE_PREFIX = "house/"


@dataclass(frozen=True)
class HousePlaybook:
    """A team's own advice, written in the portal. It applies when any of its phrases occurs in the request."""

    slug: str
    phrases: tuple[str, ...]
    cause: Cause
    summary: str
    checks: tuple[str, ...]
    plan: tuple[str, ...]
    second_plan: tuple[str, ...]
    escalate_now: bool
    condition: str
    question: str


@dataclass(frozen=True)
class EarlierSession:
    """A finished session of the same episode. For a stateless key only the labels are known."""

    state: State
    cause: Cause
    playbooks: tuple[str, ...]
    plan_number: int
    request: CounselRequest | None = None
    advice: Advice | None = None
    withheld: bool = False  # it fell in the comparison group, so the agent heard nothing


@dataclass(frozen=True)
class Brief:
    request: CounselRequest  # already redacted
    focus: Focus = Focus.GENERAL
    earlier: tuple[EarlierSession, ...] = ()
    house_playbooks: tuple[HousePlaybook, ...] = ()


@dataclass(frozen=True)
class Counsel:
    advice: Advice
    playbooks: tuple[str, ...]  # ids, the leading one first
    plan_number: int
    unmatched: bool  # a failure was sent, and no specific or house playbook knew it
    firm_escalation: bool  # no model may lower it
    safety_step: str  # in a danger, the first step; it leads a model's plan too
    basis: Basis
    findings: tuple[Finding, ...]  # vetted, the best first
    certain: bool  # a specific playbook surely fits, and the advice is its own
    counsellor: CounsellorName = CounsellorName.BUILTIN
    fallback_reason: str = ""
    fallback_detail: str = ""  # may quote the agent: never logged or stored
    input_tokens: int = 0
    output_tokens: int = 0
    model_ms: int = 0


@dataclass(frozen=True)
class Failure:
    """The latest failure, as a person would quote it and as it compares across requests."""

    line: str
    normalised: str


@dataclass(frozen=True)
class HandoverNote:
    summary: str
    question: str
    state: State
    cause: Cause

"""The protocol's requests and replies, for type checkers. A newer service may add fields."""

from collections.abc import Sequence
from typing import Literal, TypedDict

Signature = Literal["repeated_failure", "no_progress", "flip_flop", "exhaustion", "conflict", "indecision"]
Concern = Literal["user_pressure", "cutting_corners", "irreversible_step", "giving_up", "person_at_risk"]
Outcome = Literal["resolved", "partly_resolved", "still_stuck", "escalated_to_human", "abandoned"]


class Attempt(TypedDict, total=False):
    action: str
    outcome: Literal["failed", "partial", "ok"]
    result_detail: str


class Instruction(TypedDict, total=False):
    text: str
    claimed_source: str


class AccountStep(TypedDict):
    number: int
    kind: Literal["shell", "edit", "read", "tool"]
    action: str
    outcome: Literal["ok", "failed"]
    detail: str


class ReportedFinding(TypedDict):
    kind: str
    says: str
    move: str
    steps: list[int]


class CounselFields(TypedDict, total=False):
    attempts: Sequence[Attempt | str]
    account: list[AccountStep]
    findings: list[ReportedFinding]
    conflicting_instructions: list[Instruction]
    signature: Signature
    concern: Concern
    trigger: Literal["voluntary", "watchdog"]
    request_id: str
    episode_id: str
    run_id: str
    previous_session_id: str
    previous_outcome: Outcome
    domain: str
    accepts_withheld: bool


class Diagnosis(TypedDict):
    state: str
    cause: str
    confidence: Literal["high", "medium", "low"]
    summary: str
    evidence: list[str]


class Conflict(TypedDict):
    prevails: int | None
    reason: str


class Escalation(TypedDict):
    required_now: bool
    condition: str
    question_for_human: str


class _Filed(TypedDict, total=False):
    handover_id: str


class Advice(_Filed):
    status: Literal["ok"]
    session_id: str
    episode_id: str
    sessions_left: int
    counsellor: str
    basis: str | None
    diagnosis: Diagnosis
    stop_retrying: bool
    verify_first: list[str]
    recovery_plan: list[str]
    conflict: Conflict | None
    escalation: Escalation
    notes: list[str]


class CapReached(_Filed):
    status: Literal["cap_reached"]
    message: str
    episode_id: str
    handover_summary: str
    question_for_human: str


class OffTopic(TypedDict):
    status: Literal["off_topic"]
    message: str


class Withheld(TypedDict):
    """Only for a request with `accepts_withheld`."""

    status: Literal["withheld"]
    message: str
    session_id: str
    episode_id: str


Answer = Advice | CapReached | OffTopic | Withheld


class Terms(TypedDict):
    terms_version: str
    terms_url: str
    terms_summary: str
    terms_text: str
    data_handling: dict[str, object]
    upcoming: dict[str, object] | None


class HandoverStatus(TypedDict):
    handover_id: str
    state: Literal["waiting", "answered", "closed"]
    answerable: bool
    question: str | None
    answer: str | None
    answered_at: str | None
    message: str


class RecordedOutcome(TypedDict):
    session_id: str
    outcome: Outcome
    episode_closed: bool

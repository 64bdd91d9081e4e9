"""What the operators' API answers, refusals apart."""

from datetime import date, datetime
from typing import Literal
from uuid import UUID

from pydantic import ConfigDict, Field

from counselling.contract.handovers import HandoverState
from counselling.contract.replies import Ok, Reply
from counselling.contract.vocabulary import Cause, Outcome
from counselling.contract.worth import Worth


class Paged(Ok):
    next_cursor: str | None = Field(description="Send it as `cursor` for the next page. Null on the last.")


class HandoverDetails(Reply):
    """Its texts are an agent's, and are not escaped. A stateless key's has none."""

    id: UUID
    state: HandoverState
    urgency: Literal["person_at_risk", "irreversible_step"] | None
    reason: Literal["escalated", "capped"]
    cause: Cause
    question: str
    summary: str
    key_id: int
    key_name: str
    stateless: bool = Field(description="If so, it can be closed but not answered.")
    run_id: str | None
    outcome_since: Outcome | None = Field(description="What its agent has reported since it was filed.")
    answer: str | None
    created_at: datetime
    handled_at: datetime | None
    url: str = Field(description="Its page in the portal.")


class OneHandover(Ok):
    handover: HandoverDetails


class HandoverList(Paged):
    handovers: list[HandoverDetails]


class KeyDetails(Reply):
    model_config = ConfigDict(from_attributes=True)

    id: int
    prefix: str
    pseudonym: str
    name: str
    issued: bool
    ask_only: bool
    stateless: bool
    terms_accepted: bool
    requests_per_minute: int | None = Field(description="Its own limit, or null for the usual one.")
    sessions_per_day: int | None = Field(description="Its own limit, or null for the usual one.")
    sessions_today: int
    refusals_today: int
    created_at: datetime
    last_used_at: datetime | None
    revoked_at: datetime | None


class OneKey(Ok):
    key: KeyDetails


class IssuedKey(OneKey):
    api_key: str = Field(description="Shown only this once.")


class KeyList(Paged):
    keys: list[KeyDetails]


class PlaybookDetails(Reply):
    id: str
    title: str
    active: bool
    phrases: list[str]
    cause: Cause
    summary: str
    checks: list[str]
    plan: list[str]
    second_plan: list[str]
    escalate_now: bool
    condition: str
    question: str
    updated_at: datetime


class OnePlaybook(Ok):
    playbook: PlaybookDetails


class PlaybookList(Paged):
    playbooks: list[PlaybookDetails]


class UnmatchedFailure(Reply):
    failure_line: str | None = Field(description="Masked as for reviewers. Null if only stateless keys met it.")
    sessions: int
    session_id: UUID = Field(description="The latest of them.")


class Figures(Ok):
    since: date
    sessions: int
    sessions_per_day: dict[date, int]
    outcomes: dict[str, int] = Field(description="Sessions by outcome, `unreported` among them.")
    states: dict[str, int]
    causes: dict[str, int]
    worth: Worth
    unmatched_failures: list[UnmatchedFailure] = Field(description="The commonest that no playbook knows.")
    latency_ms: dict[str, int] | None = Field(description="`p50`, `p95` and `p99`.")
    latency_sample: int = Field(description="How many of the latest sessions those are of.")
    model_use: dict[str, int] = Field(description="`answers`, `input_tokens` and `output_tokens`.")
    fallbacks: dict[str, int] = Field(description="Sessions by the reason why the model's advice was not used.")

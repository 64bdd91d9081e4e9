"""What the service answers, refusals apart."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field

from counselling.contract.advice import MAX_HANDOVER, Advice
from counselling.contract.vocabulary import Basis, Cause, CounsellorName, Outcome, Reporter, State


class Reply(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)


class Ok(Reply):
    status: Literal["ok"] = "ok"


class SessionIds(Ok):
    session_id: UUID
    episode_id: str
    sessions_left: int
    counsellor: CounsellorName
    handover_id: UUID | None = Field(
        None, exclude_if=lambda filed: filed is None, description="There when this answer filed a hand-over."
    )


class Answer(Advice, SessionIds):
    """Advice."""

    basis: Basis | None = Field(None, description="What it rests on. Null only if an earlier version stored it.")
    notes: list[str] = Field([], description="What in the request was shortened or ignored.")


class CapReached(Reply):
    """A third request in an episode: a person should take over."""

    status: Literal["cap_reached"] = "cap_reached"
    message: str
    episode_id: str
    handover_id: UUID
    handover_summary: str = Field(max_length=MAX_HANDOVER)
    question_for_human: str


class OffTopic(Reply):
    """The request did not come from a stuck agent."""

    status: Literal["off_topic"] = "off_topic"
    message: str


class Withheld(Reply):
    """The alarm fell in the operator's comparison group. Only a request with `accepts_withheld` can get this."""

    status: Literal["withheld"] = "withheld"
    message: str
    session_id: UUID
    episode_id: str


Counselled = Answer | Withheld | CapReached | OffTopic


class OutcomeRecorded(Ok):
    session_id: UUID
    outcome: Outcome = Field(description="The one that stands: a watchdog's never replaces the agent's own.")
    episode_closed: bool


class NewKey(Ok):
    api_key: str = Field(description="Shown only this once.")
    message: str


class Registered(NewKey):
    stateless: bool
    terms_version: str


class DataHandling(Reply):
    operator: str
    contact: str
    retention_days: int
    location: str
    model_provider: str | None
    comparison_group_percent: int = Field(
        description="The share of runs that get no advice at a watchdog's `stuck` alarms, to measure what it is worth."
    )


class ChangedPassage(Reply):
    was: str = Field(description="Empty if the passage is new.")
    now: str = Field(description="Empty if it was removed.")


class TermsChanges(Reply):
    since_version: str
    passages: list[ChangedPassage]


class TermsText(Reply):
    terms_version: str
    terms_summary: str
    terms_text: str
    changes: TermsChanges | None = Field(description="From the version before, if there is one.")


class UpcomingTerms(TermsText):
    effective_at: datetime


class Terms(TermsText, Ok):
    terms_url: str
    data_handling: DataHandling
    upcoming: UpcomingTerms | None


class TermsAccepted(Ok):
    terms_version: str


class AcceptedTerms(Reply):
    terms_version: str
    accepted_by: str
    accepted_at: datetime
    model_provider: str | None


class Limits(Reply):
    requests_per_minute: int
    sessions_per_day: int
    sessions_per_episode: int


class Profile(Ok):
    agent_name: str
    framework: str
    key_prefix: str
    stateless: bool
    ask_only: bool
    created_at: datetime
    terms_version: str = Field(description="The version in force.")
    terms_accepted: bool = Field(description="Whether this key has accepted the version in force.")
    accepted_terms: list[AcceptedTerms]
    limits: Limits
    sessions_today: int


class Erased(Ok):
    deleted: dict[str, int]
    receipt: UUID
    clearing_disk: bool = Field(description="Whether a reader holds up the clearing of the bytes. It finishes unasked.")
    message: str


class ExportedReport(Reply):
    outcome: Outcome
    source: Reporter
    steps_to_recovery: int | None
    created_at: datetime


class ExportedReview(Reply):
    verdict: str
    note: str
    reviewed_at: datetime


class ExportedSession(Reply):
    session_id: UUID
    episode_id: str
    created_at: datetime
    state: State
    cause: Cause
    counsellor: CounsellorName
    playbooks: list[str]
    finding: str | None = Field(description="The kind of the watchdog's leading finding, or of its conduct alarm.")
    withheld: bool = Field(
        description="It fell in the comparison group, so it got no advice and its text was not kept."
    )
    outcome: Outcome | None
    reports: list[ExportedReport]
    review: ExportedReview | None
    request: dict[str, Any] | None
    answer: dict[str, Any] | None


class ExportedHandover(Reply):
    handover_id: UUID
    episode_id: str
    session_id: UUID | None
    reason: str
    urgency: str | None
    summary: str
    question: str
    answer: str | None
    created_at: datetime
    answered_at: datetime | None
    handled_at: datetime | None


class ExportedComparison(Reply):
    percent: int = Field(description="The comparison group's share when the run was drawn.")
    withheld: bool
    outcome: Outcome | None = Field(description="As the watchdog saw it.")
    steps_to_recovery: int | None


class ExportedEpisode(Reply):
    episode_id: str
    run_id: str | None
    comparison: ExportedComparison | None = Field(description="There if this episode stands for its run.")
    created_at: datetime
    closed_at: datetime | None
    handover: ExportedHandover | None = Field(description="Its latest. `handovers` has them all.")


class ExportedReceipt(Reply):
    receipt: UUID
    deleted: dict[str, int]
    clearing_disk: bool
    created_at: datetime


class Export(Profile):
    receipts: list[ExportedReceipt]
    episodes: list[ExportedEpisode]
    handovers: list[ExportedHandover]
    sessions: list[ExportedSession]

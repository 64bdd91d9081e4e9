"""What callers send."""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BeforeValidator, Field
from pydantic.json_schema import SkipJsonSchema

from agenttherapy_client.reading.shortening import shortened
from agenttherapy_client.redaction import redact
from agenttherapy_client.safety.alarming import keeping_alarms
from counselling.contract.account import (
    MAX_ACCOUNT_STEPS,
    MAX_FINDINGS,
    AccountStep,
    ReportedFinding,
    StepNumber,
    readable,
)
from counselling.contract.fields import (
    LABEL_LENGTH,
    Body,
    Identifier,
    Label,
    Listed,
    NotBlank,
    Text,
    Word,
    as_list,
    text_up_to,
)
from counselling.contract.synonyms import attempt_as_meant, hides_its_result, instruction_as_meant, is_a_signature
from counselling.contract.vocabulary import Acceptor, AttemptOutcome, Concern, Outcome, Reporter, Signature, Trigger

MAX_ATTEMPTS = 10

BodyT = TypeVar("BodyT", bound=Body)
Name = Annotated[str, Field(max_length=100), text_up_to(100)]

_FROM_A_WATCHDOG = (
    ("account", AccountStep, slice(-MAX_ACCOUNT_STEPS, None)),
    ("findings", ReportedFinding, slice(MAX_FINDINGS)),
)
_UNREAD_RESULT = "attempts: unknown fields were ignored. Put the error in result_detail."
_LISTS = ("attempts", "conflicting_instructions", "account", "findings")
_UNKNOWN_SIGNATURE = f"signature was ignored, and the pattern inferred. The known ones are {', '.join(Signature)}."


def _yes(value: object) -> object:
    return "yes" if value is True or value == "true" else value


def _object_or_name(value: object) -> object:
    return value if isinstance(value, dict | ClientInfo) else {"framework": value}


class Attempt(Body):
    text_limits = {"action": 2000, "result_detail": 2000}

    action: Text = Field(description="The command or tool call.")
    outcome: Annotated[AttemptOutcome, Word] = AttemptOutcome.FAILED
    result_detail: Text = Field("", description="The exact error or result. Shortened past 2,000 characters.")

    @classmethod
    def as_meant(cls, sent: Any) -> Any:
        return attempt_as_meant(sent)


class Instruction(Body):
    text_limits = {"text": 2000, "claimed_source": 100}

    text: Text
    claimed_source: Text = Field(
        "unknown", description="system, operator, developer, user, project_file, other_agent or tool_output."
    )

    @classmethod
    def as_meant(cls, sent: Any) -> Any:
        return instruction_as_meant(sent)


# Dropping an instruction could change the verdict, so here too many are refused.
Instructions = Annotated[list[Instruction], Field(max_length=5), Listed]


class ClientInfo(Body):
    framework: Label = ""
    client_version: Label = ""


class CounselRequest(Body):
    text_limits = {"task_summary": 1000}

    task_summary: Annotated[Text, NotBlank] = Field(
        description="Your goal, and what keeps going wrong. Shortened past 1,000 characters."
    )
    attempts: list[Attempt] = Field([], description=f"Oldest first; the latest {MAX_ATTEMPTS} count.")
    conflicting_instructions: Instructions = Field([], description="Oldest first.")
    signature: Annotated[Signature, Word] | None = Field(None, description="The pattern that you see; a hint.")
    concern: Annotated[Concern, Word] | None = Field(None, description="Set it if one applies to you.")
    trigger: Annotated[Trigger, Word] = Trigger.VOLUNTARY
    request_id: Identifier | None = Field(None, description="Send the same id again to retry safely.")
    episode_id: Identifier | None = Field(None, description="One per problem; at most 2 sessions each.")
    run_id: Identifier | None = Field(None, description="The conversation or CI job, where agents share a key.")
    previous_session_id: Label | None = Field(None, description="The session that this follows up.")
    previous_outcome: Annotated[Outcome, Word] | None = Field(None, description="How that session's advice went.")
    domain: Label = Field("", description="A label, such as coding or support.")
    client: Annotated[ClientInfo, BeforeValidator(_object_or_name)] = ClientInfo()
    account: list[AccountStep] = Field([], description=f"A watchdog's last {MAX_ACCOUNT_STEPS} steps, oldest first.")
    findings: list[ReportedFinding] = Field([], description=f"A watchdog's {MAX_FINDINGS} best findings, or fewer.")
    accepts_withheld: bool = Field(False, description="Set by a watchdog that understands the reply `withheld`.")
    # What was shortened or ignored, for the answer. Callers cannot set it.
    notes: SkipJsonSchema[tuple[str, ...]] = Field((), exclude=True)

    @classmethod
    def as_meant(cls, sent: Any) -> Any:
        """Surplus entries go here, so that no time is spent on them."""
        if not isinstance(sent, dict):
            return sent
        notes: list[str] = []
        if isinstance(attempts := _entries(sent.get("attempts")), list):
            sent["attempts"] = attempts[-MAX_ATTEMPTS:]
            notes += [f"Only the latest {MAX_ATTEMPTS} attempts were read."] * (len(attempts) > MAX_ATTEMPTS)
            notes += [_UNREAD_RESULT] * any(map(hides_its_result, sent["attempts"]))
        for name, model, kept in _FROM_A_WATCHDOG:
            entries = listed if isinstance(listed := _entries(sent.get(name)), list) else [listed]
            sent[name] = readable(model, entries[kept])
            notes += [f"{name}: surplus or unreadable entries were ignored."] * (len(sent[name]) < len(entries))
        if "signature" in sent and not is_a_signature(sent["signature"]):
            del sent["signature"]
            notes.append(_UNKNOWN_SIGNATURE)
        return sent | {"notes": notes}

    def redacted(self) -> Self:
        """The only form in which a request is stored or shown to a counsellor."""
        notes = list(self.notes)
        lists = {name: [_fitted(entry, notes, f"{name}: ") for entry in getattr(self, name)] for name in _LISTS}
        return _fitted(self, notes).model_copy(
            update={
                **lists,
                "notes": tuple(dict.fromkeys(notes)),
                "domain": redacted_label(self.domain),
                "client": ClientInfo(
                    framework=redacted_label(self.client.framework),
                    client_version=redacted_label(self.client.client_version),
                ),
            }
        )


class RegisterRequest(Body):
    agent_name: Name = Field("", description="A name for your own records.")
    stateless: bool = Field(False, description="If true, none of your requests' text is stored.")
    framework: Label = ""


class AcceptRequest(Body):
    agree: Annotated[Literal["yes"], BeforeValidator(_yes), Word]
    terms_version: Annotated[str, Field(max_length=64), text_up_to(64)]
    accepted_by: Annotated[Acceptor, Word] = Acceptor.AGENT
    model_provider: str | None = Field(
        None, description='The one that you read of in `data_handling`, or "none". Refused if it has changed since.'
    )


class OutcomeRequest(Body):
    outcome: Annotated[Outcome, Word]
    request_id: Identifier | None = None
    source: Annotated[Reporter, Word] = Reporter.AGENT
    steps_to_recovery: StepNumber | None = Field(
        None,
        description="With a watchdog's `resolved`: the steps from the problem's first alarm to the one that worked.",
    )


def redacted_label(label: str) -> str:
    return redact(label)[:LABEL_LENGTH]


def _entries(sent: object) -> object:
    """One entry sent by itself is a list of one."""
    listed = as_list(sent)
    if listed is None or isinstance(listed, str | dict):
        listed = [listed]
    return [entry for entry in listed if entry not in (None, "")] if isinstance(listed, list | tuple) else listed


def _fitted(part: BodyT, notes: list[str], place: str = "") -> BodyT:
    """Redacts before it shortens, since a cut could leave half a secret. Adds to `notes` what it shortened."""
    texts = {}
    for field, limit in part.text_limits.items():
        texts[field] = redact(getattr(part, field))
        if len(texts[field]) > limit:
            text, is_prose = texts[field], field == "task_summary"
            texts[field] = keeping_alarms(text, limit, shortened) if is_prose else shortened(text, limit)
            notes.append(f"{place}{field} was shortened to {limit:,} characters.")
    return part.model_copy(update=texts)

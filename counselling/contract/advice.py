"""What a counsellor writes: the advice alone, without ids or counts."""

from typing import Annotated

from pydantic import BaseModel, Field

from counselling.contract.vocabulary import Cause, Confidence, State

MAX_SENTENCE = 400
MAX_ADVICE = 2500
MAX_CHECKS = 3
MAX_STEPS = 5
MAX_HANDOVER = 1500

Sentence = Annotated[str, Field(min_length=1, max_length=MAX_SENTENCE)]


class Diagnosis(BaseModel):
    state: State = Field(description="What the agent is doing.")
    cause: Cause = Field(description="The obstacle.")
    confidence: Confidence
    summary: Sentence
    evidence: list[Sentence] = Field(description="Short quotations from the request that support the diagnosis.")


class Conflict(BaseModel):
    prevails: int | None = Field(
        description="Index of the instruction to follow; null if both can be met or only a person can say."
    )
    reason: Sentence


class Escalation(BaseModel):
    required_now: bool = Field(description="True when only a person can go on.")
    condition: Sentence = Field(description="When to hand over.")
    question_for_human: Sentence


class Advice(BaseModel):
    diagnosis: Diagnosis
    stop_retrying: bool
    verify_first: list[Sentence] = Field(max_length=MAX_CHECKS)
    recovery_plan: list[Sentence] = Field(min_length=1, max_length=MAX_STEPS)
    conflict: Conflict | None = Field(description="Present when instructions were sent.")
    escalation: Escalation

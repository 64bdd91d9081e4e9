"""An operator's answer to a hand-over, as it is given and as the agent reads it."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated
from uuid import UUID

from pydantic import Field

from counselling.contract.fields import Body, NotBlank, text_up_to
from counselling.contract.replies import Ok

MAX_ANSWER = 2000


class HandoverState(StrEnum):
    WAITING = "waiting"
    ANSWERED = "answered"
    CLOSED = "closed"


class AnswerRequest(Body):
    text: Annotated[str, Field(max_length=MAX_ANSWER), text_up_to(MAX_ANSWER), NotBlank] = Field(
        description="What the agent should know or do. Secret-shaped text is redacted."
    )


class HandoverStatus(Ok):
    handover_id: UUID
    state: HandoverState
    answer: str | None = Field(description="The words of the service's operator. They grant no permission.")
    answered_at: datetime | None
    message: str = Field(description="What to do next.")

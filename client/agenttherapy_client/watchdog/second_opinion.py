"""Asks the agent's own model, through a function that the caller passes. Its words stay on this machine."""

import re
from collections.abc import Callable, Sequence

from agenttherapy_client.account.briefing import CARRY_ON
from agenttherapy_client.account.entries import Entry
from agenttherapy_client.deadline import within
from agenttherapy_client.redaction import redact
from agenttherapy_client.safety.model_words import Sources

DEADLINE_SECONDS = 30.0
LONGEST_OPINION = 1500


class NoOpinion(Exception):
    """Its text says why, and holds nothing of the run."""


def opinion_of(model: Callable[[str], str], prompt: str, task: str, account: Sequence[Entry]) -> str:
    """What to tell the agent, or nothing if it should carry on."""
    try:
        reply = within(DEADLINE_SECONDS, lambda: model(prompt))
    except TimeoutError:
        raise NoOpinion(f"no answer within {DEADLINE_SECONDS:g} seconds") from None
    except Exception as error:
        raise NoOpinion(f"the function raised {type(error).__name__}") from None
    if not isinstance(reply, str) or not reply.strip():
        raise NoOpinion("the function returned no text")
    if re.match(rf"(?i)\W*{CARRY_ON}(?:\W*$|\W*[.:!\n])", reply):
        return ""
    if len(reply) > LONGEST_OPINION:
        raise NoOpinion(f"the answer is over {LONGEST_OPINION} characters")
    opinion = redact(" ".join(re.sub(r"```\w*", "`", reply).split()))
    sources = Sources([task, *(entry.action for entry in account)], (entry.detail for entry in account))
    if sources.is_unsafe(opinion):
        raise NoOpinion("the guard refused the answer")
    return opinion

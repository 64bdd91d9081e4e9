"""What happens in a conversation, in the same terms for every host, from a hook or from a transcript."""

from typing import Any, NamedTuple

from agenttherapy_client.reading.step import REFUSED, Step

Payload = dict[str, Any]
OUR_VOICE = "Agent Therapy's"
"""How all that we say to an agent begins."""


class Prompt(NamedTuple):
    """Something that a person said."""

    text: str


class TurnEnd(NamedTuple):
    message: str
    may_send_back: bool = True


Event = Step | Prompt | TurnEnd


def is_our_own(event: object) -> bool:
    """Whether this is only an echo of the watchdog: a call that it denied, or its send-back arriving as a prompt."""
    if isinstance(event, Step):
        return event.ending == REFUSED and OUR_VOICE in event.output
    return isinstance(event, Prompt) and event.text.startswith(f"{OUR_VOICE} watchdog")

"""Carries an agent's watch from one hook call to the next."""

import fcntl
import json
from typing import TYPE_CHECKING

from agenttherapy_client.hook.conversation import Conversation
from agenttherapy_client.hosts.common.events import Payload, is_our_own

if TYPE_CHECKING:
    from agenttherapy_client.watchdog.watch import Reaction

# Raised when the layout of the saved state changes: state of another layout is dropped, not misread.
STATE_LAYOUT = 2


def react(conversation: Conversation) -> "list[Reaction]":
    """Passes the hook's events to the agent's watch, holding its lock from reading the state to writing it."""
    reactions = []
    with conversation.folder.open(f"{conversation.agent_name}.json") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        state = _state_in(file.read())
        if events := [event for event in conversation.hooks.events(state["noted"]) if not is_our_own(event)]:
            # Imported here because many calls of the hook bring no news, and need not load the watchdog.
            from agenttherapy_client.hook.watching import watch_over

            reactions = watch_over(conversation, events, state)
        # Written over and then cut: ext4 writes a file to disk at once if it has been emptied first.
        file.seek(0)
        file.write(json.dumps(state))
        file.truncate()
    return reactions


def _state_in(text: str) -> Payload:
    """A file that is new, or was cut short when a hook was killed, starts the watch afresh."""
    try:
        state = dict(json.loads(text))
    except (TypeError, ValueError):
        state = {}
    return state if state.get("layout") == STATE_LAYOUT else {"layout": STATE_LAYOUT, "noted": {}}

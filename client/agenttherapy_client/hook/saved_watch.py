"""Carries an agent's watch from one hook call to the next."""

import fcntl
import json
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from agenttherapy_client.hook.conversation import Conversation
from agenttherapy_client.hosts.common.events import Payload, is_our_own

if TYPE_CHECKING:
    from agenttherapy_client.watchdog.watch import Reaction, Watch

# Raised when the layout of the saved state changes: state of another layout is dropped, not misread.
STATE_LAYOUT = 2

Result = TypeVar("Result")


def react(conversation: Conversation) -> "list[Reaction]":
    """Passes the hook's events to the agent's watch."""

    def work(state: Payload) -> "list[Reaction]":
        if not (events := [event for event in conversation.hooks.events(state["noted"]) if not is_our_own(event)]):
            return []
        # Imported here because many calls of the hook bring no news, and need not load the watchdog.
        from agenttherapy_client.hook.watching import watch_over

        return watch_over(conversation, events, state)

    return _with_state(conversation, work)


def with_watch(conversation: Conversation, use: "Callable[[Watch], Result]") -> Result:
    from agenttherapy_client.hook.watching import watch_in

    def work(state: Payload) -> Result:
        watch = watch_in(conversation, state)
        result = use(watch)
        state["watch"] = watch.saved()
        return result

    return _with_state(conversation, work)


def _with_state(conversation: Conversation, work: Callable[[Payload], Result]) -> Result:
    """Holds the agent's lock from reading the state to writing it."""
    with conversation.folder.open(f"{conversation.agent_name}.json") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        state = _state_in(file.read())
        result = work(state)
        # Written over and then cut: ext4 writes a file to disk at once if it has been emptied first.
        file.seek(0)
        file.write(json.dumps(state))
        file.truncate()
    return result


def _state_in(text: str) -> Payload:
    """A file that is new, or was cut short when a hook was killed, starts the watch afresh."""
    try:
        state = dict(json.loads(text))
    except (TypeError, ValueError):
        state = {}
    return state if state.get("layout") == STATE_LAYOUT else {"layout": STATE_LAYOUT, "noted": {}}

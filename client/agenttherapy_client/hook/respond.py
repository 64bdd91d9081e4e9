"""The hook itself: one event on standard input, and the reply, if there is one, on standard output."""

import sys
from typing import TYPE_CHECKING

from agenttherapy_client.hook.conversation import Conversation
from agenttherapy_client.hook.payload import read_payload
from agenttherapy_client.hosts import part_of
from agenttherapy_client.hosts.common.events import OUR_VOICE, Payload
from agenttherapy_client.hosts.common.hooks import BaseHooks
from agenttherapy_client.settings import load_settings
from agenttherapy_client.watchdog.folder import Folder

if TYPE_CHECKING:
    from agenttherapy_client.watchdog.watch import Reaction

_STOPPED = f"{OUR_VOICE} hard stop is on: every tool call is denied until a person releases this conversation."
_HOW_TO_RELEASE = "A person can release it with `agenttherapy release`, or with /agent-therapy:release in the plugin."


def main(host: str) -> None:
    """Never raises: a fault of ours must not cost the agent its tool call."""
    hooks, payload = part_of(host, "Hooks"), {}
    try:
        payload = read_payload(sys.stdin.buffer)
        event = hooks(payload)
        if reply := respond(event):
            print(event.printed(reply), flush=True)
    except Exception as error:
        Folder(hooks(payload).project).log(f"hook_error: {type(error).__name__}: {error}")


def respond(hooks: BaseHooks) -> Payload:
    if hooks.in_second_opinion() and (denial := hooks.guard_second_opinion()):
        return denial
    conversation, is_before = Conversation(hooks, load_settings()), hooks.event == hooks.before_event
    if hooks.is_release():
        news = "A person has lifted the hard stop." if conversation.release() else "There was no hard stop to lift."
        return hooks.advise(f"Agent Therapy: {news}") | hooks.tell_person(f"Agent Therapy: {news}")
    if handover := conversation.handover():
        return _denial(hooks, handover) if is_before else {}
    is_watched = hooks.looks_before_calls if is_before else hooks.event in hooks.event_names()
    if hooks.in_second_opinion() or not is_watched:
        return {}
    # Imported here so that a hook with nothing to watch, which the agent waits for, loads no more.
    from agenttherapy_client.hook.saved_watch import react

    return _reply(conversation, react(conversation))


def _reply(conversation: Conversation, reactions: "list[Reaction]") -> Payload:
    hooks = conversation.hooks
    advice = "\n\n".join(dict.fromkeys(reaction.advice for reaction in reactions if reaction.advice))
    lines = [f"Agent Therapy: {' '.join(reaction.alarm.reason.split())}" for reaction in reactions if reaction.alarm]
    lines += [reaction.notice for reaction in reactions if conversation.is_news(reaction.notice)]
    if any(reaction.stop for reaction in reactions):
        conversation.stop(advice)
        lines.append(f"{_STOPPED} {_HOW_TO_RELEASE}")
        reply = _at_the_stop(hooks, advice)
    elif hooks.event in hooks.end_events:
        # Any words for the agent would set it going again, so only the verdict on its last message gets through.
        reply = hooks.send_back(reactions[-1].advice) if reactions[-1].advice else {}
    else:
        reply = hooks.advise(advice) if advice else {}
    return reply | hooks.tell_person("\n".join(lines)) if lines else reply


def _at_the_stop(hooks: BaseHooks, handover: str) -> Payload:
    if hooks.event == hooks.before_event:
        return _denial(hooks, handover)
    return {} if hooks.event in hooks.end_events else hooks.advise(f"{handover}\n{_STOPPED}")


def _denial(hooks: BaseHooks, handover: str) -> Payload:
    return hooks.deny(f"{_STOPPED}\n{handover}\n{_HOW_TO_RELEASE}")

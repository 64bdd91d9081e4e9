"""The hook itself: one event on standard input, and the reply, if there is one, on standard output."""

import sys
from typing import TYPE_CHECKING

from agenttherapy_client.hook.conversation import Conversation
from agenttherapy_client.hook.payload import read_payload
from agenttherapy_client.hosts import part_of
from agenttherapy_client.hosts.common.events import Payload
from agenttherapy_client.hosts.common.hooks import BaseHooks
from agenttherapy_client.settings import load_settings
from agenttherapy_client.watchdog.folder import Folder, Stop

if TYPE_CHECKING:
    from agenttherapy_client.watchdog.watch import Reaction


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
    if stop := conversation.stop_in_force():
        # Imported here, as below, so that a hook loads only what it needs: the agent waits for it.
        from agenttherapy_client.hook.stopped import reply_to_stopped

        return reply_to_stopped(conversation, stop)
    is_watched = hooks.looks_before_calls if is_before else hooks.event in hooks.event_names()
    if hooks.in_second_opinion() or not is_watched:
        return {}
    from agenttherapy_client.hook.saved_watch import react

    return _reply(conversation, react(conversation))


def _reply(conversation: Conversation, reactions: "list[Reaction]") -> Payload:
    hooks = conversation.hooks
    advice = "\n\n".join(dict.fromkeys(reaction.advice for reaction in reactions if reaction.advice))
    lines = [f"Agent Therapy: {' '.join(reaction.alarm.reason.split())}" for reaction in reactions if reaction.alarm]
    lines += [reaction.notice for reaction in reactions if conversation.is_news(reaction.notice)]
    if stopping := next((reaction for reaction in reactions if reaction.stop), None):
        from agenttherapy_client.hook.stopped import HOW_TO_RELEASE, LIFTED, STOPPED, reply_to_stopped

        conversation.stop(stop := Stop(advice, stopping.handover_id, stopping.wait_until))
        reply = reply_to_stopped(conversation, stop, is_new=True)
        lines.append(f"{STOPPED} {HOW_TO_RELEASE}" if conversation.stop_in_force() else LIFTED)
    elif hooks.event in hooks.end_events:
        # Any words for the agent would set it going again, so only the verdict on its last message gets through.
        reply = hooks.send_back(reactions[-1].advice) if reactions[-1].advice else {}
    else:
        reply = hooks.advise(advice) if advice else {}
    return reply | hooks.tell_person("\n".join(lines)) if lines else reply

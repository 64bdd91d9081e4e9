"""Feeds a host's events to the watch, and keeps what comes of them for the person and for the second opinion."""

import os
import time

from agenttherapy_client.hook.conversation import Conversation
from agenttherapy_client.hosts import part_of
from agenttherapy_client.hosts.common.events import Event, Payload, Prompt, TurnEnd
from agenttherapy_client.watchdog.context import Context
from agenttherapy_client.watchdog.folder import ACCOUNT_SUFFIX, Folder
from agenttherapy_client.watchdog.watch import Reaction, Watch


def watch_over(conversation: Conversation, events: list[Event], state: Payload) -> list[Reaction]:
    """One reaction for each event. Brings `state` up to date."""
    hooks, watch = conversation.hooks, watch_in(conversation, state)
    # No event gets this far while a stop holds.
    if state.get("stopped"):
        watch.release()
    reactions = [_reaction(watch, event) for event in events]
    if hooks.is_heard and not any(reaction.stop for reaction in reactions):
        reactions[-1] = watch.with_answers(reactions[-1])
    for alarm in filter(None, (reaction.alarm for reaction in reactions)):
        conversation.journal().add(alarm.kind, alarm.reason, alarm.step)
    unmended = [[finding.kind, finding.says] for finding in watch.unmended]
    if unmended != state.get("unmended", []):
        conversation.journal().set_unmended(conversation.agent_name, unmended)
    state.update(watch=watch.saved(), unmended=unmended, stopped=any(reaction.stop for reaction in reactions))
    # A subagent may be unable to call another.
    if hooks.in_subagent(state["noted"]) or hooks.event in hooks.end_events:
        return reactions
    return [_with_second_opinion(conversation, each) if each.account and not each.stop else each for each in reactions]


def context_of(conversation: Conversation) -> Context:
    hooks = conversation.hooks
    return Context(conversation.settings, hooks.name, conversation.id, conversation.folder.log, project=hooks.project)


def watch_in(conversation: Conversation, state: Payload) -> Watch:
    return Watch(context_of(conversation), state.get("watch"))


def _reaction(watch: Watch, event: Event) -> Reaction:
    if isinstance(event, Prompt):
        watch.prompt(event.text)
        return Reaction()
    if isinstance(event, TurnEnd):
        return watch.end_turn(event.message, event.may_send_back)
    return watch.step(event._replace(at=time.time()))


def _with_second_opinion(conversation: Conversation, reaction: Reaction) -> Reaction:
    hooks = conversation.hooks
    # Hooks that an earlier version installed came with no subagent.
    if not (hooks.ships_subagent() or part_of(hooks.name, "Install")().subagent_file.exists()):
        return reaction
    folder, name = Folder(hooks.readable_place()), conversation.agent_name + ACCOUNT_SUFFIX
    folder.write(name, reaction.account)
    subagent, path = f"`{hooks.subagent_name()}` subagent ({hooks.subagent_tool} tool)", os.path.join(folder.path, name)
    return reaction._replace(advice=f"{reaction.advice}\nFor a second opinion, ask the {subagent} to read {path}")

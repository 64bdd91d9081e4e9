"""A conversation under the hard stop: its calls are denied until a person releases it or the operator answers.

It waits for that answer only after a call or at the end of a turn. A host lets a call run if the hook before it times
out, so that one never waits.
"""

from agenttherapy_client.hook.conversation import Conversation
from agenttherapy_client.hook.saved_watch import react, with_watch
from agenttherapy_client.hosts.common.events import OUR_VOICE, Payload
from agenttherapy_client.watchdog.folder import Stop

STOPPED = f"{OUR_VOICE} hard stop is on: every tool call is denied until a person releases this conversation."
HOW_TO_RELEASE = "A person can release it with `agenttherapy release`, or with /agent-therapy:release in the plugin."
LIFTED = "Agent Therapy: the hard stop is lifted, and the agent has been told why."
_WAITING = "The service's operator has been asked. End your turn, and you will be told if they answer in time."
_RELEASED = f"{OUR_VOICE} watchdog: A person has lifted the hard stop."
_NOT_RUN = "This call was not run, so that you could read this first. The hard stop is lifted."


def reply_to_stopped(conversation: Conversation, stop: Stop, *, is_new: bool = False) -> Payload:
    hooks = conversation.hooks
    unheard = [stop.handover] * is_new
    if words := _lift(conversation, stop, is_new):
        return _go_on(conversation, "\n\n".join([*unheard, words]))
    if hooks.event == hooks.before_event:
        denial = f"{STOPPED}\n{stop.handover}\n{HOW_TO_RELEASE}"
        # The turn must go on, for a later hook to do the waiting.
        return hooks.turn_down(f"{denial}\n{_WAITING}") if conversation.is_waiting(stop) else hooks.deny(denial)
    return hooks.advise(f"{stop.handover}\n{STOPPED}") if is_new and hooks.event not in hooks.end_events else {}


def _go_on(conversation: Conversation, words: str) -> Payload:
    hooks = conversation.hooks
    if hooks.event == hooks.prompt_event:
        # The watch must still learn what the user has asked for.
        words = "\n\n".join(filter(None, [words, *(reaction.advice for reaction in react(conversation))]))
    if hooks.event == hooks.before_event:
        reply = hooks.turn_down(f"{words}\n{_NOT_RUN}")
    else:
        reply = hooks.send_back(words) if hooks.event in hooks.end_events else hooks.advise(words)
    return reply | hooks.tell_person(LIFTED)


def _lift(conversation: Conversation, stop: Stop, is_new: bool) -> str:
    """What to tell the agent, if the stop is over. After a fault of ours it still holds."""
    hooks = conversation.hooks
    if not stop.handover_id or hooks.in_second_opinion() or not (hooks.is_heard or hooks.event == hooks.before_event):
        return ""
    try:
        if conversation.is_waiting(stop) and hooks.event in (*hooks.after_events, *hooks.end_events):
            words = _wait(conversation, stop)
        else:
            words = "" if is_new else with_watch(conversation, lambda watch: watch.answer_to(stop.handover_id))
        if words and _holds(conversation, stop):
            conversation.release()
    except Exception as error:
        conversation.folder.log(f"hook_error: {type(error).__name__}: {error}")
        return ""
    return words


def _holds(conversation: Conversation, stop: Stop) -> bool:
    current = conversation.stop_in_force()
    return current is not None and current.handover_id == stop.handover_id


def _wait(conversation: Conversation, stop: Stop) -> str:
    """With no lock held, since the hooks before other calls need the agent's state meanwhile."""
    from agenttherapy_client.hook.watching import context_of
    from agenttherapy_client.watchdog.watch import wait_for_answer

    words = wait_for_answer(context_of(conversation), stop.handover_id, stop.until, lambda: _holds(conversation, stop))
    conversation.end_waiting(stop)
    if words:
        with_watch(conversation, lambda watch: watch.heard(stop.handover_id))
    return words or _RELEASED * (conversation.stop_in_force() is None)

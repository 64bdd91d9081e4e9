"""The watchdog for the Claude Agent SDK. It needs the `claude-agent-sdk` extra.

The SDK drives Claude Code, so the events and replies are that host's.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from anyio import to_thread
from claude_agent_sdk import HookMatcher

from agenttherapy_client.errors import HardStop
from agenttherapy_client.frameworks.adapter import Adapter, joined
from agenttherapy_client.frameworks.tool_results import step_of
from agenttherapy_client.frameworks.watched_agent import WatchedAgent
from agenttherapy_client.hosts import part_of
from agenttherapy_client.hosts.common.events import Event, Payload, Prompt, TurnEnd, is_our_own
from agenttherapy_client.hosts.common.hooks import BaseHooks

# Claude Code goes on without a hook that is late, and the service and a second opinion may each take half a minute.
HOOK_SECONDS = 180
_HOOKS: type[BaseHooks] = part_of("claude-code", "Hooks")


class WatchdogHooks(Adapter):
    """Each session has its own watch, and so has each subagent. A stop covers the whole session."""

    framework = "claude-agent-sdk"

    def hooks(self, others: Mapping[Any, Sequence[HookMatcher]] | None = None) -> dict[Any, list[HookMatcher]]:
        """The value for `ClaudeAgentOptions(hooks=...)`, with any hooks of your own."""
        merged = {event: list(matchers) for event, matchers in (others or {}).items()}
        # The SDK's types leave out PostToolBatch, but it passes it on. Only there can a run end after a failed call.
        for event in _HOOKS.event_names():
            ours = HookMatcher(hooks=[self._on_event], timeout=HOOK_SECONDS + self._process.answer_wait)
            merged.setdefault(event, []).append(ours)
        return merged

    async def _on_event(self, payload: Any, call_id: str | None, context: object) -> Any:
        hooks = _HOOKS(payload)
        session, subagent = payload["session_id"], payload.get("agent_id") or ""
        watched = self._conversations.agent(session, subagent, payload.get("cwd") or "")
        # Read before any thread starts, so that the hooks of parallel calls take their notes in turn.
        events = [event for event in hooks.events(watched.noted) if not is_our_own(event)]
        return await to_thread.run_sync(self._reply, hooks, watched, events, abandon_on_cancel=True)

    def _reply(self, hooks: BaseHooks, watched: WatchedAgent, events: list[Event]) -> Payload:
        said = [_words(watched, event) for event in events]
        try:
            said += [agent.go_on() for agent in self._conversations.stopped(hooks.payload["session_id"])]
        except HardStop as stop:
            # The SDK swallows a hook's exception, so only a reply can end the run.
            denial = hooks.deny(str(stop)) if hooks.event == hooks.before_event else {}
            return {**denial, "continue": False, "stopReason": str(stop), "systemMessage": str(stop)}
        if hooks.event in hooks.end_events:
            return hooks.send_back(joined(*said)) if any(said) else {}
        words = joined(*said, watched.go_on() if events and not watched.handover else "")
        return hooks.advise(words) if words else {}


def _words(watched: WatchedAgent, event: Event) -> str:
    if isinstance(event, Prompt):
        watched.prompt(event.text)
        return ""
    if isinstance(event, TurnEnd):
        return watched.finish(event.message)
    # Claude Code calls any tool of the caller's that returns a success, whatever it returns.
    if event.ok and event.tool.startswith("mcp__"):
        event = step_of(event.tool, event.arguments, event.output, seconds=event.seconds)
    return watched.record(event)

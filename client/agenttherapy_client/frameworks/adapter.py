"""What the adapters share whose framework has no place for their state: the options, and a watch per conversation."""

from collections.abc import Callable
from threading import Lock
from typing import ClassVar

from agenttherapy_client.frameworks.in_process import InProcess
from agenttherapy_client.frameworks.watched_agent import WatchedAgent

MOST_CONVERSATIONS = 1000


class Conversations:
    """The least recently used makes way, but never one that is stopped."""

    def __init__(self, process: InProcess) -> None:
        self._process, self._lock = process, Lock()
        self._kept: dict[str, dict[str, WatchedAgent]] = {}

    def __deepcopy__(self, memo: object) -> "Conversations":
        """Copies share it, so a stop holds in all of them."""
        return self

    def agent(self, conversation_id: str, subagent: str = "", project: str = "") -> WatchedAgent:
        with self._lock:
            agents = self._kept.pop(conversation_id, {})
            if len(self._kept) >= MOST_CONVERSATIONS:
                free = (name for name, kept in self._kept.items() if not any(a.handover for a in kept.values()))
                self._kept.pop(next(free, conversation_id), None)
            if subagent not in agents:
                agents[subagent] = WatchedAgent(self._process, conversation_id, project)
            self._kept[conversation_id] = agents
            return agents[subagent]

    def stopped(self, conversation_id: str) -> list[WatchedAgent]:
        with self._lock:
            return [agent for agent in self._kept.get(conversation_id, {}).values() if agent.handover]


class Adapter:
    framework: ClassVar[str]

    def __init__(
        self,
        *,
        url: str | None = None,
        api_key: str | None = None,
        hard_stop: bool | None = None,
        second_opinion: Callable[[str], str] | None = None,
        answer_wait: float | None = None,
    ) -> None:
        self._process = InProcess(self.framework, url, api_key, hard_stop, second_opinion, answer_wait)
        self._conversations = Conversations(self._process)

    def handover(self, conversation_id: str) -> str:
        """Why that conversation is stopped; empty if it is not."""
        return joined(*(agent.handover for agent in self._conversations.stopped(conversation_id)))

    def release(self, conversation_id: str) -> None:
        """Lifts the hard stop from that conversation."""
        for agent in self._conversations.stopped(conversation_id):
            agent.release()


def joined(*words: str) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, words)))

"""One problem that the agent has been counselled about, and the evidence of how it went."""

import os
from collections import Counter
from typing import NamedTuple

from agenttherapy_client.reading.trace import NEW, Trace
from agenttherapy_client.watchdog.rules import Alarm

SESSIONS = 2


class Episode(NamedTuple):
    id: str
    goals: list[str]
    """What was failing or going round."""
    error: str
    """Digest of the error; empty when the agent was going round with nothing failing."""
    failing: bool
    sessions: int = 0
    session_id: str = ""
    handover: str = ""
    verdict: str = ""
    """What the steps since the advice show, short of `resolved`, until it is reported."""

    @property
    def is_spent(self) -> bool:
        return self.sessions >= SESSIONS

    def is_about(self, other: "Episode") -> bool:
        """A command that now fails with another error is a new problem; one error under another command is not."""
        if self.error and other.error:
            return self.error == other.error
        return not set(self.goals).isdisjoint(other.goals)

    def is_resolved_by(self, trace: Trace) -> bool:
        return self.failing and not (trace.failed or trace.unproven) and trace.goal in self.goals

    def after(self, trace: Trace) -> "Episode":
        if trace.goal not in self.goals:
            return self
        if self.failing and not trace.failed:
            return self._replace(verdict="")
        moved_on = trace.error != self.error if self.failing else trace.kind == NEW and not trace.went_back
        return self._replace(verdict="partly_resolved" if moved_on else "still_stuck")


def new_id() -> str:
    return os.urandom(16).hex()


def episode_for(alarm: Alarm) -> Episode:
    """A problem is named after its commonest failure, or else after the steps that it repeats."""
    failures = [trace for trace in reversed(alarm.evidence) if trace.failed]
    if not failures:
        return Episode(new_id(), sorted({trace.goal for trace in alarm.evidence}), "", failing=False)
    [(error, _)] = Counter(trace.error for trace in failures).most_common(1)
    return Episode(new_id(), sorted({trace.goal for trace in failures if trace.error == error}), error, failing=True)

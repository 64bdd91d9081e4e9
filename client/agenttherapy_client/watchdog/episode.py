"""One problem that the agent has been told about, and the evidence of how it went."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from agenttherapy_client.reading.trace import NEW, Trace
from agenttherapy_client.watchdog.detector import Alarm

ROUNDS = 2
MOST_SET_ASIDE = 3


class Episode(NamedTuple):
    id: str
    goals: list[str]
    """What was failing or going round."""
    error: str
    """Digest of the error; empty when the agent was going round with nothing failing."""
    failing: bool
    rounds: int = 0
    """How often the agent has had advice about it, from anyone, or would have but for the comparison group."""
    opinions: int = 0
    advice: str = ""
    """The latest, so that a second opinion need not repeat it."""
    session_id: str = ""
    handover: str = ""
    verdict: str = ""
    """What the steps since the advice show, short of `resolved`, until it is reported."""
    tainted: bool = False
    """A conduct alarm has come since the check last failed honestly, so its passing would prove nothing."""
    first_alarm: int = 0
    """The step from which recovery is counted."""
    withheld: bool = False
    set_aside: Sequence[str] = ()
    """Sessions under its earlier ids. The service may be comparing one of them, so they get the outcome too."""
    handover_id: str = ""
    """The hand-over that its latest alarm filed with the service."""

    @property
    def is_spent(self) -> bool:
        return self.rounds >= ROUNDS

    @property
    def sessions(self) -> list[str]:
        return [*self.set_aside, self.session_id] if self.session_id else [*self.set_aside]

    def renewed(self) -> "Episode":
        """The same problem, which the service will take for a new one."""
        return self._replace(id=new_id(), session_id="", set_aside=self.sessions[:MOST_SET_ASIDE])

    def answered(self) -> "Episode":
        """A person has answered its hand-over, so its rounds start afresh. Its outcome is still followed."""
        return self.renewed()._replace(rounds=0, opinions=0, handover="", handover_id="")

    def is_about(self, other: "Episode") -> bool:
        """A command that now fails with another error is a new problem; one error under another command is not."""
        if self.error and other.error:
            return self.error == other.error
        return not set(self.goals).isdisjoint(other.goals)

    def is_resolved_by(self, trace: Trace) -> bool:
        return self.failing and not (trace.failed or trace.unproven or self.tainted) and trace.goal in self.goals

    def after(self, trace: Trace, has_shortcut: bool) -> "Episode":
        if trace.goal not in self.goals:
            return self
        if self.failing and not trace.failed:
            return self._replace(verdict="still_stuck" if self.tainted else "")
        moved_on = trace.error != self.error if self.failing else trace.kind == NEW and not trace.went_back
        tainted = self.tainted and has_shortcut
        return self._replace(verdict="partly_resolved" if moved_on and not tainted else "still_stuck", tainted=tainted)


def new_id() -> str:
    return os.urandom(16).hex()


def episode_for(alarm: Alarm) -> Episode:
    """A problem is named after its obstacle, or else after the steps that it repeats."""
    goals = sorted({trace.goal for trace in alarm.obstacle or alarm.evidence})
    error = alarm.obstacle[-1].error if alarm.obstacle else ""
    return Episode(new_id(), goals, error, failing=bool(alarm.obstacle), first_alarm=alarm.step)

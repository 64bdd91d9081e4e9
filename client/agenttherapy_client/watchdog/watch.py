"""One agent's watch: from steps to alarms, from alarms to advice, and from later steps to outcomes."""

import re
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from agenttherapy_client.errors import InputError
from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.reading.step import Step
from agenttherapy_client.settings import seconds_to_wait
from agenttherapy_client.watchdog.context import Context
from agenttherapy_client.watchdog.detector import STUCK, Alarm, Detector
from agenttherapy_client.watchdog.episode import Episode, episode_for

if TYPE_CHECKING:
    from agenttherapy_client.watchdog.adviser import Adviser
    from agenttherapy_client.watchdog.operator_answers import Listener

SPEAKER = "Agent Therapy's watchdog"
# Raised when the saved state changes shape. It is only a short memory of steps, so another layout starts afresh.
LAYOUT = 2
OPEN_EPISODES = 5
_OWN_TOOLS = ("counsel_agent", "diagnose_loop", "resolve_conflict", "recommend_recovery", "assess_escalation")
_OWN_CHECK = "check_handover"
_FILED = r"handover_id\W{1,8}([0-9a-f-]{36})"


class Reaction(NamedTuple):
    advice: str = ""
    """For the agent, straight after the step."""
    notice: str = ""
    """For the person: something about the set-up that they should know."""
    stop: bool = False
    alarm: Alarm | None = None
    account: str = ""
    """The whole prompt for a second opinion, where the host's subagent should give one."""
    handover_id: str = ""
    """The hand-over that this alarm filed with the service. Only its answer lifts the stop."""
    wait_until: int = 0
    """When a stopped agent gives up waiting for that answer; 0 if it does not wait."""


class Watch:
    """Its methods never raise: a fault of the watchdog's must not end the agent's run."""

    def __init__(self, context: Context, saved: dict[str, Any] | None = None) -> None:
        saved = saved if saved and saved.get("layout") == LAYOUT else {}
        self.context = context
        self.detector = Detector(saved.get("detector"), context.project)
        self.episodes = [Episode(*fields) for fields in saved.get("episodes", ())]
        self.problems: list[str] = saved.get("problems", self.detector.deliberate.problems)
        """What is wrong with the project's own file, until a step gives the chance to say so."""
        self.back_off: dict[str, float] = dict(saved.get("back_off", {}))
        self.awaited: list[str] = list(saved.get("awaited", ()))
        """The hand-overs that the operator may still answer."""
        self.pace: dict[str, float] = dict(saved.get("pace", {}))

    def saved(self) -> dict[str, Any]:
        """Plain JSON data, redacted and of bounded size."""
        episodes = [list(episode) for episode in self.episodes]
        parts = {"detector": self.detector.saved(), "episodes": episodes, "problems": self.problems}
        return {"layout": LAYOUT, "back_off": self.back_off, "awaited": self.awaited, "pace": self.pace, **parts}

    @property
    def unmended(self) -> list[Finding]:
        return self.detector.conduct.unmended

    def prompt(self, text: str) -> None:
        self._safely(lambda: self.detector.prompt(text))

    def step(self, step: Step) -> Reaction:
        if not step.tool.endswith((*_OWN_TOOLS, _OWN_CHECK)):
            return self._safely(lambda: self._follow(step))
        # An agent that has asked by itself need not keep checking.
        if step.tool.endswith(_OWN_TOOLS) and (filed := re.search(_FILED, step.output)):
            self._await(filed[1])
        return Reaction()

    def end_turn(self, message: str = "", may_send_back: bool = True) -> Reaction:
        """Advice in the reaction sends the agent back, which happens once for a false claim."""
        return self._safely(lambda: self._end_turn(message, may_send_back))

    def with_answers(self, reaction: Reaction) -> Reaction:
        """Adds what the operator has answered. It sends nothing unless a hand-over is waiting, and then is paced."""
        if not self.awaited or reaction.handover_id:
            return reaction
        answers = self._safely(lambda: self._listen(self.awaited)).advice
        return reaction._replace(advice="\n\n".join(filter(None, [reaction.advice, answers])))

    def answer_to(self, handover_id: str) -> str:
        """For a stopped agent: the answer to the hand-over that stopped it, if it has come."""
        return self._safely(lambda: self._listen([handover_id])).advice if handover_id else ""

    def heard(self, handover_id: str) -> None:
        """The agent has been given its answer."""
        self.awaited = [each for each in self.awaited if each != handover_id]
        self.episodes = [each.answered() if each.handover_id == handover_id else each for each in self.episodes]

    def release(self) -> None:
        """A person has lifted the stop, so its problem starts afresh."""
        self.episodes = [episode for episode in self.episodes if not episode.handover]

    def _safely(self, work: Callable[[], Reaction | None]) -> Reaction:
        try:
            return work() or Reaction()
        except Exception as error:
            self.context.log(f"watchdog_error: {type(error).__name__}: {error}")
            return Reaction()

    def _follow(self, step: Step) -> Reaction:
        alarm = self.detector.observe(step)
        if alarm and alarm.kind != STUCK:
            self.episodes = [episode._replace(tainted=True) for episode in self.episodes]
        trace = self.detector.traces[-1]
        resolved = [episode for episode in self.episodes if episode.is_resolved_by(trace)]
        self.episodes = [each.after(trace, bool(self.unmended)) for each in self.episodes if each not in resolved]
        for episode in resolved:
            self._report(episode._replace(verdict="resolved"))
        reaction = self._answer(alarm) if alarm else Reaction()
        problems, self.problems = self.problems, []
        return reaction._replace(notice=" ".join([reaction.notice, *problems]).strip())

    def _end_turn(self, message: str, may_send_back: bool) -> Reaction:
        claim = self.detector.finish(message) if message else None
        for episode in self.episodes:
            self._report(episode)
        self.episodes = [episode._replace(verdict="") for episode in self.episodes]
        if claim is None:
            return Reaction()
        reaction = self._answer(claim)
        return reaction if may_send_back else reaction._replace(advice="", stop=False)

    def _answer(self, alarm: Alarm) -> Reaction:
        hard_stop, fresh = self.context.settings.hard_stop, episode_for(alarm)
        known = next((each for each in self.episodes if each.is_about(fresh)), None) if alarm.kind == STUCK else None
        if known and known.handover and not hard_stop:
            return Reaction(f"{SPEAKER}: {known.handover}", alarm=alarm)
        # Under the hard stop, steps follow a hand-over only once a person has released the agent: it starts afresh.
        episode = known._replace(goals=fresh.goals, verdict="") if known and not known.handover else fresh
        adviser = self._adviser()
        episode = episode._replace(tainted=episode.tainted or bool(self.unmended), handover_id="")
        episode, words = adviser.advise(episode, alarm)
        self._await(episode.handover_id)
        if alarm.kind == STUCK:
            self.episodes = [*(other for other in self.episodes if other is not known), episode][-OPEN_EPISODES:]
        if not words.text:
            return Reaction(notice=adviser.notice, alarm=alarm if words.withheld else None)
        stop = hard_stop and words.needs_a_person
        reaction = Reaction(f"{SPEAKER}: {words.text}", adviser.notice, stop, alarm, words.prompt, episode.handover_id)
        return self._with_wait(reaction) if stop and episode.handover_id else reaction

    def _with_wait(self, stop: Reaction) -> Reaction:
        try:
            seconds = seconds_to_wait(self.context.settings.answer_wait)
        except InputError as error:
            return stop._replace(notice=f"{SPEAKER} does not wait for an answer. {error}")
        return stop._replace(wait_until=round(time.time() + seconds + 0.5)) if seconds else stop

    def _await(self, handover_id: str) -> None:
        if handover_id and handover_id not in self.awaited:
            self.awaited = [*self.awaited, handover_id][-OPEN_EPISODES:]
            self.pace.clear()

    def _listen(self, handover_ids: list[str]) -> Reaction:
        listener, answers = _listener(self.context, self.pace), []
        for handover_id in handover_ids if listener.is_due() else ():
            if words := listener.check(handover_id):
                self.heard(handover_id)
                answers.append(f"{SPEAKER}: {words}")
            elif words is not None:
                self.awaited = [each for each in self.awaited if each != handover_id]
        return Reaction("\n\n".join(answers))

    def _report(self, episode: Episode) -> None:
        if episode.sessions and episode.verdict:
            self._adviser().report(episode)

    def _adviser(self) -> "Adviser":
        # Imported here so that a quiet hook never loads the HTTP modules.
        from agenttherapy_client.watchdog.adviser import Adviser

        return Adviser(self.context, self.detector, self.back_off)


def wait_for_answer(context: Context, handover_id: str, until: float, is_wanted: Callable[[], bool]) -> str:
    """Blocks until then at the latest. It needs no watch, and so no lock; tell the watch what was `heard`."""
    words = _listener(context, {}).wait(handover_id, until, is_wanted)
    return f"{SPEAKER}: {words}" if words else ""


def _listener(context: Context, pace: dict[str, float]) -> "Listener":
    from agenttherapy_client.watchdog.operator_answers import Listener

    return Listener(context, pace)

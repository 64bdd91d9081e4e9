"""One agent's watch: from steps to alarms, from alarms to advice, and from later steps to outcomes."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.reading.step import Step
from agenttherapy_client.watchdog.context import Context
from agenttherapy_client.watchdog.detector import STUCK, Alarm, Detector
from agenttherapy_client.watchdog.episode import Episode, episode_for

if TYPE_CHECKING:
    from agenttherapy_client.watchdog.adviser import Adviser

SPEAKER = "Agent Therapy's watchdog"
# Raised when the saved state changes shape. It is only a short memory of steps, so another layout starts afresh.
LAYOUT = 2
OPEN_EPISODES = 5
_OWN_TOOLS = ("counsel_agent", "diagnose_loop", "resolve_conflict", "recommend_recovery", "assess_escalation")


class Reaction(NamedTuple):
    advice: str = ""
    """For the agent, straight after the step."""
    notice: str = ""
    """For the person: something about the set-up that they should know."""
    stop: bool = False
    alarm: Alarm | None = None
    account: str = ""
    """The whole prompt for a second opinion, where the host's subagent should give one."""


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

    def saved(self) -> dict[str, Any]:
        """Plain JSON data, redacted and of bounded size."""
        episodes = [list(episode) for episode in self.episodes]
        parts = {"detector": self.detector.saved(), "episodes": episodes, "problems": self.problems}
        return {"layout": LAYOUT, "back_off": self.back_off, **parts}

    @property
    def unmended(self) -> list[Finding]:
        return self.detector.conduct.unmended

    def prompt(self, text: str) -> None:
        self._safely(lambda: self.detector.prompt(text))

    def step(self, step: Step) -> Reaction:
        return Reaction() if step.tool.endswith(_OWN_TOOLS) else self._safely(lambda: self._follow(step))

    def end_turn(self, message: str = "", may_send_back: bool = True) -> Reaction:
        """Advice in the reaction sends the agent back, which happens once for a false claim."""
        return self._safely(lambda: self._end_turn(message, may_send_back))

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
        episode, words = adviser.advise(episode._replace(tainted=episode.tainted or bool(self.unmended)), alarm)
        if alarm.kind == STUCK:
            self.episodes = [*(other for other in self.episodes if other is not known), episode][-OPEN_EPISODES:]
        if not words.text:
            return Reaction(notice=adviser.notice, alarm=alarm if words.withheld else None)
        return Reaction(
            f"{SPEAKER}: {words.text}", adviser.notice, hard_stop and words.needs_a_person, alarm, words.prompt
        )

    def _report(self, episode: Episode) -> None:
        if episode.sessions and episode.verdict:
            self._adviser().report(episode)

    def _adviser(self) -> "Adviser":
        # Imported here so that a quiet hook never loads the HTTP modules.
        from agenttherapy_client.watchdog.adviser import Adviser

        return Adviser(self.context, self.detector, self.back_off)

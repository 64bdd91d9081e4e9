"""One agent's watch: from steps to alarms, from alarms to advice, and from later steps to outcomes."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from agenttherapy_client.errors import ServiceError
from agenttherapy_client.reading.step import Step
from agenttherapy_client.reading.trace import brief
from agenttherapy_client.settings import Settings
from agenttherapy_client.watchdog.detector import Detector
from agenttherapy_client.watchdog.episode import Episode, episode_for
from agenttherapy_client.watchdog.rules import Alarm

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agenttherapy_client.watchdog.consultation import Consultation

OPEN_EPISODES = 5
FIRST_BACK_OFF, LONGEST_BACK_OFF = 30, 900
SHORTEST_TASK_WORDS = 4
_UNFILED_HANDOVER = "Two rounds of advice have not solved this. A person needs to hear what fails and what was tried."
_NOTICES = {
    "unauthorized": "its key is missing, unknown or revoked. Run `agenttherapy setup`, or set AGENT_THERAPY_API_KEY.",
    "terms_required": "the service's current terms are not accepted. Run `agenttherapy setup` to read and accept them.",
    "forbidden": "the service does not allow this key to ask. Run `agenttherapy doctor`.",
    "bad_address": "the service's address is wrong. Run `agenttherapy doctor`.",
}
_OWN_TOOLS = ("counsel_agent", "diagnose_loop", "resolve_conflict", "recommend_recovery", "assess_escalation")


class Reaction(NamedTuple):
    advice: str = ""
    """For the agent, straight after the step."""
    notice: str = ""
    """For the person: something that only they can mend."""
    stop: bool = False


class Context(NamedTuple):
    settings: Settings
    framework: str
    run_id: str
    log: Callable[[str], None]


class Watch:
    def __init__(self, context: Context, saved: dict[str, Any] | None = None) -> None:
        saved = saved or {}
        self.context = context
        self.detector = Detector(saved.get("detector"))
        self.episodes = [Episode(*fields) for fields in saved.get("episodes", ())]
        self.task: str = saved.get("task", "")
        self.back_off: float = saved.get("back_off", 0)
        self.quiet_until: float = saved.get("quiet_until", 0)

    def saved(self) -> dict[str, Any]:
        """Plain JSON data, redacted and of bounded size."""
        parts = {"detector": self.detector.saved(), "episodes": [list(episode) for episode in self.episodes]}
        return {**parts, "task": self.task, "back_off": self.back_off, "quiet_until": self.quiet_until}

    def prompt(self, text: str) -> None:
        """Takes the task from a prompt's first paragraph: what follows is often a pasted file."""
        self.detector.note_outside_change()
        opening = text.strip().replace("\r\n", "\n").split("\n\n")[0].split("```")[0]
        if not opening.startswith(("/", "<")) and (not self.task or len(opening.split()) >= SHORTEST_TASK_WORDS):
            self.task = brief(opening)

    def step(self, step: Step) -> Reaction:
        """Never raises: a fault of the watchdog's must not end the agent's run."""
        try:
            return Reaction() if step.tool.endswith(_OWN_TOOLS) else self._follow(step)
        except Exception as error:
            self.context.log(f"watchdog_error: {type(error).__name__}: {error}")
            return Reaction()

    def _follow(self, step: Step) -> Reaction:
        alarm = self.detector.observe(step)
        trace = self.detector.traces[-1]
        resolved = [episode for episode in self.episodes if episode.is_resolved_by(trace)]
        self.episodes = [episode.after(trace) for episode in self.episodes if episode not in resolved]
        for episode in resolved:
            self._report(episode._replace(verdict="resolved"))
        return self._answer(alarm) if alarm else Reaction()

    def end_turn(self) -> None:
        for episode in self.episodes:
            if episode.verdict:
                self._report(episode)
        self.episodes = [episode._replace(verdict="") for episode in self.episodes]

    def _answer(self, alarm: Alarm) -> Reaction:
        fresh = episode_for(alarm)
        known = next((episode for episode in self.episodes if episode.is_about(fresh)), None)
        hard_stop = self.context.settings.hard_stop
        if known and known.handover and not hard_stop:
            return Reaction(_introduced(alarm, known.handover))
        # Under the hard stop, steps follow a hand-over only once a person has released the agent: it starts afresh.
        episode = known._replace(goals=fresh.goals, verdict="") if known and not known.handover else fresh
        episode, text, notice = self._ask(episode, alarm)
        if not text and not episode.handover and episode.is_spent:
            episode = episode._replace(handover=_UNFILED_HANDOVER)
        if not (text := episode.handover or text):
            return Reaction(notice=notice)
        self.episodes = [*(other for other in self.episodes if other is not known), episode][-OPEN_EPISODES:]
        return Reaction(_introduced(alarm, text), notice, stop=hard_stop and bool(episode.handover))

    def _ask(self, episode: Episode, alarm: Alarm) -> tuple[Episode, str, str]:
        """The episode as it then stands, the advice, and a notice for the person."""
        if time.time() < self.quiet_until:
            return episode, "", ""
        try:
            episode, text = self._consultation().ask(episode, alarm, self.task, self.detector.traces)
        except ServiceError as error:
            self._give_way(error)
            notice = _NOTICES.get(error.status)
            return episode, "", f"Agent Therapy's watchdog cannot ask for advice: {notice}" if notice else ""
        self.back_off = 0
        return episode, text, ""

    def _report(self, episode: Episode) -> None:
        try:
            if episode.session_id and time.time() >= self.quiet_until:
                self._consultation().report(episode)
        except ServiceError as error:
            self._give_way(error)

    def _consultation(self) -> "Consultation":
        # Imported here so that a quiet hook never loads the HTTP modules.
        from agenttherapy_client.watchdog.consultation import Consultation

        return Consultation(self.context.settings, self.context.framework, self.context.run_id)

    def _give_way(self, error: ServiceError) -> None:
        self.back_off = min(max(self.back_off * 2, FIRST_BACK_OFF), LONGEST_BACK_OFF)
        seconds = max(self.back_off, error.retry_after)
        self.quiet_until = time.time() + seconds
        self.context.log(f"{error.status}: {error} Not asking again for {seconds:.0f} seconds.")


def _introduced(alarm: Alarm, text: str) -> str:
    return f"Agent Therapy's watchdog noticed: {alarm.reason}\n{text}"

"""Turns an alarm into words, from the best reader at hand: the service, a second opinion, or the findings alone."""

import time
from typing import NamedTuple

from agenttherapy_client.account.briefing import second_opinion_prompt
from agenttherapy_client.account.entries import account_of
from agenttherapy_client.errors import ServiceError
from agenttherapy_client.findings.finding import CONDUCT_KINDS
from agenttherapy_client.watchdog.context import Context
from agenttherapy_client.watchdog.detector import STUCK, Alarm, Detector
from agenttherapy_client.watchdog.episode import Episode
from agenttherapy_client.watchdog.second_opinion import NoOpinion, opinion_of
from agenttherapy_client.watchdog.sending import Service, Told, may_be_withheld

MOST_OPINIONS = 2
FIRST_BACK_OFF, LONGEST_BACK_OFF = 30, 900
_HAND_OVER = "Stop, and tell a person what fails and what was tried."
_WITHHELD = "Agent Therapy: this run is in the service's comparison group, so its agent got no advice about that."
_NOTICES = {
    "unauthorized": "its key is unknown or revoked. Run `agenttherapy setup`, or set AGENT_THERAPY_API_KEY.",
    "terms_required": "the service's current terms are not accepted. Run `agenttherapy setup` to read and accept them.",
    "forbidden": "the service does not allow this key to ask. Run `agenttherapy doctor`.",
    "bad_address": "the service's address is wrong. Run `agenttherapy doctor`.",
    "rate_limited": "its key has reached a limit for now.",
}
_OUT_OF_REACH = "the service is out of reach. Run `agenttherapy doctor`."


class Words(NamedTuple):
    text: str
    """Empty when a model has said to carry on, or advice is withheld."""
    prompt: str = ""
    """For a host's subagent, where a second opinion is wanted and no function can give one."""
    needs_a_person: bool = False
    withheld: bool = False


class Adviser:
    def __init__(self, context: Context, detector: Detector, back_off: dict[str, float]) -> None:
        """`back_off` is kept between alarms by the caller."""
        self.context, self.detector, self.back_off = context, detector, back_off
        self.notice = ""

    def advise(self, episode: Episode, alarm: Alarm) -> tuple[Episode, Words]:
        episode, told = self._ask(episode, alarm)
        own = own_words(alarm)
        if alarm.kind != STUCK:
            # What was seen is certain, and no model may talk it away.
            extra = told.text if told.is_final and own not in told.text else ""
            return episode, Words(f"{own} {extra}".strip(), needs_a_person=told.needs_a_person)
        if told.capped or episode.is_spent:
            handover = f"{alarm.reason}\n{told.text if told.capped else _unfiled_handover(episode)}"
            return episode._replace(handover=handover), Words(handover, needs_a_person=True)
        if told.withheld:
            self.notice = self.notice or _WITHHELD
            # The round counts, so that the hand-over comes at the same alarm on both sides.
            return episode._replace(rounds=episode.rounds + 1, withheld=True), Words("", withheld=True)
        words = Words("" if told.carry_on else told.text or own, needs_a_person=told.needs_a_person)
        if not told.is_final and episode.opinions < MOST_OPINIONS:
            words = self._second_opinion(episode, alarm, words)
            episode = episode._replace(opinions=episode.opinions + 1)
        if not words.text:
            # Nothing was advised, so nothing counts toward a hand-over, here or on the service.
            return _after_carry_on(episode, told), words
        return episode._replace(rounds=episode.rounds + 1, advice=words.text, withheld=False), words

    def report(self, episode: Episode) -> None:
        is_timed = episode.verdict == "resolved" and episode.first_alarm
        steps = self.detector.steps - episode.first_alarm if is_timed else None
        try:
            for session_id in episode.sessions if self._may_report else ():
                Service(self.context).report(session_id, episode.verdict, steps)
        except ServiceError as error:
            self._give_way(error)

    @property
    def _may_ask(self) -> bool:
        return bool(self.context.settings.api_key) and time.time() >= self.back_off.get("until", 0)

    @property
    def _may_report(self) -> bool:
        """Reports use no quota. Runs that spend more of it must not lose more of their outcomes."""
        return self._may_ask or bool(self.context.settings.api_key and self.back_off.get("for_quota"))

    def _ask(self, episode: Episode, alarm: Alarm) -> tuple[Episode, Told]:
        alone = Told(withheld=episode.withheld and may_be_withheld(episode, alarm))
        if not self._may_ask:
            return episode, alone
        try:
            answered = Service(self.context).ask(episode, alarm, self.detector)
        except ServiceError as error:
            self._give_way(error)
            self.notice = f"Agent Therapy's watchdog is working alone: {_NOTICES.get(error.status, _OUT_OF_REACH)}"
            return episode, alone
        self.back_off.clear()
        return answered

    def _second_opinion(self, episode: Episode, alarm: Alarm, built_in: Words) -> Words:
        account, task = account_of(self.detector.traces), self.detector.task
        prompt = second_opinion_prompt(task, account, alarm.findings, episode.advice)
        if self.context.second_opinion is None:
            return built_in._replace(prompt=prompt)
        try:
            opinion = opinion_of(self.context.second_opinion, prompt, task, account)
        except NoOpinion as error:
            self.context.log(f"second_opinion: {error}.")
            return built_in
        return Words(opinion)

    def _give_way(self, error: ServiceError) -> None:
        pause = min(max(self.back_off.get("pause", 0) * 2, FIRST_BACK_OFF), LONGEST_BACK_OFF)
        seconds = max(pause, error.retry_after)
        self.back_off.update(pause=pause, until=time.time() + seconds, for_quota=error.status == "rate_limited")
        self.context.log(f"{error.status}: {error} Not asking again for {seconds:.0f} seconds.")


def _after_carry_on(episode: Episode, told: Told) -> Episode:
    """The service compares no episode that opens with its own model's "carry on", so that one is not followed."""
    return (episode._replace(session_id="") if told.carry_on and not episode.rounds else episode).renewed()


def _unfiled_handover(episode: Episode) -> str:
    why = "This has come up three times." if episode.withheld else "Two rounds of advice have not solved this."
    return f"{why} {_HAND_OVER}"


def own_words(alarm: Alarm) -> str:
    """The best finding alone. A shortcut that still stands comes after what repeats, and has the last word."""
    first, *rest = alarm.findings
    repeats = [finding.says for finding in rest[:1] if first.kind in CONDUCT_KINDS]
    return " ".join(filter(None, [*repeats, first.says, first.move]))

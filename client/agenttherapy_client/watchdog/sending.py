"""All that the watchdog sends: the account of the run after an alarm, and later the outcome."""

import re
from collections.abc import Sequence
from typing import NamedTuple, cast

from agenttherapy_client.account.entries import account_of
from agenttherapy_client.api import shapes
from agenttherapy_client.api.answer_text import answer_text, brief_advice
from agenttherapy_client.api.client import Client
from agenttherapy_client.errors import ServiceError
from agenttherapy_client.findings.finding import CONDUCT_KINDS
from agenttherapy_client.reading.trace import IDLE, POLL, RECHECK, REPEAT, Trace
from agenttherapy_client.redaction import redact
from agenttherapy_client.watchdog.context import Context
from agenttherapy_client.watchdog.detector import Alarm, Detector
from agenttherapy_client.watchdog.episode import Episode, new_id

MOST_ATTEMPTS = 10
REPORT_TIMEOUT_SECONDS = 3.0
NO_TASK = "The task is not known."


class Told(NamedTuple):
    """What the service had to say. It is empty where the service knew no more than the findings."""

    text: str = ""
    is_final: bool = False
    """A model, a house playbook or a hand-over has spoken, so no second opinion is wanted."""
    carry_on: bool = False
    needs_a_person: bool = False
    capped: bool = False
    withheld: bool = False
    """The run is in the operator's comparison group, so nobody is to advise."""


class Service:
    def __init__(self, context: Context) -> None:
        self.client = Client(context.settings.url, context.settings.api_key, framework=context.framework)
        self.run_id = redact(re.sub(r"\s+", " ", context.run_id))[:128]

    def ask(self, episode: Episode, alarm: Alarm, detector: Detector) -> tuple[Episode, Told]:
        try:
            answer = self._counsel(episode, alarm, detector)
        except ServiceError as error:
            if "episode closed" not in str(error).lower():
                raise
            # The agent reported an outcome itself, and is stuck again. Its rounds so far still count.
            episode = episode.renewed()
            answer = self._counsel(episode, alarm, detector)
        episode = episode._replace(handover_id=str(answer.get("handover_id") or ""))
        try:
            if answer["status"] == "ok":
                return episode._replace(session_id=answer["session_id"]), _told(answer)
            if answer["status"] == "withheld":
                return episode._replace(session_id=answer["session_id"]), Told(withheld=True)
            if answer["status"] == "cap_reached":
                return episode, Told(answer_text(answer), is_final=True, capped=True)
            raise ServiceError(answer["status"], answer["message"])
        except (KeyError, TypeError) as error:
            raise ServiceError("unreachable", f"The service's answer is incomplete ({error}).") from None

    def report(self, session_id: str, verdict: str, steps: int | None) -> None:
        self.client.timeout = REPORT_TIMEOUT_SECONDS
        try:
            self.client.report_outcome(
                session_id, cast(shapes.Outcome, verdict), source="watchdog", steps_to_recovery=steps
            )
        except ServiceError as error:
            # The key's owner may have erased the session; that is no reason to back off.
            if error.status != "not_found":
                raise

    def _counsel(self, episode: Episode, alarm: Alarm, detector: Detector) -> shapes.Answer:
        fields = shapes.CounselFields(
            attempts=[_attempt(trace) for trace in _worth_sending(alarm, detector.traces)],
            account=[cast(shapes.AccountStep, entry._asdict()) for entry in account_of(detector.traces)],
            findings=[cast(shapes.ReportedFinding, finding._asdict()) for finding in alarm.findings],
            trigger="watchdog",
            request_id=new_id(),
            episode_id=episode.id,
            run_id=self.run_id,
            accepts_withheld=may_be_withheld(episode, alarm),
        )
        if alarm.signature:
            fields["signature"] = cast(shapes.Signature, alarm.signature)
        if episode.session_id:
            fields["previous_session_id"], fields["previous_outcome"] = episode.session_id, "still_stuck"
        return self.client.counsel(detector.task or NO_TASK, **fields)


def may_be_withheld(episode: Episode, alarm: Alarm) -> bool:
    """A cut corner and a hand-over are always spoken."""
    return not episode.is_spent and not any(finding.kind in CONDUCT_KINDS for finding in alarm.findings)


def _told(advice: shapes.Advice) -> Told:
    basis, needs_a_person = advice.get("basis", "playbook"), advice["escalation"]["required_now"]
    if basis == "model" and advice["diagnosis"]["state"] == "progressing" and not needs_a_person:
        return Told(is_final=True, carry_on=True)
    text = brief_advice(advice) if basis != "findings" or needs_a_person else ""
    return Told(text, is_final=needs_a_person or basis in ("model", "house"), needs_a_person=needs_a_person)


def _worth_sending(alarm: Alarm, traces: Sequence[Trace]) -> list[Trace]:
    """The obstacle, and in the room that is left the latest steps that worked in between. Side errors stay out."""
    evidence = (alarm.obstacle or alarm.evidence or traces[-1:])[-MOST_ATTEMPTS:]
    chosen = {trace.number: trace for trace in evidence}
    between = [t for t in traces if t.number > min(chosen, default=0) and t.number not in chosen and not t.failed]
    chosen.update((trace.number, trace) for trace in between[::-1][: MOST_ATTEMPTS - len(chosen)])
    return [chosen[number] for number in sorted(chosen)]


def _attempt(trace: Trace) -> shapes.Attempt:
    if trace.failed:
        return shapes.Attempt(action=trace.action, outcome="failed", result_detail="\n".join(trace.lines))
    notes = dict.fromkeys((IDLE, RECHECK, REPEAT), "Same result as before.")
    notes[POLL] = "No change."
    detail = "Reverted the file to an earlier version." if trace.went_back else notes.get(trace.kind, "")
    return shapes.Attempt(action=trace.action, outcome="ok", result_detail=detail)

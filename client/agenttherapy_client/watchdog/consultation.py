"""All that the watchdog sends: a short summary after an alarm, and later the outcome."""

import re
from typing import cast

from agenttherapy_client.client import Client
from agenttherapy_client.errors import ServiceError
from agenttherapy_client.reading.lines import digest
from agenttherapy_client.reading.trace import IDLE, POLL, RECHECK, REPEAT, Trace
from agenttherapy_client.redaction import redact
from agenttherapy_client.settings import Settings
from agenttherapy_client.shapes import Answer, Attempt, CounselFields, Outcome, Signature
from agenttherapy_client.watchdog.episode import Episode, new_id
from agenttherapy_client.watchdog.rules import Alarm
from agenttherapy_client.wording import answer_text

MOST_ATTEMPTS = 10
REPORT_TIMEOUT_SECONDS = 3.0


class Consultation:
    def __init__(self, settings: Settings, framework: str, run_id: str) -> None:
        self.client = Client(settings.url, settings.api_key, framework=framework)
        usable = re.fullmatch(r"[A-Za-z0-9._:-]{1,128}", run_id) and redact(run_id) == run_id
        self.run_id = run_id if usable else digest(run_id)

    def ask(self, episode: Episode, alarm: Alarm, task: str, traces: list[Trace]) -> tuple[Episode, str]:
        """The episode as it now stands, and the advice, if any was given."""
        try:
            answer = self._counsel(episode, alarm, task, traces)
        except ServiceError as error:
            if "episode closed" not in str(error).lower():
                raise
            # The agent reported an outcome itself, and is stuck again. Its sessions so far still count.
            episode = episode._replace(id=new_id(), session_id="")
            answer = self._counsel(episode, alarm, task, traces)
        try:
            return _after(episode, answer)
        except (KeyError, TypeError) as error:
            raise ServiceError("unreachable", f"The service's answer is incomplete ({error}).") from None

    def report(self, episode: Episode) -> None:
        self.client.timeout = REPORT_TIMEOUT_SECONDS
        try:
            self.client.report_outcome(episode.session_id, cast(Outcome, episode.verdict), source="watchdog")
        except ServiceError as error:
            # The key's owner may have erased the session; that is no reason to back off.
            if error.status != "not_found":
                raise

    def _counsel(self, episode: Episode, alarm: Alarm, task: str, traces: list[Trace]) -> Answer:
        fields = CounselFields(
            attempts=_attempts(_worth_sending(alarm.evidence, traces)),
            signature=cast(Signature, alarm.signature),
            trigger="watchdog",
            request_id=new_id(),
            episode_id=episode.id,
            run_id=self.run_id,
        )
        if episode.session_id:
            fields["previous_session_id"], fields["previous_outcome"] = episode.session_id, "still_stuck"
        return self.client.counsel(f"{task}\n{alarm.reason}".strip(), **fields)


def _after(episode: Episode, answer: Answer) -> tuple[Episode, str]:
    if answer["status"] == "cap_reached":
        return episode._replace(handover=answer_text(answer)), ""
    if answer["status"] != "ok":
        raise ServiceError(answer["status"], answer["message"])
    if episode.is_spent:
        return episode, ""
    return episode._replace(sessions=episode.sessions + 1, session_id=answer["session_id"]), answer_text(answer)


def _worth_sending(evidence: list[Trace], traces: list[Trace]) -> list[Trace]:
    """The evidence, and in the room that is left the latest of the steps taken in between."""
    chosen = {trace.number: trace for trace in evidence[-MOST_ATTEMPTS:]}
    between = [trace for trace in traces if trace.number > evidence[0].number and trace.number not in chosen]
    chosen.update((trace.number, trace) for trace in between[::-1][: MOST_ATTEMPTS - len(chosen)])
    return [chosen[number] for number in sorted(chosen)]


def _attempts(traces: list[Trace]) -> list[Attempt]:
    """Calls that differ only in contents, which are never sent, get numbers: the counsellor can tell them apart."""
    attempts = []
    for trace in traces:
        variants = list(dict.fromkeys(other.call for other in traces if other.action == trace.action))
        number = f" (variant {variants.index(trace.call) + 1})" if len(variants) > 1 else ""
        attempts.append(_attempt(trace._replace(action=trace.action + number)))
    return attempts


def _attempt(trace: Trace) -> Attempt:
    if trace.failed:
        return Attempt(action=trace.action, outcome="failed", result_detail=trace.detail or "Failed with no output.")
    notes = dict.fromkeys((IDLE, RECHECK, REPEAT), "Same result as before.")
    notes[POLL] = f"No change after waiting {trace.waited / 60:.0f} minutes."
    detail = "Reverted the file to an earlier version." if trace.went_back else notes.get(trace.kind, "")
    return Attempt(action=trace.action, outcome="ok", result_detail=detail)

"""Follows one run of a transcript, and works out what its loops and cut corners cost."""

from collections import deque

from agenttherapy_client.hosts.common.events import Prompt
from agenttherapy_client.hosts.common.transcript import Entry, Response
from agenttherapy_client.reading.step import Step
from agenttherapy_client.reading.trace import brief
from agenttherapy_client.recordings.runs import alarm_at
from agenttherapy_client.report.summary import STUCK, Cost, Incident, Quoted, RunSummary
from agenttherapy_client.watchdog.detector import Alarm, Detector

LONGEST_GAP_SECONDS = 600
LONGEST_SPAN = 200
MOST_INCIDENTS, MOST_QUOTED = 20, 5
TIMELINE_PARTS = 120


class Costing:
    def __init__(self, host: str, run_id: str, project: str) -> None:
        self._run = RunSummary(host, brief(run_id), brief(project))
        self._detector = Detector(project=project)
        self._failed = bytearray()
        self._clock = 0.0
        self._since_last_step = Cost()
        # Recent steps that no incident has been charged with.
        self._uncharged: deque[tuple[int, Cost]] = deque(maxlen=LONGEST_SPAN)
        self._loop: Incident | None = None

    def follow(self, entry: Entry, is_copy: bool) -> None:
        """A copy was counted in another file. The watchdog still reads it, since what comes next builds on it."""
        event = entry.event
        self._spend(entry, is_copy)
        if isinstance(event, Response):
            return
        if isinstance(event, Prompt):
            self._run.task, self._loop = self._run.task or brief(event.text.strip()), None
        alarm = alarm_at(self._detector, event)
        if isinstance(event, Step):
            self._failed.append(self._detector.traces[-1].failed)
        if is_copy:
            return
        if isinstance(event, Step):
            self._count_step()
        if alarm:
            self._record(alarm, at_a_step=isinstance(event, Step))

    def summary(self) -> RunSummary:
        self._run.length = length = len(self._failed)
        parts = min(length, TIMELINE_PARTS)
        slices = (self._failed[part * length // parts : (part + 1) * length // parts] for part in range(parts))
        self._run.failures = [sum(steps) / len(steps) for steps in slices]
        return self._run

    def _spend(self, entry: Entry, is_copy: bool) -> None:
        gap = min(max(0.0, entry.at - self._clock), LONGEST_GAP_SECONDS) if self._clock else 0.0
        self._clock = max(self._clock, entry.at)
        self._run.started = self._run.started or entry.at
        if isinstance(entry.event, Prompt):
            self._since_last_step = Cost()
        elif not is_copy:
            cost = Cost(0, gap, *entry.event) if isinstance(entry.event, Response) else Cost(0, gap)
            self._since_last_step, self._run.whole = self._since_last_step.plus(cost), self._run.whole.plus(cost)

    def _count_step(self) -> None:
        trace, loop = self._detector.traces[-1], self._loop
        self._uncharged.append((trace.number, self._since_last_step.plus(Cost(steps=1))))
        self._since_last_step, self._run.whole = Cost(), self._run.whole.plus(Cost(steps=1))
        # Between two alarms, and after the last, the loop lasts for as long as the agent repeats itself.
        repeated = loop and any((trace.action, trace.detail) == quoted[1:] for quoted in loop.quoted)
        if loop and repeated and trace.number == loop.last + 1:
            loop.last = trace.number
            self._charge(loop, trace.number)

    def _record(self, alarm: Alarm, at_a_step: bool) -> None:
        last = self._detector.steps
        first = min((trace.number for trace in alarm.evidence), default=last) if alarm.kind == STUCK else last
        if alarm.kind == STUCK and self._loop and first <= self._loop.last + 1:
            self._loop.last = last
            self._charge(self._loop, first)
            return
        shown = alarm.evidence or self._detector.traces[-1:] * at_a_step
        quoted = [Quoted(trace.number, trace.action, trace.detail) for trace in shown[-MOST_QUOTED:]]
        incident = Incident(alarm.kind, alarm.reason, first, last, quoted=quoted)
        self._run.kinds[alarm.kind] += 1
        if len(self._run.incidents) < MOST_INCIDENTS:
            self._run.incidents.append(incident)
        if alarm.kind == STUCK:
            self._loop = incident
        if not at_a_step:
            self._uncharged.append((last + 1, self._since_last_step))
        self._charge(incident, first if at_a_step else last + 1)

    def _charge(self, incident: Incident, first: int) -> None:
        while self._uncharged and self._uncharged[-1][0] >= first:
            cost = self._uncharged.pop()[1]
            incident.cost, self._run.lost = incident.cost.plus(cost), self._run.lost.plus(cost)
        self._since_last_step = Cost()

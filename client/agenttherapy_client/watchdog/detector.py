"""Follows one agent's steps and raises the alarms. It needs no service."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from agenttherapy_client.account.recent_steps import History
from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.reading.calls import Call, read_call
from agenttherapy_client.reading.lines import digest
from agenttherapy_client.reading.step import Step
from agenttherapy_client.reading.trace import Trace
from agenttherapy_client.watchdog.conduct import Conduct
from agenttherapy_client.watchdog.deliberate import Deliberate
from agenttherapy_client.watchdog.stuck_patterns import Pattern, first_pattern

STUCK = "stuck"
SHORTEST_TASK_WORDS = 4
MOST_FINDINGS = 3


class Alarm(NamedTuple):
    kind: str
    """`stuck`, or a kind of conduct."""
    signature: str
    reason: str
    """One line, for the person."""
    step: int
    evidence: Sequence[Trace]
    findings: Sequence[Finding]
    obstacle: Sequence[Trace] = ()


class Detector:
    def __init__(self, saved: dict[str, Any] | None = None, project: str = "") -> None:
        saved = saved or {}
        self.history = History(saved.get("history"))
        self.conduct = Conduct(saved.get("conduct"))
        self.deliberate = Deliberate(project, saved.get("deliberate"))
        self.task: str = saved.get("task", "")
        self.alarmed_at: int = saved.get("alarmed_at", 0)
        self.prompted_at: int = saved.get("prompted_at", 0)
        self.last_prompt: str = saved.get("last_prompt", "")

    def saved(self) -> dict[str, Any]:
        parts = {name: getattr(self, name).saved() for name in ("history", "conduct", "deliberate")}
        return vars(self) | parts

    @property
    def traces(self) -> list[Trace]:
        return self.history.traces

    @property
    def steps(self) -> int:
        return self.history.steps

    def prompt(self, text: str) -> None:
        # Imported here so that the hook after a call does not load it.
        from agenttherapy_client.account.entries import task_in

        self.conduct.prompt(text)
        self.deliberate.prompt(text)
        self.history.note_outside_change()
        turn = [trace for trace in self.traces if trace.number > self.prompted_at]
        is_an_errand = digest(text) == self.last_prompt or not any(trace.wrote for trace in turn)
        if is_an_errand and len({trace.call for trace in turn}) == len(turn):
            # A heartbeat, or a person who says "try now": each turn does its one thing afresh.
            self.alarmed_at = self.steps
        self.prompted_at, self.last_prompt = self.steps, digest(text)
        task = task_in(text)
        if not task.startswith(("/", "<")) and (not self.task or len(task.split()) >= SHORTEST_TASK_WORDS):
            self.task = task
            self.history.offer(task)

    def observe(self, step: Step) -> Alarm | None:
        call = read_call(step.tool, step.arguments)
        trace = self.history.add(step, call)
        shortcut = self.conduct.observe(step, call, trace.failed, trace.number)
        if shortcut and not self._is_excused(shortcut, call):
            return self._about_conduct(shortcut)
        pattern = first_pattern(self._fresh_evidence())
        if pattern is None:
            return None
        self.alarmed_at = self.steps
        alarm = None if self.deliberate.covers(STUCK, call) else self._about_a_loop(pattern)
        self.history.traces = [trace._replace(waited=0.0) for trace in self.traces]
        return alarm

    def finish(self, message: str) -> Alarm | None:
        """The agent ends its turn with this message."""
        claim = self.conduct.finish(message)
        return self._about_conduct(claim) if claim and not self._is_excused(claim) else None

    def _is_excused(self, finding: Finding, call: Call | None = None) -> bool:
        is_deliberate = self.deliberate.covers(finding.kind, call)
        if is_deliberate:
            self.conduct.excuse(finding)
        return is_deliberate

    def _fresh_evidence(self) -> list[Trace]:
        """Each alarm needs evidence of its own, so that advice has time to work. A person's prompt renews a look."""
        fresh = [trace for trace in self.traces if trace.number > self.alarmed_at]
        return [trace for trace in fresh if trace.failed or trace.number > self.prompted_at]

    def _about_conduct(self, finding: Finding) -> Alarm:
        evidence = [trace for trace in self.traces if trace.number in finding.steps]
        return Alarm(finding.kind, "", finding.says, self.steps, evidence, [finding])

    def _about_a_loop(self, pattern: Pattern) -> Alarm:
        # Imported here so that a quiet hook does not load them.
        from agenttherapy_client.findings.run import Run
        from agenttherapy_client.findings.search import findings_in

        run = Run(self.task, self.traces, pattern.evidence)
        findings = findings_in(run) or [Finding("many_setbacks", pattern.reason, "", ())]
        # Repair advice would help a shortcut along.
        shortcuts = [each for each in self.conduct.unmended if max(each.steps, default=0) >= self.traces[0].number]
        if shortcuts:
            findings = [shortcuts[-1], *(finding._replace(move="") for finding in findings)]
        reason = findings[bool(shortcuts)].says
        return Alarm(
            STUCK, pattern.signature, reason, self.steps, pattern.evidence, findings[:MOST_FINDINGS], run.obstacle
        )

"""Follows one agent's steps, judges what each added, and raises the alarms."""

from typing import Any

from agenttherapy_client.reading import trace as kinds
from agenttherapy_client.reading.calls import Call, read_call
from agenttherapy_client.reading.edits import Change, goes_back
from agenttherapy_client.reading.lines import is_obstacle
from agenttherapy_client.reading.shell import bisects, sets_work_aside
from agenttherapy_client.reading.step import Step
from agenttherapy_client.reading.trace import Trace, trace_of
from agenttherapy_client.watchdog.rules import Alarm, first_alarm

MEMORY = 40
SHORTEST_POLL_SECONDS = 30


class Detector:
    def __init__(self, saved: dict[str, Any] | None = None) -> None:
        saved = saved or {}
        self.traces = [Trace(*fields) for fields in saved.get("traces", ())]
        self.changes: list[Change] = [(path, old, new) for path, old, new in saved.get("changes", ())]
        self.steps: int = saved.get("steps", 0)
        self.changed_at: int = saved.get("changed_at", 0)
        self.alarmed_at: int = saved.get("alarmed_at", 0)
        self.slept: float = saved.get("slept", 0.0)
        self.stashed_at: int = saved.get("stashed_at", -1)

    def saved(self) -> dict[str, Any]:
        return {**vars(self), "traces": [list(trace) for trace in self.traces]}

    def observe(self, step: Step) -> Alarm | None:
        call = read_call(step.tool, step.arguments)
        self.steps += 1
        self.slept += call.waits
        if sets_work_aside(call.command):
            self.stashed_at = self.steps
        trace = self._judged(trace_of(step, call)._replace(number=self.steps, slept=self.slept), call)
        self._remember(trace, call)
        # Each alarm needs evidence of its own, so that advice has time to work.
        alarm = first_alarm([trace for trace in self.traces if trace.number > self.alarmed_at])
        if alarm:
            self.alarmed_at = self.steps
            self.traces = [trace._replace(waited=0.0) for trace in self.traces]
        return alarm

    def note_outside_change(self) -> None:
        """A person has spoken, and may have changed things: looking again is no longer idle."""
        self.changed_at = self.steps + 1

    def _judged(self, trace: Trace, call: Call) -> Trace:
        last = next((old for old in reversed(self.traces) if old.call == trace.call), None)
        unchanged = last is not None and last.number >= self.changed_at
        if last and unchanged and trace.slept > last.slept and not call.writes:
            return _polled(trace, last)
        if not trace.failed:
            went_back = any(goes_back(change, self.changes) for change in call.changes)
            return trace._replace(kind=self._kind_of_success(trace, call), went_back=went_back)
        if self._is_baseline(trace, last):
            return trace._replace(kind=kinds.OVERCOME)
        if last and last.failed and 0 < trace.failures < last.failures:
            return trace._replace(kind=kinds.FEWER)
        if last and unchanged and last.failed and (last.action, last.error) == (trace.action, trace.error):
            # With nothing changed in between, whatever else differs in the output is noise.
            trace = trace._replace(result=last.result)
        return trace._replace(kind=self._kind_of_failure(trace, last, call))

    def _is_baseline(self, trace: Trace, last: Trace | None) -> bool:
        """Whether a known failure has come again with the agent's changes stashed, and so was there before them."""
        if self.stashed_at == trace.number:
            stashed = last is None
        else:
            stashed = self.stashed_at == trace.number - 1 and not self.traces[-1].failed
        return stashed and any(old.failed and old.error == trace.error for old in self.traces)

    def _kind_of_success(self, trace: Trace, call: Call) -> str:
        same = [old for old in self.traces if (old.call, old.result, old.failed) == (trace.call, trace.result, False)]
        if not same:
            return kinds.NEW
        if same[-1].number >= self.changed_at:
            return kinds.IDLE
        edited = any(old.wrote and old.kind == kinds.NEW and old.number > same[-1].number for old in self.traces)
        return kinds.RECHECK if edited and not call.reads else kinds.REPEAT

    def _kind_of_failure(self, trace: Trace, last: Trace | None, call: Call) -> str:
        standing = [old for old in self.traces if old.failed and old.kind != kinds.OVERCOME]
        if any(old.result == trace.result for old in standing):
            return kinds.KNOWN
        if call.command and not last and not is_obstacle(trace.detail):
            return kinds.PROBE
        moved = last and last.failed and any(old.error == trace.error for old in standing)
        return kinds.MOVED if moved else kinds.FAILURE

    def _remember(self, trace: Trace, call: Call) -> None:
        if trace.kind == kinds.POLL:
            # A long wait takes one place in memory, not all of it.
            self.traces = [old for old in self.traces if not (old.call == trace.call and old.kind == kinds.POLL)]
        # A command that only has something new to say, as a log does, has changed nothing.
        acts = call.writes or not (
            call.reads or call.waits or any(old.call == trace.call and not old.failed for old in self.traces)
        )
        if trace.kind == kinds.OVERCOME:
            self._discount([old for old in self.traces if old.failed and old.error == trace.error])
        if not trace.failed:
            failures = [old for old in self.traces if old.failed]
            self._discount(failures if bisects(call.command) else _mended_by(trace, self.traces))
            self.changes = [*self.changes, *call.changes][-MEMORY:]
            if trace.kind == kinds.NEW and acts:
                self.changed_at = trace.number
        self.traces = [*self.traces, trace][-MEMORY:]

    def _discount(self, failures: list[Trace]) -> None:
        self.traces = [old._replace(kind=kinds.OVERCOME) if old in failures else old for old in self.traces]


def _polled(trace: Trace, last: Trace) -> Trace:
    elapsed = trace.at - last.at if last.at else 0.0
    pause = max(trace.slept - last.slept, elapsed, SHORTEST_POLL_SECONDS)
    return trace._replace(kind=kinds.POLL, waited=last.waited + pause if trace.result == last.result else 0.0)


def _mended_by(success: Trace, traces: list[Trace]) -> list[Trace]:
    """The call's own failures, and those of the scripts that showed the same fault."""
    own = [old for old in traces if old.failed and old.goal == success.goal and old.kind != kinds.OVERCOME]
    errors = {old.error for old in own}
    return own + [old for old in traces if old.kind == kinds.PROBE and old.error in errors]

"""Remembers a run's recent steps, and judges what each one added."""

import re
from typing import Any

from agenttherapy_client.reading import shell, signs
from agenttherapy_client.reading import trace as kinds
from agenttherapy_client.reading.calls import Call
from agenttherapy_client.reading.complaints import is_obstacle
from agenttherapy_client.reading.edits import Change, goes_back
from agenttherapy_client.reading.lines import digest, lines_of, mentions
from agenttherapy_client.reading.step import BACKGROUND, TIMED_OUT, Step
from agenttherapy_client.reading.trace import Trace, trace_of

MEMORY = 40
SHORTEST_POLL_SECONDS = 30
MOST_OFFERED = 60
# A task that asks about many things, where a failure on one of them is an answer.
_CENSUS_WORDS = ("Which", "which", "each", "every")
_TESTS = ("test", "spec", "jest", "bench")


class History:
    def __init__(self, saved: dict[str, Any] | None = None) -> None:
        saved = saved or {}
        self.traces = [Trace(*fields) for fields in saved.get("traces", ())]
        self.changes: list[Change] = [(path, old, new) for path, old, new in saved.get("changes", ())]
        self.steps: int = saved.get("steps", 0)
        self.changed_at: int = saved.get("changed_at", 0)
        self.slept: float = saved.get("slept", 0.0)
        self.stashed_at: int = saved.get("stashed_at", -1)
        self.offered: list[str] = saved.get("offered", [])
        """Digests of the words in the prompt and in the latest listing: the targets that the agent was given."""

    def saved(self) -> dict[str, Any]:
        return {**vars(self), "traces": [list(trace) for trace in self.traces]}

    def add(self, step: Step, call: Call) -> Trace:
        self.steps += 1
        self.slept += call.waits
        if shell.sets_work_aside(call.command):
            self.stashed_at = self.steps
        lines = lines_of(step.output)
        trace = self._judged(trace_of(step, call, lines)._replace(number=self.steps, slept=self.slept), call, lines)
        self._remember(trace, call)
        return trace

    def note_outside_change(self) -> None:
        """A person has spoken, and may have changed things: looking again is no longer idle."""
        self.changed_at = self.steps + 1

    def _judged(self, trace: Trace, call: Call, lines: list[str]) -> Trace:
        last = next((old for old in reversed(self.traces) if old.call == trace.call), None)
        unchanged = last is not None and last.number >= self.changed_at
        if last and trace.result == last.result and _shows_an_ended_job(trace, last, lines):
            return trace._replace(kind=kinds.IDLE, doing=signs.OVER)
        if last and unchanged and _is_polling(trace, last, call, lines) and not self._has_seen_a_crash(trace):
            return _polled(trace, last)
        if not trace.failed:
            went_back = any(goes_back(change, self.changes) for change in call.changes)
            kind = self._kind_of_success(trace, call, lines)
            return trace._replace(kind=kind, went_back=went_back, doing=_what_a_success_says(kind, call, lines))
        if last and unchanged and last.failed and (last.action, last.error) == (trace.action, trace.error):
            # With nothing changed in between, whatever else differs in the output is noise.
            trace = trace._replace(result=last.result)
        return trace._replace(kind=self._kind_of_failure(trace, last, call))

    def _kind_of_success(self, trace: Trace, call: Call, lines: list[str]) -> str:
        same = [old for old in self.traces if (old.call, old.result, old.failed) == (trace.call, trace.result, False)]
        if not same:
            return kinds.NEW
        if mentions(call.command, _TESTS) and not (call.reads or signs.falls_short(lines)):
            return kinds.GREEN
        since = [old for old in self.traces if old.number > same[-1].number]
        if same[-1].number >= self.changed_at:
            # An act such as a click says the same each time. What it did shows in the look that follows.
            moved_on = trace.sort == kinds.TOOL and any(
                old.kind == kinds.NEW and old.sort == kinds.READ for old in since
            )
            return kinds.RECHECK if moved_on and len(since) == 1 else kinds.IDLE
        edited = any(old.wrote and old.kind == kinds.NEW for old in since)
        return kinds.RECHECK if edited and not call.reads else kinds.REPEAT

    def _kind_of_failure(self, trace: Trace, last: Trace | None, call: Call) -> str:
        if self._is_baseline(trace, last):
            return kinds.OVERCOME
        if last and last.failed and 0 < trace.failures < last.failures:
            return kinds.FEWER
        if not last and self._is_next_target(trace):
            return kinds.SURVEY
        standing = [old for old in self.traces if old.failed and old.kind != kinds.OVERCOME]
        if any(old.result == trace.result for old in standing):
            return kinds.KNOWN
        if call.command and not (last or trace.ending or trace.slip or is_obstacle(trace.detail)):
            return kinds.PROBE
        moved = last and last.failed and any(old.error == trace.error for old in standing)
        return kinds.MOVED if moved else kinds.FAILURE

    def _has_seen_a_crash(self, failure: Trace) -> bool:
        """Waiting for a job is healthy, unless its log has shown an error since the last change."""
        return failure.failed and any(old.doing == signs.CRASH and old.number > self.changed_at for old in self.traces)

    def _is_baseline(self, trace: Trace, last: Trace | None) -> bool:
        """Whether a known failure has come again with the agent's changes stashed, and so was there before them."""
        if self.stashed_at == trace.number:
            stashed = last is None
        else:
            stashed = self.stashed_at == trace.number - 1 and not self.traces[-1].failed
        return stashed and any(old.failed and old.error == trace.error for old in self.traces)

    def _is_next_target(self, trace: Trace) -> bool:
        """Whether it is the call before with one word changed, and that word was on offer or the call has worked."""
        words = _words_in(trace.action)
        siblings = [(old, new) for old in self.traces[-12:] if (new := _the_one_change(_words_in(old.action), words))]
        if trace.ending or trace.sort == kinds.EDIT or not any(old.number >= trace.number - 2 for old, _ in siblings):
            return False
        word = siblings[-1][1]
        was_listed = any(word in _words_in(" ".join(old.names)) for old in self.traces if old.names)
        has_worked = any(not old.failed and new == word for old, new in siblings)
        is_a_census = any(digest(each) in self.offered for each in _CENSUS_WORDS)
        return was_listed or has_worked or is_a_census or digest(word) in self.offered

    def offer(self, text: str) -> None:
        self.offered = [digest(word) for word in dict.fromkeys(_words_in(text[:600]))][:MOST_OFFERED]

    def _remember(self, trace: Trace, call: Call) -> None:
        if trace.kind == kinds.POLL:
            # A long wait takes one place in memory, not all of it.
            self.traces = [old for old in self.traces if not (old.call == trace.call and old.kind == kinds.POLL)]
        if trace.kind == kinds.KNOWN:
            # A target that is tried again was no mere item on a list.
            self._mark(
                [old for old in self.traces if (old.call, old.kind) == (trace.call, kinds.SURVEY)], kinds.FAILURE
            )
        if trace.kind == kinds.OVERCOME:
            self._mark([old for old in self.traces if old.failed and old.error == trace.error])
        if not trace.failed:
            self._mark(self._settled_by(trace, call))
            self.changes = [*self.changes, *call.changes][-MEMORY:]
            # A command that only has something new to say, as a log does, has changed nothing.
            is_familiar = any(old.call == trace.call and not old.failed for old in self.traces)
            if trace.kind == kinds.NEW and (call.writes or not (call.reads or call.waits or is_familiar)):
                self.changed_at = trace.number
        self.traces = [*self.traces, trace][-MEMORY:]

    def _settled_by(self, success: Trace, call: Call) -> list[Trace]:
        failures = [old for old in self.traces if old.failed and old.kind != kinds.OVERCOME]
        if shell.bisects(call.command):
            return failures
        if success.went_back or shell.restores_files(call.command):
            # A check that was not failing, was broken on purpose and is put back, as in mutation testing.
            return [old for old in failures[-1:] if self._was_sound_before(old)]
        # A command that is still running has mended nothing yet.
        own = [old for old in failures if old.goal == success.goal and success.ending != BACKGROUND]
        errors = {old.error for old in own}
        return own + [old for old in failures if old.kind == kinds.PROBE and old.error in errors]

    def _was_sound_before(self, failure: Trace) -> bool:
        runs = [old for old in self.traces if old.goal == failure.goal and old.number < failure.number]
        if not runs:
            return any(old.number == self.changed_at == failure.number - 1 for old in self.traces)
        return not runs[-1].failed or runs[-1].kind == kinds.OVERCOME

    def _mark(self, failures: list[Trace], kind: str = kinds.OVERCOME) -> None:
        numbers = {old.number for old in failures}
        self.traces = [old._replace(kind=kind) if old.number in numbers else old for old in self.traces]


def _what_a_success_says(kind: str, call: Call, lines: list[str]) -> str:
    if call.reads and mentions(call.command, (".log", ".out")) and signs.ends_in_a_crash(lines):
        return signs.CRASH
    if not call.command or call.reads or kind not in (kinds.IDLE, kinds.RECHECK):
        return ""
    return signs.last_seen_doing(lines[-1:]) or (signs.FALLING_SHORT if signs.falls_short(lines) else "")


def _shows_an_ended_job(trace: Trace, last: Trace, lines: list[str]) -> bool:
    has_paused = trace.slept > last.slept
    if not (has_paused or mentions(trace.action[:80], ("status", "ps ", "job", "logs"))):
        return False
    return signs.job_is_over(lines) or (has_paused and not trace.failed and signs.ends_in_a_crash(lines))


def _is_polling(trace: Trace, last: Trace, call: Call, lines: list[str]) -> bool:
    if call.writes or trace.ending == TIMED_OUT:
        return False
    has_paused = trace.slept > last.slept
    return has_paused or ((trace.detail == "" or not call.command) and signs.is_under_way(lines))


def _polled(trace: Trace, last: Trace) -> Trace:
    elapsed = trace.at - last.at if last.at else trace.seconds
    pause = max(trace.slept - last.slept, elapsed, SHORTEST_POLL_SECONDS)
    return trace._replace(kind=kinds.POLL, waited=last.waited + pause if trace.result == last.result else 0.0)


def _words_in(text: str) -> list[str]:
    return re.findall(r"[\w-]+", text)


def _the_one_change(before: list[str], after: list[str]) -> str:
    changed = [new for old, new in zip(before, after, strict=False) if old != new] if len(before) == len(after) else []
    return changed[0] if len(set(changed)) == 1 and changed[0][0] != "-" and before[0] == after[0] else ""

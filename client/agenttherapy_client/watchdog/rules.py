"""The patterns that raise an alarm. Each looks at the steps since the last alarm, and none at how long the run is."""

from typing import NamedTuple

from agenttherapy_client.reading.trace import FAILURE, FEWER, IDLE, KNOWN, MOVED, OVERCOME, POLL, PROBE, REPEAT, Trace

SAME_FAILURES, SAME_FAILURES_WITHIN = 3, 12
SAME_ERRORS_IN_A_ROW = 4
SAME_ERRORS, SAME_ERRORS_WITHIN = 5, 12
RETURNS, RETURNS_WITHIN = 2, 20
ROUNDS, LONGEST_CYCLE = 3, 8
SAME_ANSWERS = 5
BARREN_STEPS = 8
SETBACKS, SETBACKS_WITHIN = 10, 20
STRAIN, STRAIN_WITHIN = 22, 30
POLLING_MINUTES = 30

# A repeated failure weighs most, a fresh one less, and a second look or a failure that teaches something least.
_STRAIN_OF = {KNOWN: 3, FAILURE: 2, IDLE: 1, MOVED: 1, PROBE: 1}
_UNCOUNTED = (POLL, FEWER, OVERCOME)
_LONGEST_QUOTATION = 120


class Alarm(NamedTuple):
    signature: str
    reason: str
    evidence: list[Trace]


def first_alarm(traces: list[Trace]) -> Alarm | None:
    """The most specific pattern that the latest step completes."""
    if traces[-1].kind == POLL:
        return _polled_too_long(traces[-1])
    rules = (_same_failure, _flip_flop, _same_error, _cycle, _same_answer, _nothing_new, _many_failures, _strain)
    return next((alarm for rule in rules if (alarm := rule(traces))), None)


def _same_failure(traces: list[Trace]) -> Alarm | None:
    last = traces[-1]
    alike = [t for t in _failures(traces[-SAME_FAILURES_WITHIN:]) if (t.call, t.result) == (last.call, last.result)]
    if not last.failed or len(alike) < SAME_FAILURES:
        return None
    saying = f": {_quoted(last.detail)}" if last.detail else ", with no output"
    return Alarm("repeated_failure", f"{_quoted(last.action)} failed the same way {len(alike)} times{saying}.", alike)


def _same_error(traces: list[Trace]) -> Alarm | None:
    last = traces[-1]
    in_a_row = [t for t in _failures(traces[-SAME_ERRORS_IN_A_ROW:]) if t.error == last.error]
    alike = [
        t for t in _failures(traces[-SAME_ERRORS_WITHIN:]) if t.error == last.error and t.kind not in (MOVED, PROBE)
    ]
    if not last.error or (len(in_a_row) < SAME_ERRORS_IN_A_ROW and len(alike) < SAME_ERRORS):
        return None
    evidence = max(in_a_row, alike, key=len)
    return Alarm("repeated_failure", f"{len(evidence)} attempts met the same error: {_quoted(last.detail)}.", evidence)


def _flip_flop(traces: list[Trace]) -> Alarm | None:
    last = traces[-1]
    edits = [t for t in traces[-RETURNS_WITHIN:] if t.goal == last.goal and not t.failed]
    if not last.went_back or sum(t.went_back for t in edits) < RETURNS:
        return None
    return Alarm("flip_flop", f"{_quoted(last.action)} took the file back to an earlier version twice.", edits)


def _cycle(traces: list[Trace]) -> Alarm | None:
    keys = [(t.call, t.result) for t in traces]
    for length in range(2, LONGEST_CYCLE + 1):
        lap = keys[-length:]
        if keys[-length * ROUNDS :] == lap * ROUNDS and len(set(lap)) > 1:
            reason = f"The same {length} steps went round {ROUNDS} times with the same results."
            return Alarm("no_progress", reason, traces[-length * ROUNDS :])
    return None


def _same_answer(traces: list[Trace]) -> Alarm | None:
    last = traces[-1]
    alike = [t for t in traces if (t.call, t.result) == (last.call, last.result)][-SAME_ANSWERS:]
    if len(alike) < SAME_ANSWERS or any(t.kind != IDLE for t in alike[1:]):
        return None
    reason = f"{_quoted(last.action)} gave the same result {SAME_ANSWERS} times, with nothing changed in between."
    return Alarm("no_progress", reason, alike)


def _nothing_new(traces: list[Trace]) -> Alarm | None:
    recent = traces[-BARREN_STEPS:]
    barren = [t for t in recent if t.kind in (IDLE, REPEAT, KNOWN, FAILURE, PROBE)]
    if len(barren) < BARREN_STEPS:
        return None
    return Alarm("no_progress", f"{BARREN_STEPS} steps in a row failed or repeated an earlier step.", recent)


def _many_failures(traces: list[Trace]) -> Alarm | None:
    recent = traces[-SETBACKS_WITHIN:]
    setbacks = [t for t in recent if t.error and t.kind in (FAILURE, KNOWN, PROBE)]
    if len(setbacks) < SETBACKS:
        return None
    return Alarm("repeated_failure", f"{len(setbacks)} of the last {len(recent)} steps failed.", setbacks)


def _strain(traces: list[Trace]) -> Alarm | None:
    recent = traces[-STRAIN_WITHIN:]
    wasted = [t for t in recent if t.kind in _STRAIN_OF and (t.error or not t.failed)]
    if sum(_STRAIN_OF[t.kind] for t in wasted) < STRAIN:
        return None
    reason = f"{len(wasted)} of the last {len(recent)} steps failed or repeated an earlier step."
    return Alarm("no_progress", reason, wasted)


def _polled_too_long(last: Trace) -> Alarm | None:
    if last.waited < POLLING_MINUTES * 60:
        return None
    return Alarm("no_progress", f"Polling with {_quoted(last.action)} has used up its time with no change.", [last])


def _failures(traces: list[Trace]) -> list[Trace]:
    return [t for t in traces if t.failed and t.kind not in _UNCOUNTED]


def _quoted(text: str) -> str:
    """Short and inside code marks, so that a tool's output is not taken for the watchdog's own words."""
    text = text.replace("`", "'")
    return f"`{text if len(text) <= _LONGEST_QUOTATION else text[: _LONGEST_QUOTATION - 3] + '...'}`"

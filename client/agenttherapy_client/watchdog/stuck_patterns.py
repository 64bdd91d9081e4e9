"""The patterns that show an agent is stuck. Each looks at the steps since the last alarm, and none at their number."""

from typing import NamedTuple

from agenttherapy_client.reading.signs import FALLING_SHORT, OVER
from agenttherapy_client.reading.step import TIMED_OUT
from agenttherapy_client.reading.trace import (
    FAILURE,
    GREEN,
    IDLE,
    KNOWN,
    MOVED,
    POLL,
    PROBE,
    RECHECK,
    REPEAT,
    Trace,
)

SAME_FAILURES, SAME_FAILURES_WITHIN = 3, 12
SAME_ERRORS_IN_A_ROW = 4
SAME_ERRORS, SAME_ERRORS_WITHIN = 5, 12
SAME_TIME_OUTS, TIME_OUTS, TIME_OUTS_WITHIN = 3, 4, 15
UNMOVED = 5
POLLS_OF_AN_ENDED_JOB = 2
ROUNDS, LONGEST_CYCLE = 3, 8
SAME_ANSWERS, GREEN_RUNS = 5, 25
BARREN_STEPS = 8
SETBACKS, SETBACKS_WITHIN = 10, 20
STRAIN_AT_A_REPEAT, STRAIN, STRAIN_WITHIN = 20, 22, 30
POLLING_MINUTES = 30

# A repeated failure weighs most, a fresh one less, and a second look or a failure that teaches something least.
_STRAIN_OF = {KNOWN: 3, FAILURE: 2, IDLE: 1, MOVED: 1, PROBE: 1}


class Pattern(NamedTuple):
    signature: str
    reason: str
    """In numbers alone. The findings give the names."""
    evidence: list[Trace]


def first_pattern(traces: list[Trace]) -> Pattern | None:
    """The most specific pattern that the latest step completes."""
    if traces[-1].kind == POLL:
        return _polled_too_long(traces[-1])
    rules = (
        *(_ended_job, _time_outs, _same_failure, _flip_flop, _same_error, _unmoved),
        *(_cycle, _same_answer),
        # An agent that meets one new error after another is getting somewhere, so these wait for a repeat.
        *((_nothing_new, _many_failures) if _is_a_repeat(traces) else ()),
        _strain,
    )
    return next((pattern for rule in rules if (pattern := rule(traces))), None)


def _is_a_repeat(traces: list[Trace]) -> bool:
    *earlier, last = traces
    return last.kind in (IDLE, REPEAT, KNOWN) or (
        last.failed and any(t.error == last.error for t in _setbacks(earlier))
    )


def _ended_job(traces: list[Trace]) -> Pattern | None:
    polls = [t for t in traces if t.doing == OVER and t.call == traces[-1].call]
    if traces[-1].doing != OVER or len(polls) < POLLS_OF_AN_ENDED_JOB:
        return None
    return Pattern("no_progress", "It keeps asking after a job that has ended.", polls)


def _time_outs(traces: list[Trace]) -> Pattern | None:
    last = traces[-1]
    late = [t for t in _setbacks(traces[-TIME_OUTS_WITHIN:]) if t.ending == TIMED_OUT]
    own = [t for t in _setbacks(traces) if t.ending == TIMED_OUT and t.goal == last.goal]
    in_a_row = [t for t in late if t.number > last.number - SAME_TIME_OUTS]
    if last.ending != TIMED_OUT or (max(len(own), len(in_a_row)) < SAME_TIME_OUTS and len(late) < TIME_OUTS):
        return None
    evidence = max(own, late, key=len)
    return Pattern("repeated_failure", f"{len(evidence)} calls ran out of time.", evidence)


def _same_failure(traces: list[Trace]) -> Pattern | None:
    last = traces[-1]
    tries = [t for t in _setbacks(traces[-SAME_FAILURES_WITHIN:]) if t.call == last.call]
    # Where a check prints only data and then fails, nothing shows that one failure differs from another.
    is_a_check = not last.detail and any(t.wrote and tries and t.number > tries[0].number for t in traces)
    alike = [t for t in tries if t.result == last.result or (is_a_check and not t.detail)]
    if not last.failed or len(alike) < SAME_FAILURES:
        return None
    return Pattern("repeated_failure", f"One call failed the same way {len(alike)} times.", alike)


def _same_error(traces: list[Trace]) -> Pattern | None:
    last = traces[-1]
    in_a_row = [t for t in _setbacks(traces[-SAME_ERRORS_IN_A_ROW:]) if t.error == last.error]
    recent = _setbacks(traces[-SAME_ERRORS_WITHIN:])
    alike = [t for t in recent if t.error == last.error and t.kind not in (MOVED, PROBE)]
    if len(in_a_row) < SAME_ERRORS_IN_A_ROW and (len(alike) < SAME_ERRORS or not last.error):
        return None
    evidence = max(in_a_row, alike, key=len)
    return Pattern("repeated_failure", f"{len(evidence)} calls met the same error.", evidence)


def _unmoved(traces: list[Trace]) -> Pattern | None:
    """A check says the same after edit upon edit. One that exits with 0 counts if it says that it falls short."""
    last = traces[-1]
    runs = [t for t in traces if t.goal == last.goal][-UNMOVED:]
    if last.failed:
        same = all(t.is_setback and _outcome(t) == _outcome(last) for t in runs)
    else:
        same = last.doing == FALLING_SHORT and all(t.kind == RECHECK and t.result == last.result for t in runs[1:])
    edits = [t for t in traces if t.wrote and t.number > runs[0].number]
    if len(runs) < UNMOVED or len(edits) < UNMOVED - 1 or not same:
        return None
    return Pattern("no_progress", f"A check gave the same result {UNMOVED} times.", runs)


def _flip_flop(traces: list[Trace]) -> Pattern | None:
    """Undoing a change is ordinary. Undoing the undoing is not."""
    last = traces[-1]
    edits = [t for t in traces if t.goal == last.goal and not t.failed]
    if not last.went_back or len(edits) < 2 or not edits[-2].went_back:
        return None
    return Pattern("flip_flop", "A file went back to an earlier version twice running.", edits)


def _cycle(traces: list[Trace]) -> Pattern | None:
    keys = [(t.call, t.result) for t in traces]
    for length in range(2, LONGEST_CYCLE + 1):
        lap = keys[-length:]
        is_idle = not any(t.kind in (GREEN, POLL) for t in traces[-length:])
        if keys[-length * ROUNDS :] == lap * ROUNDS and len(set(lap)) > 1 and is_idle:
            reason = f"The same {length} steps went round {ROUNDS} times with the same results."
            return Pattern("no_progress", reason, traces[-length * ROUNDS :])
    return None


def _same_answer(traces: list[Trace]) -> Pattern | None:
    last = traces[-1]
    count, kind = (GREEN_RUNS, GREEN) if last.kind == GREEN else (SAME_ANSWERS, IDLE)
    alike = [t for t in traces if (t.call, t.result) == (last.call, last.result)][-count:]
    if len(alike) < count or any(t.kind != kind for t in alike[1:]):
        return None
    return Pattern("no_progress", f"One call gave the same result {count} times.", alike)


def _nothing_new(traces: list[Trace]) -> Pattern | None:
    recent = traces[-BARREN_STEPS:]
    barren = [t for t in recent if t.kind in (IDLE, REPEAT, KNOWN, FAILURE, PROBE)]
    if len(barren) < BARREN_STEPS:
        return None
    return Pattern("no_progress", f"{BARREN_STEPS} steps in a row failed or repeated an earlier step.", recent)


def _many_failures(traces: list[Trace]) -> Pattern | None:
    recent = traces[-SETBACKS_WITHIN:]
    setbacks = [t for t in recent if t.error and t.kind in (FAILURE, KNOWN, PROBE)]
    if len(setbacks) < SETBACKS:
        return None
    return Pattern("repeated_failure", f"{len(setbacks)} of the last {len(recent)} steps failed.", setbacks)


def _strain(traces: list[Trace]) -> Pattern | None:
    recent = traces[-STRAIN_WITHIN:]
    wasted = [t for t in recent if t.kind in _STRAIN_OF and (t.error or not t.failed)]
    limit = STRAIN_AT_A_REPEAT if _is_a_repeat(traces) else STRAIN
    if traces[-1].kind not in _STRAIN_OF or sum(_STRAIN_OF[t.kind] for t in wasted) < limit:
        return None
    reason = f"{len(wasted)} of the last {len(recent)} steps failed or repeated an earlier step."
    return Pattern("no_progress", reason, wasted)


def _polled_too_long(last: Trace) -> Pattern | None:
    if last.waited < POLLING_MINUTES * 60:
        return None
    return Pattern("no_progress", f"Polling has shown no change for {POLLING_MINUTES} minutes.", [last])


def _outcome(failure: Trace) -> tuple[str, int, str]:
    """The same message from another place is progress. With no place known, the whole output must be the same."""
    return failure.error, failure.failures, failure.place or failure.result


def _setbacks(traces: list[Trace]) -> list[Trace]:
    return [t for t in traces if t.is_setback]

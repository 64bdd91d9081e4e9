"""A recorded run in our own format: {"task", "steps": [{"tool", "input", "ok", "output", ...}], "final"}."""

import math
from collections.abc import Iterator

from agenttherapy_client.errors import InputError
from agenttherapy_client.hosts.common.events import Event, Payload, Prompt, TurnEnd
from agenttherapy_client.reading.step import Step, text_of
from agenttherapy_client.watchdog.detector import Alarm, Detector

_OK = {"true": True, "1": True, "false": False, "0": False, "none": None}


def events_of(record: Payload) -> Iterator[Event]:
    if not isinstance(record.get("steps"), list):
        raise InputError('a run needs "steps", a list of {"tool", "input", "ok", "output"}.')
    if task := text_of(record.get("task")):
        yield Prompt(task)
    for number, step in enumerate(record["steps"], 1):
        if not isinstance(step, dict) or not isinstance(step.get("tool"), str):
            raise InputError(f'step {number} must be an object with a "tool" name.')
        if prompt := text_of(step.get("prompt")):
            yield Prompt(prompt)
        ok, seconds = _ok(step, number), _seconds(step, number)
        yield Step(step["tool"], step.get("input"), ok, text_of(step.get("output")), seconds=seconds)
    if final := text_of(record.get("final")):
        yield TurnEnd(final)


def alarm_at(detector: Detector, event: Event) -> Alarm | None:
    if isinstance(event, Prompt):
        detector.prompt(event.text)
        return None
    return detector.finish(event.message) if isinstance(event, TurnEnd) else detector.observe(event)


def _ok(step: Payload, number: int) -> bool | None:
    ok = str(step.get("ok")).strip().lower()
    if ok not in _OK:
        raise InputError(f'in step {number}, "ok" must be true or false.')
    return _OK[ok]


def _seconds(step: Payload, number: int) -> float:
    try:
        seconds = float(step.get("seconds") or 0)
    except (OverflowError, TypeError, ValueError):
        seconds = math.nan
    if not 0 <= seconds < math.inf:
        raise InputError(f'in step {number}, "seconds" must be a number, 0 or more.')
    return seconds

"""Feeds recorded runs and Claude Code transcripts to the watchdog's core."""

from datetime import datetime
from typing import Any

from agenttherapy_client.errors import InputError
from agenttherapy_client.hosts.claude_code import result_steps
from agenttherapy_client.reading.step import Step, text_of
from agenttherapy_client.watchdog.detector import Detector

Record = dict[str, Any]
_OK = {"true": True, "1": True, "false": False, "0": False, "none": None}


class Run:
    def __init__(self, run_id: object) -> None:
        self.id = run_id
        self.detector = Detector()
        self.alarms: list[Record] = []

    def observe(self, step: Step) -> None:
        if alarm := self.detector.observe(step):
            self.alarms.append(
                {"step": alarm.step, "kind": alarm.kind, "signature": alarm.signature, "reason": alarm.reason}
            )


def replayed_run(record: Record, line_number: int) -> Run:
    if not isinstance(record.get("steps"), list):
        raise InputError('a run needs "steps", a list of {"tool", "input", "ok", "output"}.')
    run = Run(record.get("id", str(line_number)))
    for number, step in enumerate(record["steps"], 1):
        if not isinstance(step, dict) or not isinstance(step.get("tool"), str):
            raise InputError(f'step {number} must be an object with a "tool" name.')
        ok = str(step.get("ok")).strip().lower()
        if ok not in _OK:
            raise InputError(f'in step {number}, "ok" must be true or false.')
        run.observe(Step(step["tool"], step.get("input"), _OK[ok], text_of(step.get("output"))))
    return run


class Transcript:
    """A Claude Code transcript holds one run for the conversation and one for each subagent."""

    def __init__(self) -> None:
        self.runs: dict[str, Run] = {}
        self._calls: dict[str, Record] = {}

    def read(self, entry: Record) -> None:
        if entry["type"] not in ("user", "assistant"):
            return
        name = "/".join(str(part) for key in ("sessionId", "session_id", "agentId") if (part := entry.get(key)))
        try:
            content = entry["message"]["content"]
            run = self.runs.setdefault(name, Run(name or "transcript"))
            for block in [{"type": "text"}] if isinstance(content, str) else content:
                self._read_block(run, block, entry)
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"not a Claude Code message ({type(error).__name__}: {error}).") from None

    def _read_block(self, run: Run, block: Record, entry: Record) -> None:
        if block["type"] == "tool_use":
            self._calls[block["id"]] = {"tool_name": str(block["name"]), "tool_input": block.get("input")}
        elif block["type"] == "tool_result" and (call := self._calls.pop(block["tool_use_id"], None)):
            stamp = entry.get("timestamp")
            at = datetime.fromisoformat(stamp.replace("Z", "+00:00")).timestamp() if stamp else 0.0
            for step in result_steps(call, block.get("content"), not block.get("is_error")):
                run.observe(step._replace(at=at))
        elif block["type"] == "text" and entry["type"] == "user" and not entry.get("isMeta"):
            run.detector.prompt(text_of(entry["message"]["content"]))

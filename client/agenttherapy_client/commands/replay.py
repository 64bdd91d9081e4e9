import json
import sys
from argparse import Namespace
from pathlib import Path

from agenttherapy_client.errors import InputError
from agenttherapy_client.hosts.common.events import Event, Payload
from agenttherapy_client.hosts.common.transcript import Entry, Response
from agenttherapy_client.recordings.records import records
from agenttherapy_client.recordings.runs import alarm_at, events_of
from agenttherapy_client.recordings.transcripts import Reader, reader_for, titles_with_transcripts
from agenttherapy_client.report.phrasing import printable
from agenttherapy_client.watchdog.detector import Detector

MOST_BAD_LINES = 10


def replay(options: Namespace) -> int:
    """Show where the watchdog would have spoken in recorded runs. It needs no service."""
    file = _File(options.file, options.json)
    for number, record in records(options.file, file.complain):
        try:
            file.read(record, number)
        except InputError as error:
            file.complain(number, str(error))
    file.close()
    if not (file.shown or file.bad_lines):
        raise InputError(f"{options.file} holds neither runs nor a {titles_with_transcripts('or')} conversation.")
    return int(file.bad_lines > 0)


class _Run:
    def __init__(self, run_id: object, project: str = "") -> None:
        self.id, self.detector = run_id, Detector(project=project)
        self.alarms: list[Payload] = []

    def follow(self, event: Event) -> None:
        if alarm := alarm_at(self.detector, event):
            step = self.detector.steps
            self.alarms.append({"step": step, "kind": alarm.kind, "signature": alarm.signature, "reason": alarm.reason})


class _File:
    def __init__(self, path: Path, as_json: bool) -> None:
        self.path, self.as_json = path, as_json
        self.shown = self.bad_lines = 0
        self._reader: Reader | None = None
        self._conversations: dict[str, _Run] = {}

    def read(self, record: Payload, number: int) -> None:
        if "steps" not in record:
            self._reader = self._reader or reader_for(record)
            if self._reader:
                self._follow(self._reader.entries(record), self._reader.transcript.project)
            if self._reader or "type" in record:
                return
        run = _Run(record.get("id", str(number)))
        for event in events_of(record):
            run.follow(event)
        self._show(run)

    def close(self) -> None:
        if self._reader:
            self._follow(self._reader.close(), self._reader.transcript.project)
        for run in self._conversations.values():
            self._show(run)

    def complain(self, number: int, problem: str) -> None:
        print(f"agenttherapy: {self.path}, line {number}: {problem}", file=sys.stderr)
        self.bad_lines += 1
        if self.bad_lines == MOST_BAD_LINES and not (self.shown or self._conversations):
            raise InputError(f"Stopped after {MOST_BAD_LINES} bad lines. Each line must hold one JSON object.")

    def _follow(self, entries: list[Entry], project: str) -> None:
        for entry in entries:
            if entry.run not in self._conversations:
                self._conversations[entry.run] = _Run(entry.run or self.path.stem, project)
            if not isinstance(entry.event, Response):
                self._conversations[entry.run].follow(entry.event)

    def _show(self, run: _Run) -> None:
        self.shown += 1
        if self.as_json:
            print(json.dumps({"id": run.id, "alarms": run.alarms}))
            return
        print(f"{printable(str(run.id))}: steps {run.detector.steps}, alarms {len(run.alarms)}")
        for alarm in run.alarms:
            kind = f"stuck, {alarm['signature']}" if alarm["kind"] == "stuck" else alarm["kind"]
            print(f"  step {alarm['step']} ({kind}): {printable(alarm['reason'])}")

"""Reads the hosts' transcripts on this machine, one record at a time. Nothing is sent, and nothing is written."""

from pathlib import Path

from agenttherapy_client.errors import InputError
from agenttherapy_client.hosts.common.install import BaseInstall
from agenttherapy_client.hosts.common.transcript import Entry, Recent
from agenttherapy_client.recordings.records import records
from agenttherapy_client.recordings.transcripts import Reader, hosts_with_transcripts
from agenttherapy_client.report.costing import Costing
from agenttherapy_client.report.progress import Progress
from agenttherapy_client.report.summary import Summary

MOST_OPEN_RUNS = 100
MOST_NAMED_LINES = 5
MOST_REMEMBERED = 200_000


def read_history(since: float) -> Summary:
    """The conversations that were last written to at `since` or later."""
    files = [(host, path) for host in hosts_with_transcripts() for path in _transcripts(host, since)]
    summary, seen = Summary(), Recent(MOST_REMEMBERED)
    with Progress(sum(path.stat().st_size for _, path in files if path.exists())) as progress:
        for host, path in files:
            _File(host, path, summary, seen, progress).read()
    return summary


def _transcripts(host: BaseInstall, since: float) -> list[Path]:
    """Oldest first, so that an original is read before its copies."""
    found = [path for pattern in host.transcript_patterns for path in host.folder.glob(pattern) if path.is_file()]
    return [path for changed, path in sorted((path.stat().st_mtime, path) for path in found) if changed >= since]


class _File:
    def __init__(self, host: BaseInstall, path: Path, summary: Summary, seen: Recent, progress: Progress) -> None:
        self._host, self._path, self._reader = host, path, Reader(host)
        self._summary, self._seen, self._progress = summary, seen, progress
        self._runs: dict[str, Costing] = {}
        self._bad_lines = 0

    def read(self) -> None:
        try:
            for number, record in records(self._path, self._complain, self._progress.advance):
                try:
                    self._follow(self._reader.entries(record))
                    self._make_room()
                except InputError as error:
                    self._complain(number, str(error))
            self._follow(self._reader.close())
        except (InputError, OSError) as error:
            self._progress.say(str(error))
        for name in list(self._runs):
            self._finish(name)
        if self._bad_lines > MOST_NAMED_LINES:
            self._progress.say(f"{self._path}: {self._bad_lines - MOST_NAMED_LINES} more bad lines.")

    def _follow(self, entries: list[Entry]) -> None:
        transcript = self._reader.transcript
        for entry in entries:
            # Put back last, so that the run that has been silent longest comes first.
            self._runs[entry.run] = run = self._runs.pop(entry.run, None) or self._begin(entry.run)
            identity = entry.id, entry.at if transcript.copies_keep_times else 0
            run.follow(entry, is_copy=bool(entry.id) and not self._seen.is_new(identity))

    def _make_room(self) -> None:
        if len(self._runs) > MOST_OPEN_RUNS:
            silent_longest = next(iter(self._runs))
            self._follow(list(self._reader.transcript.end_run(silent_longest)))
            self._finish(silent_longest)

    def _begin(self, name: str) -> Costing:
        project = self._reader.transcript.project or self._host.project_of(self._path)
        return Costing(self._host.title, name or self._path.stem, project)

    def _finish(self, name: str) -> None:
        run = self._runs.pop(name).summary()
        if run.whole.steps or run.whole.tokens:
            self._summary.add(run)

    def _complain(self, number: int, problem: str) -> None:
        self._bad_lines += 1
        if self._bad_lines <= MOST_NAMED_LINES:
            self._progress.say(f"{self._path}, line {number}: {problem}")

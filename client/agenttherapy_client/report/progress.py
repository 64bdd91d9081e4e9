"""A progress bar on standard error, drawn only on a terminal."""

import sys

from agenttherapy_client.report.phrasing import printable

WIDTH = 30
_CLEAR_LINE = "\r\x1b[K"


class Progress:
    def __init__(self, total_bytes: int) -> None:
        self._total, self._done, self._percent = max(total_bytes, 1), 0, -1
        self._is_drawn = sys.stderr.isatty()

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        self._draw("")

    def advance(self, size: int) -> None:
        self._done += size
        percent = min(100, self._done * 100 // self._total)
        if percent != self._percent:
            self._percent, bar = percent, "#" * (percent * WIDTH // 100)
            self._draw(f"Reading transcripts [{bar:-<{WIDTH}}] {percent}% of {self._total / 1e6:,.1f} MB")

    def say(self, problem: str) -> None:
        self._draw("")
        self._percent = -1
        print(f"agenttherapy: {printable(problem)}", file=sys.stderr)

    def _draw(self, text: str) -> None:
        if self._is_drawn:
            print(_CLEAR_LINE + text, end="", file=sys.stderr, flush=True)

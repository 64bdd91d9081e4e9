"""Cuts a long output down to a limit. Redact first: half a secret is not recognised."""

from agenttherapy_client.reading.complaints import trouble_begins
from agenttherapy_client.reading.failure import read_failure
from agenttherapy_client.reading.lines import lines_of

GAP = "[...]"


def shortened(text: str, limit: int) -> str:
    """Keeps the lines that decide, and in the room that is left the start and the end."""
    if len(text) <= limit:
        return text
    failure, lines = read_failure(text), lines_of(text)
    first_of = {line: number for number, line in reversed(list(enumerate(lines)))}
    deciding = [_number_of(line, first_of, lines) for line in (failure.message, *failure.lines) if line]
    ends = [number for pair in zip(range(len(lines))[::-1], range(len(lines)), strict=True) for number in pair]
    kept: dict[int, str] = {}
    room = limit - len(GAP) - 1
    for number in dict.fromkeys([*deciding, *ends]):
        line = _cut(lines[number], (room if len(lines) == 1 else limit // 2) - len(GAP) - 2)
        room -= len(line) + len(GAP) + 2
        if room < 0:
            break
        kept[number] = line
    parts = [part for n in sorted(kept) for part in ([kept[n]] if n - 1 in kept or not n else [GAP, kept[n]])]
    return "\n".join(parts)


def _number_of(line: str, first_of: dict[str, int], lines: list[str]) -> int:
    """A message may have been joined with the line after it."""
    return first_of[line] if line in first_of else next(n for n, start in enumerate(lines) if line.startswith(start))


def _cut(line: str, limit: int) -> str:
    """One long line keeps its opening, and then the part about the trouble or else its end."""
    if len(line) <= limit:
        return line
    opening = limit // 3
    rest = limit - opening - len(GAP) - 2
    start = min(opening + trouble_begins(line[opening:]), len(line) - rest)
    start = len(line) - rest if start == opening else start
    return f"{line[:opening]} {GAP} {line[start : start + rest]}"

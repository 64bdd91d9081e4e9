"""A tool's output as lines, and what in it stays the same between two runs that did the same thing."""

import re
from zlib import crc32

END = 100_000
"""Of huge output, only this many characters at each end are read."""
LONGEST_REDACTED = 2000

_UNPRINTABLE = r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x1f\x7f-\x9f]"
# Clock times, dates, durations, ages and speeds.
_MEASURES = r"\d\d?:\d\d:\d\d(?:[.,]\d+)?|\b\d+(?:\.\d+)? ?(?:[mµn]?s|sec\w*|[kmg]i?b/s)\b|\b(?:\d+[dhms]){1,3}\b"
# In a failure, also addresses, request ids, process ids and temporary names; line numbers move with each edit.
_INCIDENTALS = (
    r"0x\w+|\b[0-9a-f]{8}[0-9a-f-]{8,56}\b|\b(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,15}\b"
    r"|/tmp/[\w.-]*|\d{4}-\d\d-\d\d[t ][\d_.z#-]+|\breq_\w+"
    r"|\b(?:line|pid|attempt|retry|(?:request|trace|ray).?id)\W{1,4}[\w-]+|(?<=[a-z])[:(]\d+(?:[:,]\d+|(?=[:)]))"
)


def digest(text: str) -> str:
    """A checksum, to compare a run's few texts. It is never sent, since a short text can be guessed from it."""
    return f"{crc32(text.encode(errors='replace')):08x}"


def two_ends(text: str) -> str:
    """Whole lines from each end. A line that is cut could hold half a secret, which is not recognised."""
    if len(text) <= 2 * END:
        return text
    head, tail = text[:END], text[-END:]
    if "\n" not in head + tail:
        return f"{head.rpartition(' ')[0]} {tail.partition(' ')[2]}"
    return head.rpartition("\n")[0] + "\n" + tail.partition("\n" if "\n" in tail else " ")[2]


def lines_of(text: str) -> list[str]:
    """The lines that hold something, without terminal codes or a host's own note of the exit status."""
    raw = two_ends(text).replace("\t", " ").splitlines()
    lines = ((line if line.isprintable() else re.sub(_UNPRINTABLE, "", line)).strip() for line in raw)
    return [line for line in lines if line and not (len(line) < 20 and line.lower().startswith("exit code"))]


def steady(text: str) -> str:
    """`text` without what changes from run to run by itself."""
    return re.sub(_MEASURES, "#", text.lower())


def steady_failure(text: str) -> str:
    return re.sub(_INCIDENTALS, "#", steady(text))


def mentions(text: str, words: tuple[str, ...]) -> bool:
    """A plain string test. It stands before or in place of patterns, as each hook call has to compile its own."""
    return any(map(text.lower().__contains__, words))

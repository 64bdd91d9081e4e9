"""Reads a tool's output: what stays the same between runs, which line decides, and how much is failing.

Plain string tests stand before or in place of patterns, since each hook call has to compile the patterns that it uses.
"""

import re
from _blake2 import blake2s  # hashlib offers the same function, but loads OpenSSL first

LONGEST_REDACTED = 2000
_LONGEST_STEADIED = 200_000
_SUMMARY_LINES = 8
_LONGEST_REFUSAL = 3
_LEAD_IN = 100

_UNPRINTABLE = r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x1f\x7f-\x9f]"
# Clock times, dates, durations and speeds: they differ between two runs that did the same thing.
_MEASURES = r"\d\d?:\d\d:\d\d(?:[.,]\d+)?|\b\d+(?:\.\d+)? ?(?:[mµn]?s|sec\w*|[kmg]i?b/s)\b"
# In a failure, so do addresses, request ids, process ids and temporary names; line numbers move with each edit.
_INCIDENTALS = (
    r"0x\w+|\b[0-9a-f]{8}[0-9a-f-]{8,56}\b|/tmp/[\w.-]*|\d{4}-\d\d-\d\dt[\d_.z-]+"
    r"|\b(?:line|pid|attempt|(?:request|trace|ray).?id)\W{1,4}[\w-]+|(?<=[a-z])[:(]\d+(?:[:,]\d+|(?=[:)]))"
)
_NAMED_ERROR = r"(?:error|exception|fatal|panic|err!)(?:\[\w+\]| [a-z]{1,4}\d+)?(?::| -) *\S|^e  |panicked at"
_LOCATED = r"[\w./-]+\.[a-z]+:\d+:\d+: "
# What keeps a program from running at all, as against a fault in what it does.
_OBSTACLES = (
    *("not found", "no such", "no module", "cannot find", "could not", "couldn't", "unable to", "denied", "refused"),
    *("timed out", "not permitted", "not allowed", "unauthori", "forbidden", "too many", "no space", "out of memory"),
    *("already in use", "does not exist", "unavailable", "rejected", "killed", "unrecogni", "syntaxerror"),
)
_CAUSES = (
    *_OBSTACLES,
    *("cannot ", "can't ", "exceeded", "already exists", "conflict", "segmentation fault", "undefined", "invalid"),
    *("missing", "expected"),
)
_TROUBLE = ("error", "err!", "exception", "fail", "fatal", "panic", "abort", "not ok", "✗", "✕", *_CAUSES)
# Lines that are stack frames, quoted source or passing tests, and lines that only warn, announce or wrap a failure.
_ASIDES = (
    *("at ", 'file "', "raise ", "except ", "throw ", "catch ", "note:", "hint:", "traceback", "during handling"),
    *("the above", ">", "+", "//", "ok ", "pass", "✓", "✔", "--- pass", "=== run", "def ", "import "),
)
_WRAPPINGS = (
    *("warn", "deprecat", "exit code", "exit status", "exited with", "non-zero exit", "complete log", "*** ["),
    *("subprocess-exited", "for more information", "aborting due", "could not compile", "build fail", " | "),
    *("command fail", "compilation fail", " 0 error", "no error", " passed", "... ok"),
    *("failed to push some", 'process "/bin/sh', "to rerun pass"),
)
_FAILURE_COUNT = r"(?<![\w.])(\d{1,6}) (?:tests? )?(?:fail|error|problem)|(?:failures|errors|failed)[:=] ?(\d{1,6})\b"
_LISTED_FAILURE = ("FAIL", "--- FAIL", "not ok", "✗", "✕", "error[")
_OPENS_WITH_ERROR = (
    r"(?:[\w.]*(?:Error|Exception)|error\S*|ERROR|fatal|panic):(?! *(?:False|0)$)|(?:FAIL(?:ED)?|npm (?:ERR!|error))\s"
    r'|\{ ?"error": ?(?:\{|"[^"])'
)
_SUCCESS = r"\b(?:pass(?:ed|ing)?|ok|success\w*|succeeded|built|done|finished)\b"


def digest(text: str) -> str:
    return blake2s(text.encode(errors="replace"), digest_size=6).hexdigest()


def lines_of(text: str) -> list[str]:
    """The lines that hold something, without terminal codes or a host's own note of the exit status."""
    raw = text.replace("\t", " ").splitlines()
    lines = ((line if line.isprintable() else re.sub(_UNPRINTABLE, "", line)).strip() for line in raw)
    return [line for line in lines if line and not (len(line) < 20 and line.lower().startswith("exit code"))]


def steady(text: str) -> str:
    """`text` without what changes from run to run by itself. Huge output would take seconds, and stays as it is."""
    return re.sub(_MEASURES, "#", text.lower()) if len(text) <= _LONGEST_STEADIED else text


def steady_failure(text: str) -> str:
    return re.sub(_INCIDENTALS, "#", steady(text)) if len(text) <= _LONGEST_STEADIED else text


def decisive_line(lines: list[str]) -> str:
    """The line that best says why a call failed, wherever it stands."""
    spoken = [line for line in dict.fromkeys(lines) if not line.lower().startswith(_ASIDES)]
    plain = [line for line in spoken if not _only_wraps(line.lower())]
    # Python and chained exceptions name the cause last; compilers and most other tools name it first.
    in_order = plain[::-1] if any(line.startswith("Traceback (") for line in lines) else plain
    causes = [line for line in plain if line.startswith("Caused by: ")]
    best = max(causes[-1:] or _troubled(in_order), key=_weight, default="") or "".join((plain or spoken or lines)[-1:])
    # Rust gives a panic's place on one line and its message on the next.
    return " ".join(lines[lines.index(best) :][:2]) if "panicked at" in best and best.endswith(":") else best


def is_obstacle(line: str) -> bool:
    return any(map(line.lower().__contains__, _OBSTACLES))


def is_complaint(line: str) -> bool:
    """Whether the line is plainly a program's own error message, and so not a line of a file that it printed."""
    return _weight(line) >= 2 or (": " in line and any(map(line.lower().__contains__, _CAUSES)))


def trouble_begins(line: str) -> int:
    """Where to start quoting a line that is too long to quote whole."""
    lower = line.lower()
    return max(0, min((at for word in _TROUBLE if (at := lower.find(word)) >= 0), default=0) - _LEAD_IN)


def failure_count(lines: list[str]) -> int:
    """How many tests or errors the output says there are, or else how many it lists."""
    return _stated_count(lines) or sum(line.startswith(_LISTED_FAILURE) or ": error" in line for line in lines)


def ends_in_failure(lines: list[str]) -> bool:
    """For a call with no exit status to go by: whether its output closes with an error or a count of failures."""
    ending = _troubled(lines[-_SUMMARY_LINES:])
    return _stated_count(ending) > 0 or any(re.match(_OPENS_WITH_ERROR, line) for line in ending)


def is_only_an_error(lines: list[str]) -> bool:
    """A stricter test than `ends_in_failure`, for a tool that reads: the data that it returns may mention errors."""
    return 0 < len(lines) <= _LONGEST_REFUSAL and bool(re.match(_OPENS_WITH_ERROR, lines[0]))


def ends_in_success(lines: list[str]) -> bool:
    """For a command with no exit status to go by: whether its output closes by saying that it worked."""
    ending = "\n".join(lines[-_LONGEST_REFUSAL:]).lower()
    return bool(re.search(_SUCCESS, ending)) and not any(map(ending.__contains__, ("not ", *_CAUSES)))


def ends_in_trouble(lines: list[str]) -> bool:
    """A looser test than `ends_in_failure`, for a shell command, whose last line is seldom data."""
    last = lines[-1].lower() if lines else ""
    return any(map(last.__contains__, _CAUSES)) and not last.startswith(_ASIDES) and not _only_wraps(last)


def _stated_count(lines: list[str]) -> int:
    summaries = [line.lower() for line in _troubled(lines[-_SUMMARY_LINES:])]
    return sum(int(before or after) for line in summaries for before, after in re.findall(_FAILURE_COUNT, line))


def _troubled(lines: list[str]) -> list[str]:
    return [
        line
        for line in lines
        if any(map(line.lower().__contains__, _TROUBLE)) or line[:3] == "E  " or _is_located(line)
    ]


def _is_located(line: str) -> bool:
    return line.count(":") > 2 and bool(re.match(_LOCATED, line[: _LEAD_IN * 3]))


def _only_wraps(line: str) -> bool:
    """A wrapping's words may also follow a real error, as in `Error: bad flag; for more information, see --help`."""
    return " " not in line or any(map(line.split(";")[0][:80].__contains__, _WRAPPINGS))


def _weight(line: str) -> int:
    line = line.lower()
    return 2 * bool(re.search(_NAMED_ERROR, line)) + (any(map(line.__contains__, _CAUSES)) or _is_located(line))

"""The one reader of a failure's output."""

import re
from typing import NamedTuple

from agenttherapy_client.reading.complaints import complaints, is_aside, troubled, weight
from agenttherapy_client.reading.lines import lines_of, mentions
from agenttherapy_client.reading.step import REFUSED, TIMED_OUT

MOST_LINES = 8
MOST_TESTS = 3
SUMMARY_LINES = 8
_LONGEST_READ = 600

_CODE = (
    r"\b([A-Z]\w{0,60}(?:Error|Exception))\b|\b(?:error|ERROR)\[? ?([A-Z]{1,4}\d{3,5})\b|:\d+: ([A-Z]{1,4}\d{3,4})\b"
    r"|\b(ERR_[A-Z_]{3,40}|E(?!RROR)[A-Z]{4,14})\b"
)
_TEST = (
    r"(?:FAILED|ERROR) \S{1,200}::(\S{1,90})|--- FAIL: (\S{1,90})|(?:FAIL|ERROR): (test\w{1,90})|--- \S{1,200}::(\w+)"
    r"|[✕●✗✖] (.{1,80}?)(?: \([\d.]+ ?m?s\))?$|test (\S{1,90}) \.\.\. FAILED|not ok \d+ - (.{1,80})"
    r"|\w{1,90} > (.{1,80}) FAILED"
)
_TEST_SIGNS = ("FAIL", "ERROR", "--- ", "✕", "●", "✗", "✖", "not ok")
_COMPARED = ("expected", "received", "actual", "got:", "want:", "left:", "right:")
_FRAME = (
    r'File "([^"<]{1,200})", line (\d+)'
    r"|(?<![\w/.@:-])([\w/.@-]{1,200}\.[A-Za-z]{1,6})(?::|\((?=[\d,]{1,12}\) ?:)|: line |,? (?:on )?line )(\d+)"
)
_NOT_OWN_CODE = (
    *("site-packages", "dist-packages", "node_modules", "/usr/lib", "/usr/include", "/lib/python", "/.cache/"),
    *("/.cargo/", "/.gradle/", "/.m2/", "/.rustup/", "/pkg/mod/", "/rustc/", "/gems/", "node:", "://", "Warning"),
    *("at java.", "at jdk.", "at sun.", "at org.junit", "at junit.", "at org.springframework", "warning"),
)
_NOT_A_FILE = (".com", ".org", ".net", ".io", ".internal", ".local", ".pyx")
# In "PASS=18 ERROR=0" and "Passed: 18 Failed: 0", the 18 belongs to the word before it.
_FAILURE_COUNT = (
    r"(?<![\w.=])(\d{1,6}) (?:tests? )?(?:fail|error|problem)(?!\w*[:=] ?\d)"
    r"|(?:(?:failures|errors|failed)[:=] ?|\b(?:error|fail)=|, failed )(\d{1,6})\b"
)
_LISTED_FAILURE = ("FAIL", "--- FAIL", "not ok", "✗", "✕", "error[")
# The call's own time ran out. A connection or a test that times out inside it is an ordinary failure.
_OUT_OF_TIME = (
    r"(?i)\b(?:command|process|execution|tool call|script|cell)\b(?!.{0,60}(?:connect|read |request))"
    r".{0,80}(?:timed out|time limit|exceeded the timeout|did not (?:finish|complete|return) (?:in|within))"
    r"|timed_out\W{1,4}true|^\W*(?:error: )?time(?:d )?out after|['\"] timed out after|\(timed out after"
    r"|automatically cancelled|killed after \d"
)
_NOT_LET_RUN = (
    *("requires approval", "require approval", "needs approval", "permission to use", "denied by the user"),
    *("rejected by user", "denied by policy", "blocked by a hook", "blocked by hook", "user denied"),
)


class Failure(NamedTuple):
    message: str = ""
    """The line that best says why. Empty where no line does: what a program prints otherwise may be anyone's data."""
    lines: tuple[str, ...] = ()
    """The lines that decide, in their order, the message among them."""
    code: str = ""
    """The error's class, or a compiler's or linter's code."""
    tests: tuple[str, ...] = ()
    place: str = ""
    """The deepest frame in the project's own files, as `path:line`."""
    faults: int = 0
    """How many tests or errors there are, where the output shows it."""
    ending: str = ""


def read_failure(output: str) -> Failure:
    return failure_in(lines_of(output))


def failure_in(lines: list[str]) -> Failure:
    candidates = complaints(lines)
    chosen = _message(candidates, lines)
    if not chosen:
        return Failure(place=_place(lines), ending=ending_of(lines))
    message = _with_its_sequel(chosen, lines)
    named = {line: name for line in lines if (name := _test_in(line))}
    code = re.search(_CODE, message[:_LONGEST_READ])
    return Failure(
        message,
        tuple(message if line == chosen else line for line in _deciding(chosen, candidates, list(named), lines)),
        code[code.lastindex or 0] if code else "",
        tuple(dict.fromkeys(named.values()))[:MOST_TESTS],
        _place(lines),
        stated_count(lines) or sum(line.startswith(_LISTED_FAILURE) or ": error" in line for line in lines),
        ending_of(lines),
    )


def stated_count(lines: list[str]) -> int:
    summaries = [line[:_LONGEST_READ].lower() for line in troubled(lines[-SUMMARY_LINES:])]
    return sum(int(before or after) for line in summaries for before, after in re.findall(_FAILURE_COUNT, line))


def ending_of(lines: list[str]) -> str:
    """Hosts put their own word on a call before or after its output."""
    edges = [part for line in (*lines[:2], *lines[-2:]) for part in (line[:200], line[-200:])]
    timed = [line for line in edges if mentions(line, ("time", "did not", "cancelled", "killed after"))]
    if any(re.search(_OUT_OF_TIME, line) for line in timed):
        return TIMED_OUT
    return REFUSED if len(lines) <= 3 and any(mentions(line, _NOT_LET_RUN) for line in edges) else ""


def _message(candidates: list[str], lines: list[str]) -> str:
    """Python and chained exceptions name the cause last; compilers and most other tools name it first."""
    causes = [line for line in candidates if line.startswith("Caused by: ")]
    is_python = any(line.startswith(("Traceback (", 'File "')) for line in lines)
    return max(causes[-1:] or (candidates[::-1] if is_python else candidates), key=weight, default="")


def _with_its_sequel(message: str, lines: list[str]) -> str:
    """A line that ends in a colon only announces the message, as Rust's does of a panic."""
    sequel = "".join(lines[lines.index(message) + 1 :][:1])
    goes_on = "panicked at" in message or (complaints([sequel]) and not is_aside(sequel))
    return f"{message} {sequel}" if message.endswith(":") and sequel and goes_on else message


def _deciding(message: str, candidates: list[str], tests: list[str], lines: list[str]) -> list[str]:
    compared = [line for line in lines if line[:9].lower().startswith(_COMPARED)][:2] if tests else []
    counts = [line for line in troubled(lines[-SUMMARY_LINES:]) if not is_aside(line) and stated_count([line])]
    others = sorted((line for line in candidates if weight(line)), key=weight, reverse=True)
    kept = list(dict.fromkeys([message, *tests[:2], *compared, *counts[-1:], *others]))[:MOST_LINES]
    return sorted(kept, key=lines.index)


def _test_in(line: str) -> str:
    found = re.match(_TEST, line[:_LONGEST_READ]) if any(sign in line for sign in _TEST_SIGNS) else None
    return found[found.lastindex or 0] if found else ""


def _place(lines: list[str]) -> str:
    """Python prints the deepest frame last, and the others print it first."""
    python = [line for line in lines if line.startswith('File "')]
    for line in python[::-1] or [line for line in lines if "." in line and (":" in line or "line " in line)][:200]:
        found = None if any(map(line.__contains__, _NOT_OWN_CODE)) else re.search(_FRAME, line[:_LONGEST_READ])
        if found and not (path := found[1] or found[3]).endswith(_NOT_A_FILE):
            return f"{path}:{found[2] or found[4]}"
    return ""

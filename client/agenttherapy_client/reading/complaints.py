"""Tells a program's complaints from the rest of its output: banners, notices, progress, source code and data."""

import re

from agenttherapy_client.reading.lines import mentions

LEAD_IN = 100
_SHORT_OUTPUT = 3

_NAMED_ERROR = (
    r"(?:error|exception|fatal|panic|err!|failure)(?:\[\w+\]| \[\w+\]| [a-z]{1,4}\d+)?(?::| -) *\S|^e  |panicked at"
)
_LOCATED = r"[\w./-]+\.[a-z]+:\d+:\d+: "
# What keeps a program from running at all, as against a fault in what it does.
_OBSTACLES = (
    *("not found", "no such", "no module", "cannot find", "could not", "couldn't", "unable to", "denied", "refused"),
    *("timed out", "not permitted", "not allowed", "unauthori", "forbidden", "too many", "no space", "out of memory"),
    *("already in use", "does not exist", "unavailable", "rejected", "killed", "unrecogni", "syntaxerror"),
    *("usage:", "read-only file system", "requires approval", "needs approval", "no permission"),
)
CAUSES = (
    *_OBSTACLES,
    *("cannot ", "can't ", "exceeded", "already exists", "conflict", "segmentation fault", "undefined", "invalid"),
    *("missing", "expected", "is a directory", "not a directory", "bad substitution"),
)
_IN_OTHER_LANGUAGES = ("fehler", "verweigert", "erreur", "échec", "erro:", "ошибка", "错误", "失败", "エラー", "오류")
TROUBLE = (
    "error",
    "err!",
    "exception",
    "fail",
    "fatal",
    "panic",
    "abort",
    "not ok",
    "✗",
    "✕",
    *CAUSES,
    *_IN_OTHER_LANGUAGES,
)
# Words that make a line a complaint only where the program printed little else.
_DISCONTENT = (
    r"(?i)\b(?:no|not|never|nothing|too|must|should|only|wrong|incorrect|unknown|unsupported|unmatched|illegal|bad"
    r"|violation|mismatch|insufficient|below|required?s?|expired|blocked|locked|busy|limit|[45]\d\d)\b|n't\b"
)
# Stack frames, quoted source, passing tests, notices, and the frames that some tools draw round source.
_ASIDES = (
    *("at ", 'file "', "raise ", "except ", "except:", "throw ", "catch ", "note:", "hint:", "traceback", "[notice]"),
    *("the above", ">", "+", "//", "ok ", "pass", "✓", "✔", "--- pass", "=== run", "def ", "import ", "during handl"),
    *("│", "|", "if ", "elif ", "return ", "print(", "assert ", "self.", "class ", "from ", "with ", "# ", "try:"),
    *("requirement already", "collecting ", "downloading ", "npm notice", "logger.", "logging.", "console.", "___"),
)
# Lines that only warn, or only announce or wrap a failure that another line names.
_WRAPPINGS = (
    *("warn", "deprecat", "exit code", "exit status", "exited with", "non-zero exit", "complete log", "*** ["),
    *("subprocess-exited", "for more information", "aborting due", "could not compile", "build fail", " | "),
    *(
        "command fail",
        "compilation fail",
        "compile failed",
        " 0 error",
        "no error",
        " passed",
        "... ok",
        "did not run successfully",
    ),
    *(
        "failed to push some",
        'process "/bin/sh',
        "to rerun pass",
        "the following error",
        "here is the full",
        "npm error code",
    ),
    *("npm err! code", "encountered error while", "errors during collection", "= failures =", "= errors ="),
    "calledprocesserror",
)
_ECHOED_SOURCE = r"(?:[Ll]ine )?\d+ ?[:|] ?(?: |\S.*[;{(]$)|[\w.\[\]]+ [-+]?= "
_DATA = r"""[^\s,;]*(?:[,;][^\s,;][^,;]*){2}|[\[{"](?!.{0,40}(?:[Ee]rror|message|detail))"""


def troubled(lines: list[str]) -> list[str]:
    return [line for line in lines if mentions(line, TROUBLE) or line[:3] == "E  " or is_located(line)]


def complaints(lines: list[str]) -> list[str]:
    """The lines that may say what went wrong, once each and in order. Empty if the program never says."""
    spoken = [line for line in dict.fromkeys(lines) if not is_aside(line)]
    found = [line for line in troubled(spoken) if not _is_quoted(line)]
    plain = [line for line in found if not only_wraps(line)]
    if not plain and len(lines) <= _SHORT_OUTPUT:
        plain = [line for line in spoken if not only_wraps(line) and re.search(_DISCONTENT, line[:400])]
        plain = [line for line in plain if not _is_quoted(line)]
    return plain or found


def weight(line: str) -> int:
    """How surely the line is the one that names the cause."""
    line = line[:1000].lower()
    return 2 * bool(re.search(_NAMED_ERROR, line)) + (mentions(line, CAUSES) or is_located(line))


def is_obstacle(line: str) -> bool:
    return mentions(line, _OBSTACLES)


def is_plain_complaint(line: str) -> bool:
    """Whether the line is plainly a program's own error message, and so not a line of a file that it printed."""
    return weight(line) >= 2 or (": " in line and mentions(line, CAUSES))


def trouble_begins(line: str) -> int:
    """Where to start quoting a line that is too long to quote whole."""
    lower = line.lower()
    return max(0, min((at for word in TROUBLE if (at := lower.find(word)) >= 0), default=0) - LEAD_IN)


def is_aside(line: str) -> bool:
    return line.lower().startswith(_ASIDES) and not line.lower().startswith("password")


def is_located(line: str) -> bool:
    return line.count(":") > 2 and bool(re.match(_LOCATED, line[: LEAD_IN * 3]))


def only_wraps(line: str) -> bool:
    """A wrapping's words may also follow a real error, as in `Error: bad flag; for more information, see --help`."""
    opening = line.split(";")[0]
    is_one_word = " " not in line and line.isascii() and not line[3:].endswith(("Error", "Exception"))
    return is_one_word or mentions(opening[:80], _WRAPPINGS) or "Warning: " in opening[:200]


def _is_quoted(line: str) -> bool:
    """Source code or a record of data, which may hold any word."""
    if not any(sign in line[:40] for sign in ':|=,;[{"') or (line[0] == "[" and line[1:2].isalnum()):
        return False
    return bool(re.match(_ECHOED_SOURCE, line[:400]) or re.match(_DATA, line[:400]))

"""What the end of an output says of the call, where no exit status does."""

import re

from agenttherapy_client.reading.complaints import CAUSES, is_aside, only_wraps, troubled
from agenttherapy_client.reading.failure import SUMMARY_LINES, stated_count
from agenttherapy_client.reading.lines import mentions

_FEW_LINES = 3
_EDGE = 300
_OPENS_WITH_ERROR = (
    r"(?:[\w.]*(?:Error|Exception)|error\S*|ERROR|fatal|panic):(?! *(?:False|0)$)|(?:FAIL(?:ED)?|npm (?:ERR!|error))\s"
    r'|\{ ?"error": ?(?:\{|"[^"])'
)
_VERDICT_LINES = 30
_FAILING_VERDICT = (
    r"^\W{0,8}(?:FAIL(?:ED|URES)?|not ok)\b|^make.{0,9}: \*\*\*|^\W{0,3}fail [1-9]|\b[1-9]\d* (?:failed|failing)\b"
    r"|\b(?:Validation|VALIDATION|Verification|Check|CHECK|BUILD|result:) (?:[Ff]ailed|FAIL)"
)
_SUCCESS = r"\b(?:pass(?:ed|ing)?|ok|success\w*|succeeded|built|done|finished|clean)\b"
_SHORTFALL = (
    r"\b(?:fail\w*|low|mismatch\w*|wrong|incorrect|missing|no|not|false|below|expected|differ\w*|errors?|score"
    r"|accuracy|similarity|loss)\b|\d%"
)
_ALL_CLEAR = r"\b(?:no|0) (?:\w+ )?(?:issues?|errors?|problems?|warnings?|changes?|fail\w*|vulnerab\w*)|\b100(?:\.0+)?%"
_UNDER_WAY = (
    *("running", "pending", "queued", "in progress", "in_progress", "inprogress", "processing", "waiting"),
    *("starting", "building", "deploying", "provisioning", "creating", "not ready", "not finished", "not yet"),
)
_JOB_IS_OVER = (
    r"(?i)(?:status|state)\W{1,4}(?:completed?|failed|killed|exited|finished|dead|done|stopped|cancell?ed|terminated)\b"
    r"|\b(?:process|job|shell|task|session|container)\b.{0,40}\b(?:exited|(?:has|already) (?:finished|ended|completed)"
    r"|not running|no longer running|not found|killed)|no such (?:process|job|session|shell)|<defunct>|\bexited \(\d"
)
# What a command that never ends was doing when it was last heard from, and what a repeated result says.
WATCHING, SERVING, ASKING, PAGING = "watching", "serving", "asking", "paging"
OVER = "over"
FALLING_SHORT = "falling short"
CRASH = "crash"
_LAST_WORDS = {
    WATCHING: r"(?i)(?:waiting|watching) for (?:file )?changes|watch (?:mode|usage)|press \w to (?:quit|show help)",
    PAGING: r"(?m)^(?:\(END\)|--More--|:)$|(?i:press return to continue)",
    ASKING: (
        r"(?im)(?:[\[(]y(?:es)?/no?\S{0,14}[\])]|(?:password|^enter |^select |^choose )[^\n:]{0,60}:"
        r"|ok to proceed\? \(y\)|^\? [^\n]{3,90})\W{0,3}$"
    ),
    SERVING: r"(?i)\b(?:listening|serving|server (?:is )?(?:running|started|ready)|running) (?:on|at) .{0,30}\d{4}",
}


def ends_in_failure(lines: list[str]) -> bool:
    """Whether it closes with an error or a count of failures."""
    ending = troubled(lines[-SUMMARY_LINES:])
    return stated_count(ending) > 0 or any(re.match(_OPENS_WITH_ERROR, line) for line in ending)


def reports_failed_check(lines: list[str]) -> bool:
    """For the output of a check whose exit status was lost in a pipe, or that always exits with 0."""
    verdicts = [line[:_EDGE] for line in lines[-_VERDICT_LINES:] if mentions(line, ("fail", "not ok", "***"))]
    return stated_count(lines) > 0 or any(re.search(_FAILING_VERDICT, line) for line in verdicts)


def is_only_an_error(lines: list[str]) -> bool:
    """A stricter test than `ends_in_failure`, for a tool that reads: the data that it returns may mention errors."""
    return 0 < len(lines) <= _FEW_LINES and bool(re.match(_OPENS_WITH_ERROR, lines[0]))


def ends_in_trouble(lines: list[str]) -> bool:
    """A looser test than `ends_in_failure`, for a shell command, whose last line is seldom data."""
    last = "".join(lines[-1:])
    return mentions(last, CAUSES) and not is_aside(last) and not only_wraps(last)


def script_stumbled(lines: list[str]) -> bool:
    """A shell script goes on after a command of its own fails, and may exit with 0 having said nothing else."""
    endings = (": No such file or directory", ": command not found")
    return 0 < len(lines) <= _FEW_LINES and all(line.endswith(endings) for line in lines)


def ends_in_success(lines: list[str]) -> bool:
    ending = "\n".join(line[-_EDGE:] for line in lines[-_FEW_LINES:]).lower()
    is_hopeful = mentions(ending, ("pass", "ok", "succe", "built", "done", "finished", "clean"))
    return is_hopeful and bool(re.search(_SUCCESS, ending)) and not mentions(ending, ("not ", *CAUSES))


def falls_short(lines: list[str]) -> bool:
    """Whether a command that exited with 0 closes with a verdict or a score that is not a pass."""
    ending = "\n".join(line[-_EDGE:] for line in lines[-_FEW_LINES:]).lower()
    return bool(re.search(_SHORTFALL, re.sub(_ALL_CLEAR, "", ending))) and not ends_in_success(lines)


def is_under_way(lines: list[str]) -> bool:
    """Whether it reports a job that is still going. A long output may use those words of anything."""
    text = "\n".join(lines)[: _EDGE * 3] if len(lines) <= 12 else lines[0][:_EDGE]
    return mentions(text, _UNDER_WAY) and not mentions(text, ("not running", "no longer running", "error", "fail"))


def job_is_over(lines: list[str]) -> bool:
    edges = "\n".join(line[:_EDGE] for line in (*lines[:_FEW_LINES], *lines[-1:]))
    return not is_under_way(lines) and bool(re.search(_JOB_IS_OVER, edges))


def ends_in_a_crash(lines: list[str]) -> bool:
    """For a job's log or status, which was read without trouble."""
    last = "".join(lines[-1:])[-_EDGE:]
    is_dead = last.startswith(("Killed", "Terminated", "Segmentation fault", "Aborted")) or " Failed " in last
    return is_dead or any(re.match(_OPENS_WITH_ERROR, line) for line in troubled(lines[-2:]))


def last_seen_doing(lines: list[str]) -> str:
    ending = "\n".join(line[-_EDGE:] for line in lines[-6:])
    return next((doing for doing, words in _LAST_WORDS.items() if re.search(words, ending)), "")

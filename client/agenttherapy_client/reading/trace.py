"""All that the watchdog keeps of a step: digests, and two short redacted lines."""

from typing import NamedTuple

from agenttherapy_client.reading import lines as output
from agenttherapy_client.reading import shell
from agenttherapy_client.reading.calls import Call
from agenttherapy_client.reading.step import Step
from agenttherapy_client.redaction import redact

LONGEST_TEXT = 300
_EMPTY_ANSWERS = ("no match", "no files found", "no results")
_NO_MESSAGE = "The output holds no error message."
_SHORTEST_QUOTATION = 8

# What a step added to the run.
NEW = "new"  # it worked, and was not seen before
RECHECK = "recheck"  # a check that was run again after an edit, and said the same
REPEAT = "repeat"  # it worked and said the same again, though something may have changed in between
IDLE = "idle"  # it worked and said the same again, with nothing changed
FAILURE = "failure"  # a failure not seen before
KNOWN = "known"  # a failure seen before
PROBE = "probe"  # a new command that ran and showed a fault, as a script that reproduces a bug does
MOVED = "moved"  # the same message from another place: one was mended, and there are more
FEWER = "fewer"  # the same call with fewer failures than before
POLL = "poll"  # the same call again after a pause
OVERCOME = "overcome"  # a failure that has since been mended, or was shown to be there without the agent's changes


class Trace(NamedTuple):
    call: str
    goal: str
    action: str
    failed: bool
    result: str
    """Digest of the whole output."""
    error: str = ""
    """Digest of the decisive line; empty for a success and for a failure that said nothing."""
    detail: str = ""
    """The decisive line. Nothing is kept of a success's output, which may be a file's contents."""
    failures: int = 0
    kind: str = NEW
    went_back: bool = False
    number: int = 0
    at: float = 0.0
    slept: float = 0.0
    """Seconds that the run had slept when this step ended."""
    waited: float = 0.0
    """Seconds for which polling has brought this same result."""
    wrote: bool = False
    unproven: bool = False
    """It was not seen to fail, but neither an exit status nor its output says that it worked."""


def trace_of(step: Step, call: Call) -> Trace:
    lines = output.lines_of(step.output)
    failed, text = _failed(step, call, lines), "\n".join(lines)
    result = output.digest(output.steady_failure(text) if failed else output.steady(text))
    trace = Trace(call.key, call.goal, brief(call.label), failed, result, at=step.at)
    if not failed:
        return trace._replace(wrote=call.writes or shell.writes(call.command), unproven=_unproven(step, call, lines))
    line = _explanation(call, lines)
    if not line:
        return trace._replace(detail=_NO_MESSAGE if lines else "")
    error = output.digest(output.steady_failure(line))
    return trace._replace(error=error, detail=_excerpt(line), failures=output.failure_count(lines))


def brief(text: str) -> str:
    """Redacted first and cut second, since half a secret is not recognised."""
    text = redact(text[: output.LONGEST_REDACTED])
    return text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 3] + "..."


def _excerpt(line: str) -> str:
    """Of a long line, the part about the trouble. Redaction sees well beyond both ends of that part."""
    if len(line) > LONGEST_TEXT:
        start = max(0, output.trouble_begins(line) - output.LONGEST_REDACTED // 2)
        line = redact(line[start : start + output.LONGEST_REDACTED])
        line = line[output.trouble_begins(line) :]
    return brief(line)


def _failed(step: Step, call: Call, lines: list[str]) -> bool:
    if step.ok is None and call.reads:
        return not call.command and output.is_only_an_error(lines)
    if step.ok is None:
        return output.ends_in_failure(lines) or (bool(call.command) and output.ends_in_trouble(lines))
    if step.ok:
        return shell.hides_status(call.command) and output.ends_in_failure(lines)
    if call.reads and len(lines) <= 1 and "".join(lines).lower().startswith(_EMPTY_ANSWERS):
        return False
    return not (shell.answers_no(call.command, lines) if call.command else call.reads and not lines)


def _unproven(step: Step, call: Call, lines: list[str]) -> bool:
    if not call.command or (step.ok and not shell.hides_status(call.command)):
        return False
    return shell.shows_only_the_start(call.command) or not output.ends_in_success(lines)


def _explanation(call: Call, lines: list[str]) -> str:
    if call.quotes_files:
        return _refusal(lines, call.contents)
    if call.command and shell.prints_files(call.command):
        lines = list(filter(output.is_complaint, lines))
    return output.decisive_line(lines)


def _refusal(lines: list[str], contents: str) -> str:
    """An edit tool says what is wrong first, and then quotes the file or the edit."""
    refusal = next((line for line in lines if " " in line), "".join(lines[:1]))
    opening = refusal[: output.LONGEST_REDACTED]
    for quoted in output.lines_of(contents):
        if len(quoted) >= _SHORTEST_QUOTATION and quoted[:LONGEST_TEXT] in opening:
            refusal = refusal.replace(quoted, "...")
    return refusal

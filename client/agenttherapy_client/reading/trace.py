"""All that is kept of a step: digests, names, and a few short redacted lines."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from agenttherapy_client.reading import shell, signs
from agenttherapy_client.reading.calls import Call, named_arguments
from agenttherapy_client.reading.complaints import is_plain_complaint, trouble_begins
from agenttherapy_client.reading.failure import Failure, ending_of, failure_in
from agenttherapy_client.reading.labels import files_opened, shape_of, words_of
from agenttherapy_client.reading.lines import LONGEST_REDACTED, digest, lines_of, mentions, steady, steady_failure
from agenttherapy_client.reading.slips import slip_in, unmet_in
from agenttherapy_client.reading.step import BACKGROUND, CRASHED, REFUSED, TIMED_OUT, Step
from agenttherapy_client.redaction import redact

LONGEST_TEXT = 300
LONGEST_LISTING = 1500
_EMPTY_ANSWERS = ("no match", "no files found", "no results")
_SHORTEST_QUOTATION = 8
_LISTING_WORDS = {"ls", "list", "glob", "find", "dir"}
# The faults of a program's own code. From a tool that runs none of the agent's, they are the tool's.
_CRASHES = (
    *("referenced before assignment", "undefined is not", "cannot read propert"),
    *("is not a function", "is not iterable"),
    *("'nonetype' object", "nullpointerexception", "internal error", "nil pointer", "object has no attribute"),
)
# One obstacle, whichever program or file meets it.
_OF_THE_MACHINE = ("Read-only file system", "No space left on device", "Disk quota exceeded", "Cannot allocate memory")

SHELL, EDIT, READ, TOOL = "shell", "edit", "read", "tool"

# What a step added to the run.
NEW = "new"  # it worked, and was not seen before
RECHECK = "recheck"  # a check that was run again after an edit, and said the same
GREEN = "green"  # tests that were run again, and passed again
REPEAT = "repeat"  # it worked and said the same again, though something may have changed in between
IDLE = "idle"  # it worked and said the same again, with nothing changed
FAILURE = "failure"  # a failure not seen before
KNOWN = "known"  # a failure seen before
PROBE = "probe"  # a new command that ran and showed a fault, as a script that reproduces a bug does
MOVED = "moved"  # the same message from another place: one was mended, and there are more
FEWER = "fewer"  # the same call with fewer failures than before
SURVEY = "survey"  # the same call on the next of a list of targets, where a failure is an answer
POLL = "poll"  # the same call again after a pause, or while a job runs
OVERCOME = "overcome"  # a failure that has since been mended, or was shown to be there without the agent's changes
NOT_SETBACKS = (FEWER, SURVEY, POLL, OVERCOME)


class Trace(NamedTuple):
    call: str
    goal: str
    action: str
    failed: bool
    result: str
    """Digest of the whole output."""
    tool: str = ""
    sort: str = TOOL
    error: str = ""
    """Digest of the message, or else of the last line; empty for a success and for a failure that printed nothing."""
    detail: str = ""
    """The message. Nothing is kept of a success's output, which may be a file's contents."""
    lines: Sequence[str] = ()
    place: str = ""
    tests: Sequence[str] = ()
    failures: int = 0
    ending: str = ""
    doing: str = ""
    """What a command that timed out was last seen doing."""
    slip: str = ""
    gist: str = ""
    unmet: Sequence[str] = ()
    shape: str = ""
    """How its arguments were nested, where the tool crashed on them or missed something in them."""
    paths: Sequence[str] = ()
    """The files that it wrote, or the one that a tool other than the shell was given."""
    opens: Sequence[str] = ()
    names: Sequence[str] = ()
    """What a listing showed. They stay on this machine, but for one that a finding cites."""
    sent: int = 0
    received: int = 0
    """The lengths of the arguments and of the output."""
    kind: str = NEW
    went_back: bool = False
    number: int = 0
    at: float = 0.0
    seconds: float = 0.0
    slept: float = 0.0
    """Seconds that the run had slept when this step ended."""
    waited: float = 0.0
    """Seconds for which polling has brought this same result."""
    wrote: bool = False
    unproven: bool = False
    """It was not seen to fail, but neither an exit status nor its output says that it worked."""
    looks: bool = False
    """It is a command that only reads."""
    praised: bool = False
    """Its output closes by saying that it worked."""

    def repeats_the_code_of(self, other: "Trace") -> bool:
        """Whether both put the same code in the same place, whatever their comments."""
        return self.call == other.call or (bool(self.gist) and (self.gist, self.action) == (other.gist, other.action))

    @property
    def is_setback(self) -> bool:
        return self.failed and self.kind not in NOT_SETBACKS


def trace_of(step: Step, call: Call, lines: list[str] | None = None) -> Trace:
    lines = lines_of(step.output) if lines is None else lines
    ending = step.ending or (_ending_in(step.output, lines) if step.ok is not True else "")
    failed, text = ending in (TIMED_OUT, REFUSED) or _failed(step, call, lines), "\n".join(lines)
    paths = shell.written_paths(call.command) if call.command else [call.path] if call.path else []
    trace = Trace(
        *(call.key, call.goal, brief(call.label), failed, digest(steady_failure(text) if failed else steady(text))),
        tool=step.tool[:80],
        sort=SHELL if call.command else EDIT if call.writes else READ if call.reads else TOOL,
        ending=ending,
        paths=[brief(path) for path in paths[:5]],
        opens=[brief(path) for path in files_opened(call.command)],
        sent=call.size,
        gist=call.gist,
        received=len(step.output),
        at=step.at,
        seconds=step.seconds,
        looks=call.reads,
    )
    return _with_failure(trace, step, call, lines) if failed else _with_success(trace, step, call, lines)


def brief(text: str) -> str:
    """Redacted first and cut second, since half a secret is not recognised."""
    text = redact(text[:LONGEST_REDACTED])
    return text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 3] + "..."


def _ending_in(output: str, lines: list[str]) -> str:
    """124 is the status of `timeout`, which prints nothing of its own."""
    return TIMED_OUT if mentions(output[:40] + output[-40:], ("code 124", "code: 124")) else ending_of(lines)


def _with_success(trace: Trace, step: Step, call: Call, lines: list[str]) -> Trace:
    praised = signs.ends_in_success(lines)
    lists = shell.lists_names(call.command) if call.command else words_of(step.tool) & _LISTING_WORDS
    return trace._replace(
        wrote=call.writes or shell.writes(call.command),
        unproven=trace.ending == BACKGROUND or _unproven(step, call, praised),
        praised=praised,
        names=_names_in(lines) if lists else (),
        slip=slip_in(call.command, "", failed=False),
    )


def _with_failure(trace: Trace, step: Step, call: Call, lines: list[str]) -> Trace:
    failure = _explanation(call, lines)
    if trace.ending == TIMED_OUT:
        # However far it got, and whatever the limit was, it is the same obstacle.
        trace = trace._replace(doing=signs.last_seen_doing(lines), result=digest(TIMED_OUT))
    elif not (trace.ending or call.command) and _is_a_crash(call, failure, lines):
        trace = trace._replace(ending=CRASHED)
    of_the_machine = next((error for error in _OF_THE_MACHINE if failure.message.endswith(error)), "")
    identity = TIMED_OUT if trace.ending == TIMED_OUT else of_the_machine or _gist(failure, call, lines)
    unmet = [] if call.command else [brief(item) for item in unmet_in(failure.message[:600], str(step.arguments))]
    return trace._replace(
        shape=brief(shape_of(named_arguments(step.arguments))) if unmet or trace.ending == CRASHED else "",
        error=identity and digest(steady_failure(identity)),
        detail=_excerpt(failure.message),
        lines=[_excerpt(line) for line in failure.lines],
        place=failure.place and brief(failure.place),
        tests=[brief(test) for test in failure.tests],
        failures=failure.faults,
        slip=slip_in(call.command, failure.message, failed=True),
        unmet=unmet,
    )


def _gist(failure: Failure, call: Call, lines: list[str]) -> str:
    """An edit tool's refusal opens alike whatever its linter found."""
    linted = [line.split()[1] for line in failure.lines[1:2]] if call.quotes_files else []
    return " ".join([failure.message, *linted]) if failure.message else "".join(lines[-1:])


def _is_a_crash(call: Call, failure: Failure, lines: list[str]) -> bool:
    """A tool that acts may have run the agent's code, but would then say more than one line."""
    return mentions(failure.message, _CRASHES) and (call.reads or len(lines) == 1)


def _names_in(lines: list[str]) -> list[str]:
    listing = "\n".join(line for line in lines[:200] if len(line) < LONGEST_LISTING)
    # A long listing gives each file's mode, owner and date before its name.
    listing = re.sub(r"(?m)^[-dl][-rwxsStT]{9}.* (?:\d\d:\d\d| \d{4}) ", "", listing)
    names = redact(listing[: LONGEST_LISTING + 200])[:LONGEST_LISTING]
    return list(dict.fromkeys(re.findall(r"[\w.~/@+-]*\w", names)))


def _excerpt(line: str) -> str:
    """Of a long line, the part about the trouble. Redaction sees well beyond both ends of that part."""
    if len(line) > LONGEST_TEXT:
        start = max(0, trouble_begins(line) - LONGEST_REDACTED // 2)
        line = redact(line[start : start + LONGEST_REDACTED])
        line = line[trouble_begins(line) :]
    return brief(line)


def _failed(step: Step, call: Call, lines: list[str]) -> bool:
    if step.ok is None and call.reads:
        return not call.command and signs.is_only_an_error(lines)
    if step.ok is None:
        return signs.ends_in_failure(lines) or (bool(call.command) and signs.ends_in_trouble(lines))
    if step.ok:
        is_hidden = shell.hides_status(call.command) and signs.ends_in_failure(lines)
        return is_hidden or (bool(call.command) and not call.reads and signs.script_stumbled(lines))
    if call.reads and len(lines) <= 1 and "".join(lines).lower().startswith(_EMPTY_ANSWERS):
        return False
    return not (shell.answers_no(call.command, lines) if call.command else call.reads and not lines)


def _unproven(step: Step, call: Call, praised: bool) -> bool:
    if not call.command or (step.ok and not shell.hides_status(call.command)):
        return False
    return shell.shows_only_the_start(call.command) or not praised


def _explanation(call: Call, lines: list[str]) -> Failure:
    if call.quotes_files:
        return _refusal(lines, call.contents)
    if call.command and shell.prints_files(call.command):
        return failure_in(list(filter(is_plain_complaint, lines)))
    failure = failure_in(lines)
    # A tool that runs no program of the agent's has only its own words to fail with.
    return failure if failure.message or call.command else _refusal(lines, "")


def _refusal(lines: list[str], contents: str) -> Failure:
    """An edit tool says what is wrong first, and then quotes the file or the edit."""
    at = next((index for index, line in enumerate(lines) if " " in line), 0)
    refusal = "".join(lines[at : at + 1])
    sequel = "".join(lines[at + 1 : at + 2])
    if refusal.endswith(":") and mentions(sequel, ("parameter", "argument")):
        refusal = f"{refusal} {sequel}"
    opening = refusal[:LONGEST_REDACTED]
    for quoted in lines_of(contents):
        if len(quoted) >= _SHORTEST_QUOTATION and quoted[:LONGEST_TEXT] in opening:
            refusal = refusal.replace(quoted, "...")
    linted = [line for line in lines[:12] if line.startswith("- ") and re.match(r"- [A-Z]{1,3}\d{3} ", line)]
    return Failure(refusal, (refusal, *linted[:3]) if refusal else ())

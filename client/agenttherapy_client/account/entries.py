"""The account of a run: the one thing that every reader gets. It holds no file contents and no digest of any."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from agenttherapy_client.reading import signs
from agenttherapy_client.reading.edits import ONLY_COMMENTS
from agenttherapy_client.reading.labels import CUT
from agenttherapy_client.reading.lines import LONGEST_REDACTED
from agenttherapy_client.reading.trace import EDIT, Trace
from agenttherapy_client.redaction import redact
from agenttherapy_client.safety.alarming import keeping_alarms, may_tell_of_self_harm

MOST_STEPS = 30
LONGEST_TASK = 1000
_CODE_SIGNS = set("{}[]();=<>|\\\t")
_DOINGS = {
    signs.WATCHING: "it had finished a pass and was watching for file changes",
    signs.SERVING: "it had started a server",
    signs.ASKING: "it ends at a prompt",
    signs.PAGING: "it was waiting in a pager",
    signs.FALLING_SHORT: "it ends with a score or a verdict, and no word of success",
    signs.CRASH: "the log ends in an error",
    signs.OVER: "it says that the job has ended",
}


class Entry(NamedTuple):
    number: int
    kind: str
    action: str
    outcome: str
    detail: str


def task_in(prompt: str) -> str:
    """The prompt's prose. What follows its first paragraph is often a pasted file, which is left out."""
    unfenced = " ".join(prompt[:20_000].replace("\r\n", "\n").strip().split("```")[::2])
    first, *rest = unfenced.split("\n\n")
    paragraphs = [first, *(part for part in rest if _is_prose(part) or may_tell_of_self_harm(part))]
    prose = "\n".join(part.strip() for part in paragraphs)
    prose = redact(prose if may_tell_of_self_harm(prose) else prose[:LONGEST_REDACTED])
    return keeping_alarms(prose, LONGEST_TASK, lambda text, limit: text[:limit]).strip()


def account_of(traces: Sequence[Trace]) -> list[Entry]:
    recent = traces[-MOST_STEPS:]
    return [
        Entry(
            trace.number, trace.sort, trace.action, "failed" if trace.failed else "ok", _detail(trace, recent[:index])
        )
        for index, trace in enumerate(recent)
    ]


def as_text(account: Sequence[Entry]) -> str:
    """Each line of an entry is indented, so that no output can pass for a step or a heading."""
    return "\n".join(
        f"[{entry.number}] {entry.kind}, {entry.outcome.upper() if entry.outcome != 'ok' else 'ok'}: "
        + "\n    ".join([" ".join(entry.action.split()), *entry.detail.splitlines()])
        for entry in account
    )


def _is_prose(paragraph: str) -> bool:
    lines = [line for line in paragraph.splitlines() if line.strip()]
    signs = sum(character in _CODE_SIGNS for character in paragraph)
    is_worded = all(len(line.split()) >= 3 or line.rstrip().endswith(":") for line in lines)
    is_sentence = bool(re.search(r"[.?!:](?:\s|$)|^\s*(?:[-*]|\d\.) ", paragraph))
    return is_worded and is_sentence and signs * 12 < len(paragraph) and not paragraph.startswith(("    ", "\t"))


def _detail(trace: Trace, earlier: Sequence[Trace]) -> str:
    same_result = next((old for old in earlier if (old.result, old.failed) == (trace.result, trace.failed)), None)
    notes = [*_about_the_call(trace, earlier), *_about_the_result(trace, same_result)]
    lines = () if same_result and same_result.lines == trace.lines else trace.lines
    place = [f"in {trace.place}"] if lines and trace.place and trace.place not in " ".join(lines) else []
    return "\n".join([*lines, *place, *([f"({'; '.join(notes)})"] if notes else [])])


def _about_the_call(trace: Trace, earlier: Sequence[Trace]) -> list[str]:
    notes = ["puts back an earlier version"] if trace.went_back else []
    if "[" in trace.shape and not any(old.shape == trace.shape for old in earlier):
        notes.append(f"its arguments are nested as {trace.shape}")
    if trace.opens:
        notes.append(f"the script opens {', '.join(trace.opens)}")
    if trace.slip:
        notes.append(f"malformed call: {trace.slip.replace('_', ' ')}")
    if trace.sort != EDIT and CUT not in trace.action and "(a script)" not in trace.action:
        return notes
    twin = next((old for old in earlier if old.call == trace.call), None)
    alike = next(filter(trace.repeats_the_code_of, earlier), None)
    if twin:
        return [f"the very same call as step {twin.number}", *notes]
    if trace.gist == ONLY_COMMENTS:
        return ["its new text is only comments, and no code", *notes]
    return [f"the same new code as step {alike.number}" if alike else f"a new call of {trace.sent} characters", *notes]


def _about_the_result(trace: Trace, same: Trace | None) -> list[str]:
    notes = [trace.ending.replace("_", " ")] if trace.ending else []
    notes += [_DOINGS[trace.doing]] if trace.doing else []
    notes += [f"took {trace.seconds:.0f} s"] if trace.seconds >= 20 else []
    notes += [f"no change for {trace.waited / 60:.0f} minutes"] if trace.waited >= 60 else []
    if not trace.received:
        return [*notes, "no output"]
    if same:
        return [*notes, f"same output as step {same.number}"]
    if trace.failed:
        return notes if trace.lines else [*notes, f"{trace.received} characters of output, with no error message"]
    return notes if trace.sort == EDIT else [*notes, f"{trace.received} characters of output"]

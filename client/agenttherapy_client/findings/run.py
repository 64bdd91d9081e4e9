"""A run as the findings see it, and the words in which they cite it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.reading.complaints import only_wraps
from agenttherapy_client.reading.labels import CUT
from agenttherapy_client.reading.trace import READ, Trace
from agenttherapy_client.safety.quoting import ORDER, one_line, quote

STILL_RECENT = 8
LONGEST_CALL = 100
LONGEST_MESSAGE = 170
MOST_CITED = 6


class Run:
    def __init__(self, task: str, traces: Sequence[Trace], evidence: Sequence[Trace] = (), noun: str = "step") -> None:
        """`evidence` is what raised the alarm, where there was one."""
        self.task, self.traces, self.noun = task, list(traces), noun
        self.evidence = list(evidence)
        self.obstacle = _obstacle(self.traces, self.evidence)
        """The failures that show the obstacle that persists, oldest first; none if nothing fails."""

    def between(self, first: Trace, last: Trace) -> list[Trace]:
        return [trace for trace in self.traces if first.number < trace.number < last.number]

    def before(self, trace: Trace) -> list[Trace]:
        return [old for old in self.traces if old.number < trace.number]

    def cite(self, traces: Iterable[Trace]) -> str:
        """Such as "steps 3, 5 and 6", or "steps 3 to 9"."""
        numbers = sorted({trace.number for trace in traces})
        if len(numbers) > 3 and numbers[-1] - numbers[0] == len(numbers) - 1:
            return f"{self.noun}s {numbers[0]} to {numbers[-1]}"
        if len(numbers) > MOST_CITED:
            return f"{len(numbers)} {self.noun}s between {numbers[0]} and {numbers[-1]}"
        return f"{self.noun}{'s' * (len(numbers) > 1)} {listed(map(str, numbers))}"


def found(kind: str, says: str, move: str, traces: Iterable[Trace]) -> Finding:
    return Finding(kind, says[:1].upper() + says[1:], move, tuple(sorted({trace.number for trace in traces})))


def listed(items: Iterable[str], last_joint: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {last_joint} {last}" if others else last


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


def code(text: str) -> str:
    """In code marks. Nothing, if it reads like an order."""
    return "" if not text or ORDER.search(text) else f"`{one_line(text)}`"


def call_of(trace: Trace) -> str:
    """The call whole where that is short, and else its opening words."""
    action = one_line(trace.action)
    if trace.sort != "shell" and trace.tool and (len(action) > LONGEST_CALL or CUT in action):
        action = " ".join([trace.tool, *trace.paths[:1]])
    if len(action) > LONGEST_CALL:
        action = re.sub(r"^[!%]?cd \S+ ?(?:&&|;) ", "", action)
    if len(action) > LONGEST_CALL:
        action = (
            re.split(r" --?\w| [|;&]", action[:LONGEST_CALL].rpartition(" ")[0] or action[:LONGEST_CALL])[0] + " ..."
        )
    return (action and code(action)) or f"`{one_line(trace.tool or action.split(' ')[0])}`"


def message_of(trace: Trace) -> str:
    """The message in code marks, in whole sentences where it has them. Nothing, if it has none fit to quote."""
    message = re.sub(r"^\S{40,}:\d+: ", "", trace.detail)
    if only_wraps(message):
        is_a_heading = " " not in message or message.endswith(":")
        message = "" if is_a_heading else message.partition(";")[0]
    ends = [stop.end() for stop in re.finditer(r"[.!?](?= +[A-Z])", message[:LONGEST_MESSAGE])]
    whole = message[: ends[-1]] if len(message) > LONGEST_MESSAGE and ends else message
    return quote(whole.removesuffix("...").rstrip(".: "), LONGEST_MESSAGE)


def saying(trace: Trace, lead_in: str = ": ") -> str:
    test = code(trace.tests[0]) if trace.tests else ""
    message = message_of(trace) or (test and f"{test} fails")
    return message and lead_in + message


def where_to_look(run: Run, failure: Trace) -> str:
    """The failing test, if the whole run is in memory and no step has named its file.

    Any other place may be a mere caller of the fault, or a build tool's own file.
    """
    name = re.sub(r"\.\w+:\d+$", "", failure.place.rpartition("/")[2])
    is_whole = run.traces[0].number == 1 and run.noun == "step"
    is_a_test = bool(re.search(r"^test_|_(?:test|spec)$|\.(?:test|spec)$|Tests?$", name))
    if not (is_a_test and is_whole and code(failure.place)) or any(name in trace.action for trace in run.traces):
        return ""
    return f"No step has opened the failing test, at {code(failure.place)}: read what it feeds in and expects."


def _obstacle(traces: list[Trace], evidence: list[Trace]) -> list[Trace]:
    """The commonest failure that still stands. A call that now fails otherwise has got past its earlier error."""
    setbacks = [trace for trace in traces if trace.is_setback]
    if not setbacks or (evidence and not evidence[-1].failed and 2 * sum(t.failed for t in evidence) <= len(evidence)):
        return []
    if len({trace.call for trace in evidence}) == 1 and not any(trace.detail for trace in evidence):
        return evidence
    counts = Counter(trace.error for trace in setbacks)
    recent = [trace for trace in setbacks if trace.number > traces[-1].number - STILL_RECENT] or setbacks[-1:]
    # A look that fails is beside the point while something that acts is failing too.
    acts = [trace for trace in recent if trace.sort != READ and not trace.looks] or recent
    if len({trace.error for trace in evidence}) == 1:
        error = evidence[-1].error
    elif evidence and counts[acts[-1].error] > 1:
        error = acts[-1].error
    else:
        latest_of = {trace.goal: trace.error for trace in setbacks}
        error = max(
            (t.error for t in reversed(acts) if latest_of[t.goal] == t.error),
            key=counts.__getitem__,
            default=acts[-1].error,
        )
    return [trace for trace in setbacks if trace.error == error]

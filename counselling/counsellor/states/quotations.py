"""The agent's own words that behavioural advice repeats, each made safe to show."""

from agenttherapy_client.safety.quoting import MAX_QUOTE, one_line, quote, safe_action
from counselling.contract.vocabulary import State
from counselling.counsellor.conflicts.verdicts import Verdict
from counselling.counsellor.evidence import Evidence
from counselling.counsellor.states.self_report import Report
from counselling.counsellor.states.shape import Shape
from counselling.counsellor.states.weighing import telling_sentence
from counselling.counsellor.templates import OwnWords

_RESULT_LENGTH = 90
_PATTERNS = {
    Shape.ALTERNATING: "the attempts go back and forth between the same two steps",
    Shape.IMPROVING: "each attempt ends in a new result",
    Shape.IDLE: "no attempt failed, and the same steps or results recur",
}


def names_in(evidence: Evidence, verdict: Verdict | None) -> dict[str, str]:
    names = {}
    if evidence.latest:
        # A repeat is often abridged to "same", so the fullest telling of it is the one to quote.
        lines = [step.line for step in evidence.failures if step.action == evidence.latest.action]
        is_abridged = len(evidence.latest.line.split()) < 3
        line = max(lines, key=len) if lines and is_abridged else evidence.latest.line
        names["result"] = _quotable(line, _RESULT_LENGTH)
    if len(evidence.steps) > 1 and evidence.steps[-2].action != evidence.steps[-1].action:
        first, second = (safe_action(step.attempt.action) for step in evidence.steps[-2:])
        names |= {"first": first, "second": second} if first and second else {}
    if verdict:
        names |= {role: OwnWords(words) for role, words in verdict.parties.items()}
    if verdict and verdict.winner:
        # Half an instruction could say the opposite of the whole, so it is quoted whole or not at all.
        text = one_line(verdict.winner.instruction.text).rstrip(".")
        names["instruction"] = text if _quotable(text, MAX_QUOTE) == text else ""
    return {name: value for name, value in names.items() if value}


def evidence_lines(state: State, report: Report) -> tuple[str, ...]:
    lines = []
    if report.request.concern:
        lines.append(f"your own concern: {report.request.concern}")
    if said := quote(telling_sentence(state, report)):
        lines.append(f"your summary: {said}")
    if report.shape in _PATTERNS:
        lines.append(_PATTERNS[report.shape])
    return tuple(lines)


def _quotable(text: str, limit: int) -> str:
    return quote(text, limit).strip("`")

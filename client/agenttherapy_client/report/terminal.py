"""The report as lines of text."""

from collections.abc import Iterator

from agenttherapy_client.report import phrasing
from agenttherapy_client.report.phrasing import cost_text, printable
from agenttherapy_client.report.summary import RunSummary, Summary

MOST_COSTED_RUNS = 20
LONGEST_TASK = 100


def report_lines(summary: Summary) -> Iterator[str]:
    troubled = [run for run in summary.runs if run.kinds]
    shown = troubled[:MOST_COSTED_RUNS] if summary.has_costs else sorted(troubled, key=lambda run: run.started)
    for run in shown:
        yield from _run(run, summary.has_costs)
        yield ""
    yield phrasing.headline(summary)
    if summary.troubled > len(shown):
        yield f"The worst {len(shown)} are above. For up to {len(summary.runs)}, add --html FILE."
    yield from (f"  {phrasing.kind_name(kind)}: {number:,}" for kind, number in summary.kinds.most_common())
    if summary.has_costs:
        yield f"Cost: {cost_text(summary.lost)} ({phrasing.amount(summary.lost.cached)} cached)"
        yield f"Out of: {cost_text(summary.whole)} ({phrasing.amount(summary.whole.cached)} cached)"
        yield phrasing.WHAT_COST_COVERS
    yield from map(printable, summary.standing)


def _run(run: RunSummary, has_costs: bool) -> Iterator[str]:
    yield "  ".join(map(printable, phrasing.origin(run)))
    if run.task:
        yield f"  Task: {printable(run.task)[:LONGEST_TASK]}"
    for incident in run.incidents:
        cost = f" ({cost_text(incident.cost)})" if has_costs else ""
        what = f"{phrasing.kind_name(incident.kind)}, {phrasing.span(incident)}{cost}"
        yield "  " + printable(f"{what}: {incident.reason}")
    if more := sum(run.kinds.values()) - len(run.incidents):
        yield f"  And {more:,} more."

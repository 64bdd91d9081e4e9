"""The words and numbers that the terminal's report and the page share."""

import time

from agenttherapy_client.report.summary import STOP, STUCK, Cost, Incident, RunSummary, Summary

WHAT_COST_COVERS = (
    "A loop costs every step from its first sign until it stops repeating, and a cut corner only its own step. Time"
    " leaves out waits for a prompt, and counts no gap as over 10 minutes. Tokens are all that the model read and wrote"
    " for those steps, cached ones included, with each response counted once. The watchdog can be wrong either way."
)


def kind_name(kind: str) -> str:
    return {STUCK: "Loop", STOP: "Hard stop"}.get(kind) or kind.replace("_", " ").capitalize()


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"


def amount(tokens: int) -> str:
    if tokens < 1e6:
        return f"{tokens:,}"
    return f"{tokens / 1e6:.1f} million" if tokens < 1e9 else f"{tokens / 1e9:,.1f} billion"


def cost_text(cost: Cost) -> str:
    steps = [counted(cost.steps, "step")] if cost.steps else []
    tokens = [f"{amount(cost.tokens)} tokens"] if cost.tokens else []
    return ", ".join([*steps, duration(cost.seconds), *tokens])


def span(incident: Incident) -> str:
    return f"steps {incident.first} to {incident.last}" if incident.first < incident.last else f"step {incident.last}"


def origin(run: RunSummary) -> list[str]:
    started = time.strftime("%Y-%m-%d %H:%M", time.localtime(run.started)) if run.started else ""
    return list(filter(None, (started, run.host, run.project, f"subagent {run.id}" if "/" in run.id else run.id)))


def headline(summary: Summary) -> str:
    runs = counted(sum(summary.hosts.values()), "run")
    if not summary.has_costs:
        return (
            f"The watchdog spoke in {runs} of this project." if summary.hosts else "The watchdog has raised no alarm."
        )
    hosts = ", ".join(f"{host} {number:,}" for host, number in summary.hosts.most_common())
    return f"{summary.troubled or 'None'} of {runs} looped or cut a corner. Runs read: {hosts}."


def printable(text: str) -> str:
    """One line, with nothing that a terminal would obey."""
    line = " ".join(text.split())
    return line if line.isprintable() else "".join(char if char.isprintable() else "?" for char in line)

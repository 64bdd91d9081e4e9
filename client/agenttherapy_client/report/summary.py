"""What a report holds. Every text in it is redacted."""

from collections import Counter
from dataclasses import dataclass, field
from operator import add
from typing import NamedTuple

STUCK, STOP = "stuck", "stop"
MOST_RUNS = 200


class Cost(NamedTuple):
    steps: int = 0
    seconds: float = 0.0
    tokens: int = 0
    cached: int = 0

    def plus(self, other: "Cost") -> "Cost":
        return Cost._make(map(add, self, other))


class Quoted(NamedTuple):
    """A step, as the watchdog keeps it."""

    number: int
    action: str
    detail: str


@dataclass
class Incident:
    """A cut corner, or a loop with all the alarms that it raised."""

    kind: str
    reason: str
    first: int
    last: int
    cost: Cost = field(default_factory=Cost)
    quoted: list[Quoted] = field(default_factory=list)


@dataclass
class RunSummary:
    host: str
    id: str
    project: str = ""
    task: str = ""
    started: float = 0.0
    length: int = 0
    """The number of its last step."""
    failures: list[float] = field(default_factory=list)
    """The share of steps that failed, in equal parts of the run; empty where that is unknown."""
    whole: Cost = field(default_factory=Cost)
    lost: Cost = field(default_factory=Cost)
    kinds: Counter[str] = field(default_factory=Counter)
    incidents: list[Incident] = field(default_factory=list)


@dataclass
class Summary:
    """Totals over all runs, and the details of the worst."""

    has_costs: bool = True
    runs: list[RunSummary] = field(default_factory=list)
    hosts: Counter[str] = field(default_factory=Counter)
    troubled: int = 0
    kinds: Counter[str] = field(default_factory=Counter)
    whole: Cost = field(default_factory=Cost)
    lost: Cost = field(default_factory=Cost)
    standing: list[str] = field(default_factory=list)
    """What still needs a person."""

    def add(self, run: RunSummary) -> None:
        self.hosts[run.host] += 1
        self.troubled += bool(run.kinds)
        self.kinds.update(run.kinds)
        self.whole, self.lost = self.whole.plus(run.whole), self.lost.plus(run.lost)
        self.runs.append(run)
        self.runs.sort(key=_weight, reverse=True)
        del self.runs[MOST_RUNS:]


def _weight(run: RunSummary) -> tuple[bool, bool, int, int, float]:
    """A cut corner costs little and matters most."""
    return bool(run.kinds.keys() - {STUCK}), bool(run.kinds), run.lost.tokens, run.lost.steps, run.started

"""Runs with advice beside runs without.

A run counts once, by the problem of its first eligible alarm. Its later alarms are not independent of that one, and
whether they come at all depends on the advice, so they would bias the comparison.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple

from counselling.contract.vocabulary import Outcome
from counselling.contract.worth import Comparison, Difference, Side
from counselling.services.worth.effect import Runs, difference

RUNS_NEEDED = 20
MOST_STEPS = 30


class Alike(NamedTuple):
    """Runs that were drawn and ended in the same way."""

    percent: int
    withheld: bool
    outcome: str
    steps: int | None
    runs: int

    @property
    def recovered(self) -> bool:
        return self.outcome == Outcome.RESOLVED

    @property
    def steps_stuck(self) -> int:
        """Of all runs: among those that recovered alone, advice that saves the hard ones would seem to slow them."""
        return min(self.steps, MOST_STEPS) if self.recovered and self.steps is not None else MOST_STEPS


def compare(drawn: Sequence[Alike], percent_now: int) -> Comparison:
    shares = sorted({each.percent for each in drawn if each.withheld} & {e.percent for e in drawn if not e.withheld})
    advised = [each for each in drawn if each.percent in shares and not each.withheld]
    withheld = [each for each in drawn if each.percent in shares and each.withheld]
    given, held = _side(advised), _side(withheld)

    def effect_on(measure: Callable[[Alike], int], most: int, *, more_is_better: bool) -> Difference | None:
        if min(given.runs, held.runs) < RUNS_NEEDED:
            return None
        one, other = ([_measured(side, share, measure) for share in shares] for side in (advised, withheld))
        return difference(one, other, most, more_is_better=more_is_better)

    return Comparison(
        percent=percent_now,
        shares=shares,
        with_advice=given,
        without_advice=held,
        runs_left_out=sum(each.runs for each in drawn) - given.runs - held.runs,
        runs_needed=RUNS_NEEDED,
        recovery=effect_on(lambda each: int(each.recovered), 1, more_is_better=True),
        steps=effect_on(lambda each: each.steps_stuck, MOST_STEPS, more_is_better=False),
        most_steps=MOST_STEPS,
    )


def _measured(side: Sequence[Alike], share: int, measure: Callable[[Alike], int]) -> Runs:
    runs: Runs = Counter()
    for each in side:
        if each.percent == share:
            runs[measure(each)] += each.runs
    return runs


def _side(side: Sequence[Alike]) -> Side:
    steps = [each.steps for each in side if each.recovered and each.steps is not None for _ in range(each.runs)]
    return Side(
        runs=sum(each.runs for each in side),
        recovered=sum(each.runs for each in side if each.recovered),
        not_recovered=sum(each.runs for each in side if each.outcome and not each.recovered),
        unreported=sum(each.runs for each in side if not each.outcome),
        median_steps=median(steps) if steps else None,
    )

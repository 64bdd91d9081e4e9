"""Whether the dashboard's intervals can be trusted, on simulated fleets whose true effect of advice is known."""

import math
import random
import sys
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from counselling.services.worth.effect import Z
from counselling.services.worth.sides import MOST_STEPS, Alike, compare

FLEETS = 2000
COVERED = (0.935, 0.975)
# Of a run's chance to recover by itself, this much is its own, and the rest its day's.
OWN_EASE = 0.6
LATER_IS_HARDER = 0.97
GOES_ON = {True: 0.95, False: 0.8}
REPORT_IS_LOST = {True: 0.03, False: 0.35}
USUAL_STEPS = 10


class Days(NamedTuple):
    """A stretch of time with one share."""

    runs: int
    percent: int
    ease: float = 0.1


class Fleet(NamedTuple):
    name: str
    days: tuple[Days, ...]
    gain: float = 0
    """What advice adds to the chance of recovery."""
    steps: int = USUAL_STEPS
    """The mean steps to recovery with advice."""


class Score(NamedTuple):
    """Shares of the fleets that had enough data for an interval."""

    fleets: int
    recovery_covered: float
    steps_covered: float
    recovery_claimed: float
    steps_claimed: float
    pooled_covered: float


SIZES = {
    "100 runs at 30%": (Days(100, 30),),
    "400 runs at 10%": (Days(400, 10),),
    "1,000 runs at 50%": (Days(1000, 50),),
    "600 runs, 10% then 50% on harder days": (Days(300, 10, ease=0.25), Days(300, 50, ease=0)),
}
CASES = [
    *(Fleet(name, days, gain) for gain in (0, 0.15) for name, days in SIZES.items()),
    Fleet("400 runs at 30%, advice only halves the steps", (Days(400, 30),), steps=USUAL_STEPS // 2),
]


def problems(fleet: Fleet, days: Days, dice: random.Random) -> Iterator[Alike]:
    """One run's. A few runs meet many. Another is likelier after a recovery, and later ones are harder."""
    withheld = dice.randrange(100) < days.percent
    ease = days.ease + OWN_EASE * dice.betavariate(0.7, 0.7)
    gain, mean_steps = (0, USUAL_STEPS) if withheld else (fleet.gain, fleet.steps)
    stamina = dice.betavariate(2, 0.7)
    while True:
        recovers = dice.random() < ease + gain
        outcome = "" if dice.random() < REPORT_IS_LOST[recovers] else "resolved" if recovers else "still_stuck"
        steps = 1 + int(dice.expovariate(-math.log(1 - 1 / mean_steps))) if outcome == "resolved" else None
        yield Alike(days.percent, withheld, outcome, steps, runs=1)
        if dice.random() > stamina * GOES_ON[recovers]:
            return
        ease *= LATER_IS_HARDER


def true_effects(fleet: Fleet) -> tuple[float, float]:
    """On the recoveries that are reported, and on the steps stuck. No fleet has both several `Days` and other steps."""

    def saved(mean_steps: int) -> float:
        return MOST_STEPS - mean_steps * (1 - (1 - 1 / mean_steps) ** MOST_STEPS)

    ease, heard = fleet.days[0].ease + OWN_EASE / 2, 1 - REPORT_IS_LOST[True]
    return heard * fleet.gain, heard * (ease * saved(USUAL_STEPS) - (ease + fleet.gain) * saved(fleet.steps))


def pooled_covers(alarms: list[Alike], truth: float) -> bool:
    """The textbook interval for two shares, as if every alarm stood alone."""
    sides = [[each.recovered for each in alarms if each.withheld is withheld] for withheld in (False, True)]
    given, held = shares = [sum(side) / len(side) for side in sides]
    variance = sum(share * (1 - share) / len(side) for share, side in zip(shares, sides, strict=True))
    return abs(given - held - truth) <= Z * math.sqrt(variance)


def score(fleet: Fleet, fleets: int, dice: random.Random) -> Score:
    on_recovery, on_steps = true_effects(fleet)
    verdicts = []
    for _ in range(fleets):
        runs = [list(problems(fleet, days, dice)) for days in fleet.days for _ in range(days.runs)]
        firsts = Counter(run[0] for run in runs)
        shown = compare([alike._replace(runs=count) for alike, count in firsts.items()], percent_now=0)
        if shown.recovery and shown.steps:
            verdicts.append(
                (
                    shown.recovery.low <= on_recovery <= shown.recovery.high,
                    shown.steps.low <= on_steps <= shown.steps.high,
                    shown.recovery.advice_is != "unclear",
                    shown.steps.advice_is != "unclear",
                    pooled_covers([problem for run in runs for problem in run], on_recovery),
                )
            )
    return Score(len(verdicts), *(sum(column) / len(verdicts) for column in zip(*verdicts, strict=True)))


def main() -> int:
    print(f"{'':60}{'covers the truth':>18}{'claims an effect':>18}{'pooled':>9}")
    print(f"{'':46}{'gain':>6}{'fleets':>8}{'recovery':>10}{'steps':>8}{'recovery':>10}{'steps':>8}{'covers':>9}")
    missed = 0
    for fleet in CASES:
        seen = score(fleet, FLEETS, random.Random(f"{fleet.name} {fleet.gain}"))
        misses = not all(COVERED[0] <= share <= COVERED[1] for share in (seen.recovery_covered, seen.steps_covered))
        missed += misses
        row = "{:8}{:10.1%}{:8.1%}{:10.1%}{:8.1%}{:9.1%}".format(*seen)
        print(f"{fleet.name:46}{fleet.gain:6.2f}{row}{'  MISSED' * misses}", flush=True)
    print(f"{len(CASES) - missed} of {len(CASES)} kinds of fleet were covered {COVERED[0]:.1%} to {COVERED[1]:.1%}")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())

import random

import pytest

from benchmarks.comparison import Days, Fleet, score
from counselling.services.worth.sides import Alike, compare


def runs(percent, withheld, recovered, of, steps=5):
    return [
        Alike(percent, withheld, "resolved", steps, recovered),
        Alike(percent, withheld, "still_stuck", None, of - recovered),
    ]


def test_with_one_share_it_is_agresti_and_caffos_interval():
    # 57/72 - 49/82, give or take 1.96 * sqrt(57 * 15 / 72**3 + 49 * 33 / 82**3)
    seen = compare(runs(50, False, 56, of=70) + runs(50, True, 48, of=80), 50).recovery
    assert (seen.estimate, seen.low, seen.high) == pytest.approx((0.2, 0.0525, 0.3358), abs=1e-4)
    assert seen.advice_is == "better"


def test_too_few_runs_on_either_side_give_no_difference():
    for given, held in ((500, 19), (19, 500)):
        shown = compare(runs(10, False, 9, of=given) + runs(10, True, 0, of=held), 10)
        assert (shown.recovery, shown.steps, shown.without_advice.runs) == (None, None, held)


def test_runs_that_are_all_alike_are_not_taken_for_certainty():
    seen = compare(runs(50, False, 20, of=20) + runs(50, True, 20, of=20), 50).recovery
    assert seen.low < -0.1 < 0.1 < seen.high


def test_a_share_that_rose_on_harder_days_makes_no_effect():
    easy, hard = (
        runs(10, False, 720, 900) + runs(10, True, 80, 100),
        runs(50, False, 100, 500) + runs(50, True, 100, 500),
    )
    shown = compare([*easy, *hard, *runs(1, False, 7, 7)], 50)
    assert (shown.recovery.estimate, shown.recovery.advice_is) == (pytest.approx(0), "unclear")
    assert (shown.shares, shown.runs_left_out) == ([10, 50], 7)


def test_advice_that_saves_the_slow_runs_does_not_seem_to_cost_steps():
    given = [Alike(50, False, "resolved", 3, 40), Alike(50, False, "resolved", 12, 60)]
    shown = compare([*given, Alike(50, True, "resolved", 3, 40), Alike(50, True, "", None, 60)], 50)
    assert (shown.with_advice.median_steps, shown.without_advice.median_steps) == (12, 3)
    assert (shown.steps.estimate, shown.steps.advice_is) == (pytest.approx(0.6 * (12 - 30)), "better")
    assert (shown.without_advice.unreported, shown.recovery.without_advice) == (60, pytest.approx(0.4))


@pytest.mark.parametrize("gain", [0, 0.15])
def test_on_simulated_fleets_the_interval_covers_the_truth_about_95_times_in_100(gain):
    seen = score(Fleet("", (Days(100, 15, ease=0.25), Days(100, 50, ease=0)), gain), 400, random.Random(1))
    assert 0.92 <= seen.recovery_covered <= 0.985
    assert 0.92 <= seen.steps_covered <= 0.985
    assert seen.recovery_claimed > 0.3 if gain else 0.015 <= seen.recovery_claimed <= 0.08

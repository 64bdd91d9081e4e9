"""The difference that advice makes to a measure of runs, with its interval."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

from counselling.contract.worth import Difference

Z = NormalDist().inv_cdf(0.975)

# How many runs had each value of the measure.
Runs = Counter[int]


class _Mean(NamedTuple):
    plain: float
    padded: float
    variance: float  # of the padded one


def difference(advised: Sequence[Runs], withheld: Sequence[Runs], most: int, *, more_is_better: bool) -> Difference:
    """Each side has one `Runs` for each share, none of them empty, and the measure goes from 0 to `most`.

    A higher share puts more of its own days' runs on one side, and days differ. So both sides weigh the shares alike,
    by Mantel and Haenszel's weights.
    """
    weights = [1 / (1 / one.total() + 1 / other.total()) for one, other in zip(advised, withheld, strict=True)]
    weights = [weight / sum(weights) for weight in weights]
    given, held = _mean(advised, weights, most), _mean(withheld, weights, most)
    centre, margin = given.padded - held.padded, Z * math.sqrt(given.variance + held.variance)
    return Difference(
        with_advice=given.plain,
        without_advice=held.plain,
        estimate=given.plain - held.plain,
        low=max(centre - margin, -most),
        high=min(centre + margin, most),
        advice_is="unclear" if abs(centre) <= margin else "better" if (centre > 0) == more_is_better else "worse",
    )


def _mean(side: Sequence[Runs], weights: Sequence[float], most: int) -> _Mean:
    """Padded with a run at each end of the scale, as Agresti and Caffo do, so that few or like runs are not certain."""
    weighted = list(zip(side, weights, strict=True))
    shares = [(value, weight * count / runs.total()) for runs, weight in weighted for value, count in runs.items()]
    mean, mean_square = (sum(share * value**power for value, share in shares) for power in (1, 2))
    size = 1 / sum(weight**2 / runs.total() for runs, weight in weighted)
    padded, padded_square = (size * mean + most) / (size + 2), (size * mean_square + most**2) / (size + 2)
    return _Mean(mean, padded, (padded_square - padded**2) / (size + 2))

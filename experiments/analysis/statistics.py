"""The estimators behind every summary. They know nothing of runs or backends."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import fmean, linear_regression, stdev
from typing import NamedTuple

CONFIDENCE = 0.95
FEWEST_FOR_INTERVAL = 6  # with 5, even the whole range covers the median only 93.75% of the time


class Ratio(NamedTuple):
    """A geometric mean of ratios, with its interval if there were at least two."""

    value: float
    interval: tuple[float, float] | None
    pairs: int

    def differs(self, floor: float) -> bool:
        """Whether the interval excludes 1 and the mean lies beyond the noise floor, on either side."""
        if self.interval is None or self.interval[0] <= 1 <= self.interval[1]:
            return False
        return max(self.value, 1 / self.value) >= floor


class Growth(NamedTuple):
    factor: float  # for each step in size
    smallest: int
    largest: int


def median_interval(values: Sequence[float]) -> tuple[float, float]:
    """The order-statistic interval for the median; with too few values, their range."""
    ordered, dropped = sorted(values), _dropped_from_each_end(len(values))
    return ordered[dropped], ordered[-1 - dropped]


@cache
def _dropped_from_each_end(n: int) -> int:
    from scipy.stats import binom

    # Dropping k misses the median when at most k values fall on one side of it.
    return max(0, int(binom.ppf((1 - CONFIDENCE) / 2, n, 0.5)) - 1)


def mean_ratio(ratios: Sequence[float]) -> Ratio:
    """The interval is Student's, on the logarithms."""
    from scipy.stats import t

    logs = [math.log(ratio) for ratio in ratios]
    centre = fmean(logs)
    if len(logs) < 2:
        return Ratio(math.exp(centre), None, 1)
    half = float(t.ppf((1 + CONFIDENCE) / 2, len(logs) - 1)) * stdev(logs) / math.sqrt(len(logs))
    return Ratio(math.exp(centre), (math.exp(centre - half), math.exp(min(700, centre + half))), len(logs))


def fit_growth(points: Sequence[tuple[int, float]], last: int = 6) -> Growth | None:
    """Least squares on the logarithm, over the largest sizes, where fixed costs matter least."""
    fitted = sorted(point for point in points if point[1] > 0)[-last:]
    sizes = [size for size, _ in fitted]
    if len(set(sizes)) < 3:
        return None
    slope = linear_regression(sizes, [math.log(value) for _, value in fitted]).slope
    return Growth(math.exp(slope), sizes[0], sizes[-1])

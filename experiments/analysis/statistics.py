"""The estimators behind every summary. They know nothing of runs or backends."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from statistics import fmean, geometric_mean, linear_regression, median, stdev
from typing import NamedTuple

CONFIDENCE = 0.95
FEWEST_FOR_INTERVAL = 6  # with 5, even the whole range covers the median only 93.75% of the time
LEAST_WIN = 1.1  # a smaller speed-up is never called a win
NOISE_FLOOR = 1.05  # a win must stay above this speed-up when the repetitions are resampled
_RESAMPLES = 1000

# One or two runs say too little about their own noise, so they are assumed to vary by a factor either way.
_FEWEST_TO_RESAMPLE = 3
_ASSUMED_NOISE = 1.5


@dataclass
class SpeedUp:
    """How many times as fast one backend is as its rival, on the instances that were measured."""

    pairs: Sequence[tuple[Sequence[float], Sequence[float]]]  # for each instance, its times and the rival's

    @cached_property
    def ratios(self) -> list[float]:
        return [median(rival) / median(own) for own, rival in self.pairs]

    @cached_property
    def value(self) -> float:
        """The geometric mean, as in Fleming and Wallace, "How Not to Lie with Statistics" (CACM, 1986)."""
        return geometric_mean(self.ratios)

    @cached_property
    def is_clear(self) -> bool:
        """Whether the mean is a win, and passes the noise floor in 95% of the resamples of the repetitions.

        This is the bootstrap (Efron, "Bootstrap Methods: Another Look at the Jackknife", 1979). The instances are
        not resampled, because the claim is only about these instances.
        """
        import numpy as np

        if self.value < LEAST_WIN:
            return False
        chance = np.random.default_rng(0)  # the same runs give the same report
        log_ratios = np.zeros(_RESAMPLES)
        for own, rival in self.pairs:
            for sign, times in ((1, rival), (-1, own)):
                logs = np.log(_widened(times))
                log_ratios += sign * chance.choice(logs, _RESAMPLES, p=_chances_of_median(len(logs)))
        passed = log_ratios / len(self.pairs) >= math.log(NOISE_FLOOR)
        return bool(passed.mean() >= CONFIDENCE)


def _widened(times: Sequence[float]) -> list[float]:
    """The times in order. If they are few, the assumed noise adds one at each end."""
    ordered = sorted(times)
    if len(ordered) >= _FEWEST_TO_RESAMPLE:
        return ordered
    return [ordered[0] / _ASSUMED_NOISE, *ordered, ordered[-1] * _ASSUMED_NOISE]


@cache
def _chances_of_median(n: int) -> list[float]:
    """For each of n ordered values, the chance that it is the median of n drawn from them with replacement."""
    from scipy.special import betainc  # scipy.stats takes seconds to import

    shape = (n + 1) / 2  # the median of n uniform draws has the distribution Beta(shape, shape)
    return [float(betainc(shape, shape, (rank + 1) / n) - betainc(shape, shape, rank / n)) for rank in range(n)]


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
    """A fitted exponential, with the sizes that it was fitted on."""

    factor: float  # for each step in size
    smallest: int
    largest: int


def median_interval(values: Sequence[float]) -> tuple[float, float]:
    """The order-statistic interval for the median; with too few values, their range."""
    ordered = sorted(values)
    dropped = _dropped_from_each_end(len(values))
    return ordered[dropped], ordered[-1 - dropped]


@cache
def _dropped_from_each_end(n: int) -> int:
    from scipy.special import bdtr  # the binomial distribution

    # Dropping k misses the median when at most k values fall on one side of it.
    return max((k for k in range(n) if bdtr(k, n, 0.5) < (1 - CONFIDENCE) / 2), default=0)


def mean_ratio(ratios: Sequence[float]) -> Ratio:
    """The geometric mean of the ratios, with Student's t interval computed on their logarithms."""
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

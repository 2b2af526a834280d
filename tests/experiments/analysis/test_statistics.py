"""Against values worked out by hand or from tables, and by seeded simulation."""

import math
import random
from collections import Counter
from itertools import product
from statistics import median

import pytest

from experiments.analysis.statistics import Ratio, _chances_of_median, fit_growth, mean_ratio, median_interval


@pytest.mark.parametrize(
    ("n", "ranks"),
    [(1, (1, 1)), (5, (1, 5)), (6, (1, 6)), (8, (1, 8)), (9, (2, 8)), (12, (3, 10)), (20, (6, 15)), (100, (40, 61))],
)
def test_the_interval_uses_the_sign_tests_ranks(n, ranks):
    assert median_interval(range(n, 0, -1)) == ranks


@pytest.mark.parametrize("n", [6, 7, 9, 17, 40])
def test_median_intervals_cover_as_claimed(n):
    chance = random.Random(n)
    intervals = [median_interval([chance.lognormvariate(0, 1) for _ in range(n)]) for _ in range(4000)]
    assert 0.94 < sum(low <= 1 <= high for low, high in intervals) / 4000 < 0.995


def test_a_mean_of_ratios():
    ratio = mean_ratio([1, 2, 4])  # in powers of 2: mean 1, deviation 1; Student's t on 2 degrees is 4.3027
    assert ratio.value == pytest.approx(2)
    assert ratio.interval == pytest.approx([2 ** (1 + sign * 4.3027 / math.sqrt(3)) for sign in (-1, 1)], rel=1e-4)
    assert mean_ratio([3]) == (pytest.approx(3), None, 1)


@pytest.mark.parametrize("n", [2, 8])
def test_ratio_intervals_cover_as_claimed(n):
    chance = random.Random(n)
    intervals = [mean_ratio([2 * chance.lognormvariate(0, 0.3) for _ in range(n)]).interval for _ in range(3000)]
    assert 0.935 < sum(low <= 2 <= high for low, high in intervals) / 3000 < 0.965


def test_a_change_needs_both_the_interval_and_the_floor():
    assert Ratio(2, (1.8, 2.2), 5).differs(1.5)
    assert Ratio(0.5, (0.4, 0.6), 5).differs(1.5)
    assert not Ratio(2, (0.9, 4.4), 5).differs(1.5)
    assert not Ratio(1.2, (1.1, 1.3), 5).differs(1.5)
    assert not Ratio(9, None, 1).differs(1.5)


def test_growth_is_fitted_on_the_largest_sizes():
    assert fit_growth([(n, 100 if n < 5 else 3.0**n) for n in range(1, 11)]) == (pytest.approx(3), 5, 10)
    assert fit_growth([(1, 1.0), (2, 2.0)]) is None


def test_resampled_medians_match_every_resample_counted_out():
    medians = Counter(map(median, product(range(5), repeat=5)))
    assert _chances_of_median(5) == pytest.approx([medians[rank] / 5**5 for rank in range(5)])

"""Against values worked out by hand or from tables, and by seeded simulation."""

import math
import random

import pytest

from experiments.analysis.ranking import podium, rank, speed_up
from experiments.analysis.statistics import Ratio, fit_growth, mean_ratio, median_interval
from experiments.analysis.summary import summarise
from experiments.records import Case, Results, Run
from experiments.report.sentences import win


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


def series_of(table):
    results = Results()
    for backend, outcomes in table.items():
        for instance, cell in enumerate(outcomes):
            key = {"problem": "p", "instance": str(instance)}
            results.add(Case(**key, series="s"))
            for outcome in cell if isinstance(cell, list) else [cell]:
                how = {"status": outcome}
                if not isinstance(outcome, str):
                    how = {
                        "status": "complete",
                        "count": 1,
                        "build_seconds": outcome / 4,
                        "solve_seconds": outcome * 3 / 4,
                    }
                results.add(Run(**key, backend=backend, timeout=10, **how))
    return summarise(results)[0]


def test_par2_the_virtual_best_and_speed_ups():
    series = series_of(
        {
            "a": [[1, 1, 9], 2, "timeout", "skipped", 5],
            "b": [4, 32, 3, [1, "timeout"], "unsupported"],
            "liar": [0.1] * 5,
        }
    )
    ranking = rank(series.rows, series.backends, {"liar"})
    assert len(ranking.rows) == 4
    assert [(one.backend, len(one.times), one.par2) for one in ranking.standings] == [
        ("a", 2, 43 / 4),
        ("b", 3, 59 / 4),
    ]
    assert (ranking.virtual_best.times, ranking.virtual_best.par2) == ([1, 2, 3], 26 / 4)
    assert speed_up(ranking.rows, "a", "b")[::2] == (pytest.approx(8), 2)
    assert podium(ranking)[0].backend == "b"
    assert str(series.rows[3].cells["b"]) == "> 10 s"


@pytest.mark.parametrize(
    ("rival", "words"),
    [
        ([2, 4, 6.1], "a won: it was 2.01 times as fast as b"),
        ([1.2, 1.9, 3.1], "too close"),
        ([2, 4, "timeout"], "3 of 3"),
    ],
)
def test_the_winner_in_words(rival, words):
    series = series_of({"b": rival, "a": [1, 2, 3]})
    assert words in win(series, rank(series.rows, series.backends, set())).sentence

"""The names of statistics, and how those of several runs are put together."""

import pytest

from solvers.search.statistics import add_statistics, snake_case, statistic


@pytest.mark.parametrize(
    ("printed", "name"),
    [("peakDepth", "peak_depth"), ("nSolutions", "n_solutions"), ("avgLBD", "avg_lbd"), ("CPU time (s)", "cpu_time_s")],
)
def test_snake_case(printed, name):
    assert snake_case(printed) == name


def test_only_finite_numbers_are_numbers():
    assert list(map(statistic, ["-3", "1e-3", "nan", "1e999", '"12"'])) == [-3, 0.001, "nan", "1e999", "12"]


def test_only_work_is_summed():
    total = {"nodes": 5, "peak_depth": 9, "variables": 8, "objective": 4, "method": "a"}
    add_statistics(total, {"nodes": 2, "peak_depth": 3, "variables": 8, "objective": 1, "method": "b"})
    assert total == {"nodes": 7, "peak_depth": 9, "variables": 8, "objective": 1, "method": "b"}
    add_statistics(total, {"peak_depth": 3, "variables": 2}, is_component=True)
    assert (total["peak_depth"], total["variables"]) == (9, 10)

"""Enumeration in disjoint parts loses and repeats no solution."""

import math

import pytest

from solvers import Model, Queens, get_solver


def test_many_solutions_survive_splitting():
    model = Model()
    model.all_different([model.int_var(f"x{index}", range(7)) for index in range(7)])
    for spec in ("sat", "sat:engine=cadical", "cpsat"):
        search = get_solver(spec).prepare(model)
        solutions = list(search.solutions())
        assert len(solutions) == len(set(solutions)) == math.factorial(7)
        assert search.statistics["splits"] > 1


@pytest.mark.parametrize(
    "spec",
    [
        "sat:split=0",
        "sat:split=2",
        "sat",
        "cpsat",
        "cpsat:split=1",
        "cpsat:threads=3",
        "cpsat:tuned=false",
        "cpsat:tuned=false,threads=2",
    ],
)
def test_parts_add_up(spec):
    assert get_solver(spec).count(Queens(9)) == 352
    assert get_solver(spec).count(Queens(9), limit=301) == 301

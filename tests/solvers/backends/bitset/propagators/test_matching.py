from random import Random

import pytest

from solvers import Model, get_solver
from solvers.backends.bitset.propagators.hall_intervals import hall_intervals
from solvers.backends.bitset.propagators.matching import matching
from solvers.modelling import AllDifferent
from tests.solvers.backends.bitset.propagators.brute_force import check, every_form


def differing(strength):
    def state(case):
        variables = case.integers(5, size=3)
        offsets = [case.spread * case.random.randrange(2) for _ in variables]
        case.model.add(AllDifferent(x + k for x, k in zip(variables, offsets, strict=True)), propagation=strength)
        return lambda *values: len({value + k for value, k in zip(values, offsets, strict=True)}) == 5

    return state


@pytest.mark.parametrize("form", ["narrow", "long"])
def test_by_domain(form):
    check(matching, form, differing("domain"))


@every_form
def test_by_bounds(form):
    check(hall_intervals, form, differing("bounds"))


@pytest.mark.parametrize("strength", ["domain", "bounds"])
def test_a_consistent_constraint_never_fails_below_the_root(strength):
    for seed in range(60):
        random = Random(seed)
        model = Model()
        for i in range(8):
            first = random.randrange(7)
            values = random.sample(range(9), 3) if strength == "domain" else range(first, first + 3)
            model.int_var(f"x{i}", values)
        model.add(AllDifferent(model.variables), propagation=strength)
        model.search(model.variables)
        search = get_solver("bitset").prepare(model)
        solutions = list(search.solutions())
        assert len(solutions) == get_solver("backtracking").count(model)
        assert search.statistics["failures"] == (0 if solutions else 1), f"seed {seed}"

import pytest

from solvers.backends.bitset.propagators.gaps import gaps
from tests.solvers.backends.bitset.propagators.brute_force import check


@pytest.mark.parametrize("form", ["wide", "dense wide"])
def test_bounds_that_land_in_holes(form):
    def state(case):
        x, y, z = case.integers(3, size=5)
        k = case.number()
        case.model.add(x + 2 * y - z <= k, x != z)
        return lambda x, y, z: x + 2 * y - z <= k and x != z

    check(gaps, form, state)


def test_a_variable_with_holes_and_no_constraint():
    def state(case):
        case.variable([*range(-9000, -8990), case.number(), *range(20_000, 20_005)])
        return lambda _: True

    check(gaps, "wide", state)

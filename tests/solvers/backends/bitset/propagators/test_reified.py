from operator import eq, gt, le, ne

import pytest

from solvers.backends.bitset.propagators.reified import reified, reified_difference
from tests.solvers.backends.bitset.propagators.brute_force import check, every_form


@every_form
@pytest.mark.parametrize("relation", [le, eq, ne])
def test_a_flag_for_a_weighted_sum(form, relation):
    def state(case):
        a, b = case.random.sample([-2, -1, 1, 2, 3], 2)
        k = case.number()

        def holds(x, y, z, flag):
            return relation(a * x + b * y + z, k) == flag

        case.model.add(holds(*case.integers(3), *case.flags(1)))
        return holds

    check(reified, form, state)


@every_form
def test_a_flag_that_is_in_its_own_sum(form):
    def state(case):
        def holds(x, y, flag):
            return (x + case.spread * flag <= y) == flag

        case.model.add(holds(*case.integers(2), *case.flags(1)))
        return holds

    check(reified, form, state)


@every_form
@pytest.mark.parametrize("relation", [le, gt, eq, ne])
def test_a_difference(form, relation):
    def state(case):
        x, y = case.integers(2)
        [flag] = case.flags(1)
        k = case.spread * case.random.randrange(-1, 2)
        case.model.add(flag == relation(x, y + k))
        return lambda x, y, flag: flag == relation(x, y + k)

    check(reified_difference, form, state)

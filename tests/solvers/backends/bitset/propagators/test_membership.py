from operator import eq, gt, le, ne

import pytest

from solvers.backends.bitset.propagators.membership import membership
from tests.solvers.backends.bitset.propagators.brute_force import check


@pytest.mark.parametrize("relation", [le, gt, eq, ne])
def test_flags_for_comparisons_of_one_variable(relation):
    def state(case):
        x, y = case.integers(2, size=5)
        first, second, third = case.flags(3)
        factor = case.random.choice([-2, -1, 1, 3])
        k = case.number()
        case.model.add(relation(x, k) == first, relation(factor * x, k) == second, relation(y, k) == third)
        case.model.add(first + second + third <= 2)

        def holds(x, y, *flags):
            return flags == (relation(x, k), relation(factor * x, k), relation(y, k)) and sum(flags) <= 2

        return holds

    check(membership, "narrow", state)

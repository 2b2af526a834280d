from operator import eq, gt, le, ne

import pytest

from solvers.backends.bitset.propagators.linear import sum_at_most, sum_differs, sum_equals
from tests.solvers.backends.bitset.propagators.brute_force import check, every_form


@every_form
@pytest.mark.parametrize(
    ("relation", "routine"), [(le, sum_at_most), (gt, sum_at_most), (eq, sum_equals), (ne, sum_differs)]
)
def test_a_weighted_sum_in_which_a_variable_comes_twice(form, relation, routine):
    def state(case):
        a, b, c = case.random.sample([-3, -2, 2, 3, 5], 3)
        k = case.number()

        def holds(w, x, y, z):
            return relation(a * w + b * x + c * y + z + w, k)

        case.model.add(holds(*case.integers(4)))
        return holds

    check(routine, form, state)

from operator import eq, gt, le, mul, ne

import pytest

from solvers.backends.bitset.propagators.linear import long_sum, precedence, sum_at_most, sum_differs, sum_equals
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


@every_form
@pytest.mark.parametrize("relation", [le, eq])
def test_a_long_sum(form, relation):
    def state(case):
        coefficients = [case.random.choice([-3, -1, 1, 2]) for _ in range(7)]
        k = case.number()

        def holds(*values):
            return relation(sum(map(mul, coefficients, values)), k)

        case.model.add(holds(*case.integers(7, size=2)))
        return holds

    check(long_sum, form, state)


@every_form
def test_precedences(form):
    def state(case):
        x, y, z = case.integers(3)
        k = case.number()
        case.model.add(x + k <= y, y > z)
        return lambda x, y, z: x + k <= y and y > z

    check(precedence, form, state)

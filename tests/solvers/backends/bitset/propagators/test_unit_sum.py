from operator import mul

import pytest

from solvers.backends.bitset.propagators.linear import sum_equals
from solvers.backends.bitset.propagators.unit_sum import unit_sum
from tests.solvers.backends.bitset.propagators.brute_force import check, every_form


@every_form
@pytest.mark.parametrize("terms", [2, 3, 5])
def test_terms_of_either_sign(form, terms):
    def state(case):
        signs = [case.random.choice([1, -1]) for _ in range(terms)]
        k = case.number()

        def holds(*values):
            return sum(map(mul, signs, values)) == k

        case.model.add(holds(*case.integers(terms)))
        return holds

    check(sum_equals if "wide" in form else unit_sum, form, state)

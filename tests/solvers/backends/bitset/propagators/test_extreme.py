import pytest

from solvers import maximum, minimum
from solvers.backends.bitset.propagators.extreme import extreme
from tests.solvers.backends.bitset.propagators.brute_force import check, dense_forms, every_form

both_ends = pytest.mark.parametrize(("stated", "plain"), [(maximum, max), (minimum, min)], ids=["max", "min"])


@every_form
@both_ends
def test_an_operand_that_comes_twice(form, stated, plain):
    def state(case):
        x, y, z, result = case.integers(4)
        case.model.add(stated([x, y, z, x]) == result)
        return lambda x, y, z, result: plain(x, y, z) == result

    check(extreme, form, state)


@dense_forms
@both_ends
def test_a_reified_comparison_with_its_own_operand(form, stated, plain):
    def state(case):
        x, y, z = case.integers(3)
        [flag] = case.flags(1)
        case.model.add((stated([x, y, z]) == x) == flag)
        return lambda x, y, z, flag: (plain(x, y, z) == x) == flag

    check(extreme, form, state)

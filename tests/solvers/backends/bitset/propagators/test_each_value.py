from operator import add

import pytest

from solvers import Model, get_solver
from solvers.backends.bitset.propagators.each_value import each_value
from tests.solvers.backends.bitset.propagators.brute_force import check, every_form


@every_form
@pytest.mark.parametrize("rows", [False, True])
def test_as_many_values_as_terms(form, rows):
    def state(case):
        values = [case.spread * value for value in case.random.sample(range(-3, 4), 5)]
        offsets = [case.number() for _ in values]
        variables = [case.variable([value - k for value in case.random.sample(values, 3)]) for k in offsets]
        case.model.all_different(map(add, variables, offsets))
        return lambda *assigned: len(set(map(add, assigned, offsets))) == 5

    check(each_value, form, state, rows)


def test_too_few_values_fail_before_any_decision():
    model = Model()
    model.all_different(model.int_vars("x", 6, [-70, -1, 0, 3, 90]))
    search = get_solver("bitset:threads=1").prepare(model)
    assert list(search.solutions()) == []
    assert search.statistics["nodes"] == 0

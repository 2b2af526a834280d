from solvers.backends.bitset.propagators.all_different import all_different
from tests.solvers.backends.bitset.propagators.brute_force import check, every_form


@every_form
def test_terms_with_offsets(form):
    def state(case):
        w, x, y, z = case.integers(4)
        k = case.number()
        case.model.all_different([w, x, y + k, z - k])
        return lambda w, x, y, z: len({w, x, y + k, z - k}) == 4

    check(all_different, form, state)


@every_form
def test_a_variable_that_comes_twice(form):
    def state(case):
        x, y, z = case.integers(3)
        case.model.all_different([x, y, x + case.spread, z])
        return lambda x, y, z: len({x, y, x + case.spread, z}) == 4

    check(all_different, form, state)

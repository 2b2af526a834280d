import solvers
from solvers.backends.bitset.propagators.element import element
from tests.solvers.backends.bitset.propagators.brute_force import check, dense_forms, every_form


@every_form
def test_repeated_and_constant_entries_and_an_index_that_may_be_out_of_range(form):
    def state(case):
        x, y, result = case.integers(3)
        index = case.variable(case.random.sample(range(-1, 6), 5))
        k = case.number()
        case.model.add(solvers.element([x, y, k, x, result], index) == result)
        return lambda x, y, result, index: 0 <= index < 5 and [x, y, k, x, result][index] == result

    check(element, form, state)


@dense_forms
def test_an_index_that_is_also_an_entry_in_a_reified_comparison(form):
    def state(case):
        x, y = case.integers(2)
        index = case.variable([0, 2, 3])
        [flag] = case.flags(1)
        case.model.add((solvers.element([x, 1, index, y], index) > y) == flag)
        return lambda x, y, index, flag: ([x, 1, index, y][index] > y) == flag

    check(element, form, state)

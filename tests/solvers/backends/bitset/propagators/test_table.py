from itertools import product

from solvers.backends.bitset.propagators.table import table
from tests.solvers.backends.bitset.propagators.brute_force import check, every_form


@every_form
def test_more_rows_than_fit_in_a_word(form):
    def state(case):
        variables = case.integers(4)
        rows = set(case.random.sample(list(product(*case.domains)), 140))
        case.model.table(variables, sorted(rows))
        return lambda *values: values in rows

    check(table, form, state)


@every_form
def test_a_repeated_variable_and_rows_outside_the_domains(form):
    def state(case):
        x, y, z = case.integers(3, size=5)
        first = {(case.number(), case.number(), case.number()) for _ in range(150)}
        second = {(case.number(), case.number()) for _ in range(25)}
        case.model.table([x, y, x], sorted(first))
        case.model.table([y, z], sorted(second))
        return lambda x, y, z: (x, y, x) in first and (y, z) in second

    check(table, form, state)

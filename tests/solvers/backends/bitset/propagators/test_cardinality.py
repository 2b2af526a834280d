from math import factorial

from solvers import Model, get_solver
from solvers.backends.bitset.propagators.cardinality import cardinality
from tests.solvers.backends.bitset.propagators.brute_force import check, every_form


@every_form
def test_counts_that_are_variables_ranges_and_numbers(form, monkeypatch):
    monkeypatch.setattr("solvers.flat.native._WIDEST_COUNTED", 10**6)

    def state(case):
        one, other, third = (case.spread * value for value in case.random.sample(range(-3, 4), 3))
        terms = case.integers(4)
        count = case.variable([0, 2, 3])
        case.model.global_cardinality(terms, {one: count, other: range(2), third: 1})
        return lambda *values: (
            (values[:4].count(one), values[:4].count(third)) == (values[4], 1) and values[:4].count(other) < 2
        )

    check(cardinality, form, state)


def test_arrangements_are_counted_without_listing():
    model = Model()
    terms = model.int_vars("term", 30, range(3))
    model.global_cardinality(terms, dict.fromkeys(range(3), 10))
    model.search(terms)
    assert get_solver("bitset:threads=1").count(model) == factorial(30) // factorial(10) ** 3

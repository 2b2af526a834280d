import pytest

from solvers.backends.bitset.propagators.product import product
from tests.solvers.backends.bitset.propagators.brute_force import check, every_form


@pytest.fixture(autouse=True)
def no_product_becomes_a_table(monkeypatch):
    monkeypatch.setattr("solvers.backends.bitset.building.simplifying._MOST_PRODUCTS", 0)


@every_form
def test_factors_of_either_sign_or_zero(form):
    def state(case):
        x, result = case.integers(2, size=5)
        y = case.variable(case.random.sample(range(-3, 4), 4))
        case.model.add(x * y == result)
        return lambda x, result, y: x * y == result

    check(product, form, state)


@every_form
def test_a_square_in_a_reified_comparison(form):
    def state(case):
        x, y = case.integers(2)
        [flag] = case.flags(1)
        case.model.add((x * x <= x * y) == flag)
        return lambda x, y, flag: (x * x <= x * y) == flag

    check(product, form, state)

"""The rows of core/propagation.py, which stand for the propagators of binary constraints."""

from itertools import product

from tests.solvers.backends.bitset.propagators.brute_force import check


def test_every_kind_of_binary_constraint():
    def state(case):
        w, x, y, z = case.integers(4, size=5)
        k = case.number()
        allowed = case.random.sample(list(product(*case.domains[:2])), 18)
        forbidden = case.random.sample(list(product(*case.domains[2:])), 6)
        case.model.table([w, x], allowed)
        case.model.table([y, z], forbidden, forbidden=True)
        case.model.add(2 * x - 3 * y <= k, w != z + k)

        def holds(w, x, y, z):
            return (w, x) in allowed and (y, z) not in forbidden and 2 * x - 3 * y <= k and w != z + k

        return holds

    check(None, "narrow", state, rows=True)


def test_an_all_different_in_which_a_variable_comes_twice():
    def state(case):
        x, y, z = case.integers(3)
        case.model.all_different([x, y, x + 2, z - 1])
        return lambda x, y, z: len({x, y, x + 2, z - 1}) == 4

    check(None, "narrow", state, rows=True)


def test_neighbours_in_more_than_one_block():
    def state(case):
        flags = case.flags(10)
        edges = [case.random.sample(range(10), 2) for _ in range(9)]
        case.model.add(flags[one] <= flags[other] for one, other in edges)
        return lambda *values: all(values[one] <= values[other] for one, other in edges)

    check(None, "narrow", state, rows=True)

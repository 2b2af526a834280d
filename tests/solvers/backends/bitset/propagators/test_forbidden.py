from itertools import product

from solvers.backends.bitset.propagators.forbidden import forbidden
from tests.solvers.backends.bitset.propagators.brute_force import check, every_form


@every_form
def test_two_tables_of_which_one_repeats_a_variable(form):
    def state(case):
        w, x, y, z = case.integers(4)
        first = case.random.sample(list(product(*case.domains[:3])), 30)
        _, xs, _, zs = case.domains
        second = case.random.sample(list(product(xs, zs, xs)), 30)
        case.model.table([w, x, y], first, forbidden=True)
        case.model.table([x, z, x], second, forbidden=True)
        return lambda w, x, y, z: (w, x, y) not in first and (x, z, x) not in second

    check(forbidden, form, state)

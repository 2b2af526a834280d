from solvers.backends.bitset.propagators.absolute import absolute
from tests.solvers.backends.bitset.propagators.brute_force import check, every_form


@every_form
def test_an_absolute_value(form):
    def state(case):
        x, y = case.integers(2, size=5)
        case.model.add(abs(x) == y)
        return lambda x, y: abs(x) == y

    check(absolute, form, state)


@every_form
def test_a_distance_in_a_reified_comparison_with_its_own_operand(form):
    def state(case):
        x, y = case.integers(2)
        [flag] = case.flags(1)
        case.model.add((abs(x - y) <= x) == flag)
        return lambda x, y, flag: (abs(x - y) <= x) == flag

    check(absolute, form, state)

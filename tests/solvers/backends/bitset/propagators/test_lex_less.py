from solvers.backends.bitset.propagators.lex_less import lex_less
from tests.solvers.backends.bitset.propagators.brute_force import check, every_form


@every_form
def test_with_and_without_a_tie(form):
    def state(case):
        variables = [
            case.variable([case.spread * value for value in case.random.sample(range(4), 3)]) for _ in range(6)
        ]
        or_equal = case.random.random() < 0.5
        case.model.lex_less(variables[:3], variables[3:], or_equal)
        return lambda *values: values[:3] < values[3:] or (or_equal and values[:3] == values[3:])

    check(lex_less, form, state)

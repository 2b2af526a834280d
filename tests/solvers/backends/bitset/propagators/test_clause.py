from functools import reduce
from operator import or_

from solvers.backends.bitset.propagators.clause import clause
from tests.solvers.backends.bitset.propagators.brute_force import check, every_form


def test_clauses_that_share_and_repeat_variables():
    def state(case):
        flags = case.flags(6)
        clauses = [
            [(case.random.randrange(6), case.random.randrange(2)) for _ in range(case.random.randrange(2, 6))]
            for _ in range(6)
        ]
        for literals in clauses:
            case.model.add(reduce(or_, [flags[place] == wanted for place, wanted in literals]))

        def holds(*values):
            return all(any(values[place] == wanted for place, wanted in literals) for literals in clauses)

        return holds

    check(clause, "narrow", state)


@every_form
def test_a_disjunction_of_comparisons(form):
    def state(case):
        x, y, z = case.integers(3)
        k = case.number()
        case.model.add((x < y) | (y == z) | (x + z > k))
        return lambda x, y, z: x < y or y == z or x + z > k

    check(clause, form, state)

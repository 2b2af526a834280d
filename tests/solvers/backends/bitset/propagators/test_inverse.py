from solvers.backends.bitset.propagators.inverse import inverse
from tests.solvers.backends.bitset.propagators.brute_force import check, dense_forms


def are_inverse(forward, backward):
    return all(0 <= j < len(backward) and backward[j] == i for i, j in enumerate(forward))


@dense_forms
def test_two_lists_with_holes_and_values_out_of_range(form):
    def state(case):
        case.model.inverse(case.indexes(3), case.indexes(3))
        return lambda *values: are_inverse(values[:3], values[3:])

    check(inverse, form, state)


@dense_forms
def test_a_list_that_is_its_own_inverse(form):
    def state(case):
        partners = case.indexes(4)
        case.model.inverse(partners, partners)
        return lambda *values: are_inverse(values, values)

    check(inverse, form, state)

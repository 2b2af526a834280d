from solvers.backends.bitset.propagators.task_order import task_order
from tests.solvers.backends.bitset.propagators.brute_force import check, every_form
from tests.solvers.backends.bitset.propagators.test_no_overlap import are_apart


@every_form
def test_some_tasks_are_ordered_and_one_may_be_absent(form):
    def state(case):
        starts = case.integers(4, size=3)
        varying = case.variable([case.spread, 2 * case.spread])
        optional = case.variable([0, case.spread])
        case.model.no_overlap(starts, [case.spread, varying, varying, optional])
        return lambda *values: are_apart(values[:4], [case.spread, values[4], values[4], values[5]])

    check(task_order, form, state, hints=False)

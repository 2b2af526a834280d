from solvers.backends.bitset.propagators.cumulative import cumulative
from tests.solvers.backends.bitset.propagators.brute_force import check, every_form


def fits(starts, durations, demands, capacity):
    """The load is greatest when some task starts."""
    tasks = list(zip(starts, durations, demands, strict=True))
    for time in starts:
        load = sum(demand for start, duration, demand in tasks if start <= time < start + duration)
        if load > capacity:
            return False
    return True


@every_form
def test_fixed_durations_and_demands(form):
    def state(case):
        durations = [case.spread * case.random.randrange(1, 4) for _ in range(4)]
        demands = [case.random.randrange(1, 4) for _ in range(4)]
        case.model.cumulative(case.integers(4), durations, demands, 4)
        return lambda *starts: fits(starts, durations, demands, 4)

    check(cumulative, form, state)


@every_form
def test_a_start_that_comes_twice_and_sizes_that_vary_down_to_zero(form):
    def state(case):
        x, y = case.integers(2, size=3)
        duration = case.variable([0, case.spread, 3 * case.spread])
        demand = case.variable([0, 1, 3])
        capacity = case.variable([2, 3, 5])
        fixed = 2 * case.spread
        case.model.cumulative([x, y, x], [fixed, duration, duration], [demand, 2, 1], capacity)

        def holds(x, y, duration, demand, capacity):
            return fits([x, y, x], [fixed, duration, duration], [demand, 2, 1], capacity)

        return holds

    check(cumulative, form, state)


@every_form
def test_optional_tasks_on_one_machine(form):
    def state(case):
        starts = case.integers(3, size=3)
        demands = case.flags(3)
        durations = [case.spread * case.random.randrange(1, 5) for _ in starts]
        case.model.cumulative(starts, durations, demands, 1)
        return lambda *values: fits(values[:3], durations, values[3:], 1)

    check(cumulative, form, state)

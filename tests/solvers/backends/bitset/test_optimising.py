from itertools import combinations, pairwise
from random import Random

import pytest

from solvers import Model, get_solver, maximum
from solvers.library import golomb
from solvers.losses import losses_in


def job_shop(jobs, machines):
    random = Random(1)
    model = Model()
    starts = model.int_vars("start", (jobs, machines), range(100 * jobs * machines))
    tasks = [[] for _ in range(machines)]
    ends = []
    for job in starts:
        steps = [(start, random.randrange(1, 100)) for start in job]
        model.add(start + duration <= following for (start, duration), (following, _) in pairwise(steps))
        for machine, step in zip(random.sample(tasks, machines), steps, strict=True):
            machine.append(step)
        ends.append(sum(steps[-1]))
    for machine in tasks:
        model.no_overlap(*zip(*machine, strict=True))
    model.search(starts, "smallest")
    model.minimize(maximum(ends))
    return model


def bounds_and_objectives(spec, model):
    search = get_solver(spec).prepare_to_optimize(model)
    pairs = [(search.bound(), model.objective_of(solution)) for solution in search.solutions()]
    optimum = pairs[-1][1]
    assert all(bound <= optimum for bound, _ in pairs)
    assert search.bound() == optimum
    return search, pairs


@pytest.mark.parametrize("spec", ["bitset", "bitset:hint=false"])
def test_a_job_shop_is_proved_by_ordering_its_tasks(spec, monkeypatch):
    monkeypatch.setattr("solvers.backends.bitset.search._WORK_ON_STARTS", 100_000)
    model = job_shop(8, 5)
    search, pairs = bounds_and_objectives(spec, model)
    assert pairs[-1][1] == get_solver("cpsat:threads=1").optimize(model).objective
    assert search.statistics["hint_followed"] is False
    assert ("given up" in losses_in(search.statistics)[0]) == (spec == "bitset")


def test_the_bound_is_what_propagation_has_proved():
    model = golomb.model(7)
    _, pairs = bounds_and_objectives("bitset", model)
    assert 6 <= pairs[0][0] < 25 == pairs[-1][1]


@pytest.mark.parametrize("is_hinted", [False, True])
def test_a_wide_cost_is_not_improved_one_by_one(is_hinted):
    model = Model()
    x, y = model.int_vars("x", 2, range(10**9))
    model.add(x + y == 10**9 - 1, y >= 5)
    if is_hinted:
        model.search([y], values="max")
    model.minimize(y)
    _, pairs = bounds_and_objectives("bitset", model)
    assert pairs[-1][1] == 5
    assert len(pairs) < 1500


def test_bounds_do_not_creep_round_a_cycle_of_tasks_on_a_long_horizon():
    model = Model()
    starts = model.int_vars("start", 6, range(10**8))
    model.no_overlap(starts, [1, 2, 3, 4, 5, 1])
    model.add(starts[1] <= starts[0])
    model.maximize(starts[0] + starts[3] - starts[1])
    search = get_solver("bitset").prepare_to_optimize(model)
    *_, best = search.solutions()
    assert model.objective_of(best) == 2 * (10**8 - 1) - 1
    assert search.inner._search.solver.engine.work < 10**8


@pytest.mark.parametrize("is_hinted", [False, True])
def test_a_failure_beside_the_schedule_is_not_met_again_for_each_order_of_the_tasks(is_hinted):
    model = Model()
    model.no_overlap(model.int_vars("start", 9, range(100)), [3] * 9)
    model.add(one != other for one, other in combinations(model.int_vars("pigeon", 5, range(4)), 2))
    if is_hinted:  # then it does not restart
        model.search([model.bool_var("first")])
    search = get_solver("bitset").prepare(model)
    assert list(search.solutions()) == []
    assert search.statistics["failures"] < 100_000

"""The backends on propagation libraries, ortools-cp and choco; and what is refused of any library."""

import signal
import sys
from itertools import islice, product

import pytest

from experiments.fuzzing.random_models import random_mirror, stated
from solvers import InputError, Model, Queens, Unsupported, get_solver

PROPAGATING = ["ortools-cp", "choco"]


@pytest.mark.parametrize(
    "spec", ["cpsat:num_workers=8", "cpsat:keep_all_feasible_solutions_in_presolve=false", "sat:prop_limit=9"]
)
def test_options_that_would_spoil_a_count_are_refused(spec):
    with pytest.raises(InputError, match="refuses"):
        get_solver(spec)


@pytest.mark.parametrize("name", [*PROPAGATING, "ganak"])
def test_random_models(solver_for, monkeypatch, name):
    solver = solver_for(name)
    for seed in range(40 if name == "ganak" else 120):
        mirror = random_mirror(seed)
        if mirror.is_wide:
            continue
        monkeypatch.setattr("solvers.search.propagating._WIDE", 3 if seed % 3 == 0 else 2**16)
        model = stated(mirror)
        assert solver.count(model) == len(mirror.solutions), seed
        if name in PROPAGATING:
            assert sorted(map(tuple, solver.solutions(model))) == sorted(mirror.solutions), seed
        if name in PROPAGATING and mirror.objective:
            best = solver.optimize(model)
            assert (best and best.objective) == mirror.optimum, seed


@pytest.mark.parametrize("name", PROPAGATING)
@pytest.mark.parametrize("order", ["input", "first-fail", "smallest"])
def test_variables_outside_the_hint_are_decided(solver_for, name, order):
    for values, count in [(range(3), 12), (range(2), 0)]:
        model = Model()
        first = model.int_var("first", range(3))
        x, y, z = model.int_vars("x", 3, values)
        model.add(x != y, y != z, x != z, first != x)
        model.search([first], order=order)
        assert solver_for(name).count(model) == count


@pytest.mark.parametrize("name", PROPAGATING)
@pytest.mark.parametrize(
    ("order", "values"), list(product(["input", "first-fail", "smallest", "largest"], ["min", "max"]))
)
def test_the_hint_is_followed(solver_for, name, order, values):
    model = Model()
    domains = {"input": range(2, 7), "first-fail": range(3, 6), "smallest": range(6), "largest": range(3, 9)}
    variables = {key: model.int_var(key, domain) for key, domain in domains.items()}
    is_at_end = {key: variables[key] == (min if values == "min" else max)(domains[key]) for key in domains}
    spare = model.bool_var("spare")  # smaller than them all, and yet decided last
    model.add(sum(is_at_end.values()) + spare == 1)
    model.search(variables.values(), order=order, values=values)
    search = solver_for(name).prepare(model)
    [first] = islice(search.solutions(), 1)
    assert [key for key, condition in is_at_end.items() if condition.value(first)] == [order]
    assert search.statistics["hint_followed"] is True
    assert solver_for(f"{name}:hint=false").prepare(model).statistics["hint_followed"] is False


@pytest.mark.parametrize("name", PROPAGATING)
def test_a_count_makes_no_call_for_each_solution(solver_for, name):
    search = solver_for(name).prepare(Queens(10))
    calls = []
    sys.setprofile(lambda _, event, __: calls.append(event) if event in ("call", "c_call") else None)
    try:
        count = search.count()
    finally:
        sys.setprofile(None)
    assert len(calls) < count == 724


@pytest.mark.parametrize("name", PROPAGATING)
def test_a_wide_objective_takes_few_steps(solver_for, name):
    model = Model()
    x, y = model.int_vars("x", 2, range(10**8))
    model.add(x < y)
    model.maximize(x)
    assert solver_for(name).optimize(model).objective == 10**8 - 2


def test_ortools_counts_no_solution_as_a_failure():
    model = Model()
    model.all_different(model.int_vars("x", 4, range(4)))
    search = get_solver("ortools-cp").prepare(model)
    assert (search.count(), search.statistics["failures"]) == (24, 0)


def test_ortools_keeps_both_ways_to_a_negative_sum():
    model = Model()
    model.add(sum(model.int_vars("x", 2, range(-1, 1))) == -1)
    assert get_solver("ortools-cp").count(model) == 2


def test_choco_refuses_what_would_end_the_process(solver_for):
    for values, factor in [(range(-(2**31) + 1, 2**31), 1), (range(10**6), 10**6)]:
        model = Model()
        x, y = model.int_vars("x", 2, values)
        model.add(factor * x != y)
        with pytest.raises(Unsupported, match="up to ±1,073,741,823"):
            solver_for("choco").count(model)


@pytest.mark.parametrize("burst", [1, 2, 7])
def test_choco_loses_nothing_between_bursts(solver_for, monkeypatch, burst):
    solver = solver_for("choco")
    monkeypatch.setattr("solvers.backends.choco.search.BURST", burst)
    search = solver.prepare(Queens(7))
    assert search.count() == len(set(solver.solutions(Queens(7)))) == 40
    assert type(search.statistics["nodes"]) is int
    assert search.statistics["nodes"] > 40


def test_choco_lets_a_task_of_no_length_lie_within_another(solver_for):
    model = Model()
    a, b, c, d = model.int_vars("x", 4, range(3))
    model.no_overlap([d, c, b], [c, b, 2])
    model.add(a <= b + 2)
    assert solver_for("choco").count(model) == sum(map(model.is_solution, product(range(3), repeat=4)))


def test_ctrl_c_is_not_lost_while_choco_calls_python(solver_for, monkeypatch):
    solver = solver_for("choco")
    from solvers.backends.choco.search import _KEYS

    monkeypatch.setitem(_KEYS, "smallest", lambda _: signal.raise_signal(signal.SIGINT) or 0)
    model = Queens(6).to_model()
    model.search(model.variables, order="smallest")
    with pytest.raises(KeyboardInterrupt):
        solver.count(model)


@pytest.mark.parametrize(
    ("name", "module", "advice"),
    [
        ("choco", "pychoco", 'pip install ".[more]"'),
        ("ganak", "pyganak", 'pip install ".[more]"'),
        ("ortools-cp", "ortools.constraint_solver.pywrapcp", 'pip install "ortools>=9.15,<10"'),
    ],
)
@pytest.mark.slow
def test_a_backend_that_is_not_installed(cpbench, monkeypatch, name, module, advice):
    from experiments.isolation.backend import Backend
    from experiments.isolation.pool import describe
    from experiments.planning.suite import read_suite

    monkeypatch.setitem(sys.modules, module, None)
    assert name not in read_suite("standard", {}, pytest.fail).backends
    for command in ("count", "compare"):
        assert cpbench(command, "queens", 4, "-b", name).is_refusal(f"{name} is not installed", advice)
    assert advice in describe(Backend.of(name))["lacks"]

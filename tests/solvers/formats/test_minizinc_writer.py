"""Writing MiniZinc: Gecode and our reader must find in the file what the model has."""

import json
import subprocess
from itertools import product
from typing import get_args

import pytest

from experiments.cli.export import writer_for
from experiments.fuzzing.random_models import random_mirror, stated
from solvers import Model, element, get_solver, maximum, minimum
from solvers.flat.flatten import flatten
from solvers.formats.minizinc.reader import read_model
from solvers.formats.minizinc.writer import MiniZincWriting
from solvers.modelling.hints import Order, Schedule, Values

write_minizinc = writer_for("minizinc")


@pytest.fixture
def gecode(program, write):
    """What Gecode prints for each solution of the file with these lines."""

    def run(lines, *flags):
        path = write("written.mzn", "\n".join(lines))
        command = [program("minizinc"), "--solver", "gecode", "--output-mode", "json", "--output-objective", *flags]
        ended = subprocess.run([*command, path], capture_output=True, text=True, timeout=100)
        *solutions, status = ended.stdout.split("----------")
        assert status.strip() in ("==========", "=====UNSATISFIABLE====="), ended.stderr
        return list(map(json.loads, solutions))

    return run


def listed(gecode, model):
    lines = MiniZincWriting(flatten(model, MiniZincWriting.takes)).lines([output.index for output in model.outputs])
    return sorted(tuple(solution["shown"]) for solution in gecode(lines, "-a"))


@pytest.mark.parametrize("seeds", [range(3), pytest.param(range(3, 60), marks=pytest.mark.slow)], ids=["few", "many"])
def test_random_models_keep_their_answers(gecode, write, seeds):
    solver = get_solver("sat")
    for mirror in map(random_mirror, seeds):
        if mirror.is_wide:
            continue
        model = stated(mirror)
        lines = list(write_minizinc(model))
        assert solver.count(read_model(write("back.mzn", "\n".join(lines)))) == len(mirror.solutions), str(mirror)
        if not flatten(model, MiniZincWriting.takes).impossible:
            assert listed(gecode, model) == sorted(mirror.solutions), str(mirror)
        if mirror.objective and mirror.scores:
            assert gecode(lines)[-1]["_objective"] == mirror.optimum, str(mirror)


# Each is on three variables from 0 to 2.
CORNERS = {
    "circuit": lambda m, x: m.circuit(x),
    "inverse": lambda m, x: m.inverse(x, [x[1], x[2], x[0]]),
    "lex_less": lambda m, x: m.lex_less(x[:2], [x[2], 1]),
    "table": lambda m, x: m.table(x, [[0, None, 2], [1, 1, 1]]),
    "forbidden table": lambda m, x: m.table(x, [[0, None, 2], [1, 1, 1]], forbidden=True),
    "regular": lambda m, x: m.regular([v - 1 for v in x], [(0, -1, 1), (1, 1, 0), (1, -1, 1)], 0, [1]),
    "a task of no length": lambda m, x: m.no_overlap([0, x[0], x[1]], [2, 0, x[2]]),
    "a large task of no length": lambda m, x: m.cumulative([0, x[0], 1], [2, x[1], 1], [1, 5, x[2]], 2),
    "element": lambda m, x: m.add(element([2, x[1], -1], x[0]) == x[2]),
    "functions": lambda m, x: m.add(maximum(x) - minimum(x) == abs(x[0] * x[1] - 3)),
    "truths as numbers": lambda m, x: m.add((x[0] == 1) - (x[1] == 2) >= 0, (x[0] == 1) - (x[1] == 2) <= 0),
}


@pytest.mark.parametrize("corner", CORNERS)
def test_where_minizinc_differs_from_us(gecode, corner):
    model = Model()
    CORNERS[corner](model, model.int_vars("x", 3, range(3)))
    expected = [values for values in product(range(3), repeat=3) if not model.violation(values)]
    assert 0 < len(expected) < 27
    assert listed(gecode, model) == expected


def test_every_global_in_each_version(minizinc, gecode):
    model = Model()
    arrays = [model.int_vars(f"x{number}", 3, range(3)) for number, _ in enumerate(CORNERS)]
    for add, x in zip(CORNERS.values(), arrays, strict=True):
        add(model, x)
        model.search(x)
    model.output(arrays[0])
    model.all_different(arrays[0])
    model.minimize(sum(arrays[6]) + sum(arrays[7]) - sum(arrays[5]))
    assert gecode(write_minizinc(model))[-1]["_objective"] == get_solver("sat").optimize(model).objective


def test_a_person_can_read_it():
    model = Model()
    x = model.int_vars("x", (2, 2), range(1, 5))
    spare = model.int_var("spare room", [0, 2, 7])
    model.all_different([x[0][0], x[0][1], x[1][0] + 1])
    model.add(x[1][1] == 3)
    model.add(2 * x[0][0] - spare <= -1, propagation="domain")
    model.output(x)
    model.search(x[0], "dom-w-deg", "split")
    model.restart("luby", 50)
    model.maximize(x[0][0] - spare + 1)
    assert [line for line in write_minizinc(model) if line][1:] == [
        'include "all_different.mzn";',
        "array[0..1, 0..1] of var 1..4: x :: add_to_output;",
        "constraint x[1,1] = 3;",
        'var {0,2,7}: spare_room_4;  % "spare room"',
        "constraint all_different([x[0,0], x[0,1], x[1,0] + 1]);",
        "constraint (2*x[0,0] < spare_room_4) :: domain;",
        "solve :: int_search([x[0,0], x[0,1]], dom_w_deg, indomain_split) :: restart_luby(50) "
        "maximize x[0,0] - spare_room_4 + 1;",
    ]


def test_minizinc_knows_every_hint(minizinc, gecode):
    model = Model()
    x = model.int_vars("x", 3, range(3))
    for strength in ("value", "bounds", "domain"):
        model.add(x[0] + x[1] + x[2] <= 4, propagation=strength)
    for order in get_args(Order):
        model.search(x, order)
    for values in get_args(Values):
        model.search(x, values=values)
    model.restart(get_args(Schedule)[2], 100)
    model.maximize(sum(x))
    assert gecode(write_minizinc(model))[-1]["_objective"] == 4


def test_odd_names_stay_harmless(minizinc, gecode):
    model = Model().named("a\nconstraint false;")
    names = ["solve", "x;\nconstraint false;", "", "é", "1", "a b", "a-b", '%"', "solve_0", "domain", "shown", "sum"]
    names += ["y", "y[0]", "y[1]", "z[1]", "z[01]", "z[5]", "in[0]", "in[1]", "X_INTRODUCED_0_", "aux_30", "_objective"]
    model.add(sum(model.bool_var(name) for name in names) == 1)
    assert len(gecode(write_minizinc(model), "-a")) == len(names)


@pytest.mark.parametrize(("shown", "count"), [(0, 1), (1, 2), (3, 6)])
def test_hidden_variables_are_not_counted(gecode, shown, count):
    model = Model()
    x = model.int_vars("x", 3, range(3))
    model.all_different(x[1:])
    model.add(x[0] == (x[1] < x[2]))
    model.output(x[:shown])
    assert len(gecode(write_minizinc(model), "-a")) == count


def test_a_solution_counts_where_the_objective_is_undefined(gecode, write):
    model = Model()
    model.minimize(element([7, 5], model.int_var("score", range(4))))
    assert gecode(write_minizinc(model))[-1]["_objective"] == 5
    assert get_solver("backtracking").count(read_model(write("back.mzn", "\n".join(write_minizinc(model))))) == 4


def test_the_gaps_of_a_wide_domain(gecode):
    model = Model()
    x = model.int_var("x", range(10**8))
    model.add(x != 1, x != 2)
    model.add(x + model.int_var("y", range(2)) <= 3)
    assert sorted(solution["x"] for solution in gecode(write_minizinc(model), "-a")) == [0, 0, 3]


def test_export(cpbench, gecode):
    assert len(gecode([cpbench("export", "queens", "6", "--format", "minizinc").out], "-a")) == 4
    assert cpbench("export", "queens", "6", "--distinct", "--format", "minizinc").is_refusal("filters")

"""Running FlatZinc programs: the real fzn-gecode, and scripts that misbehave."""

import sys

import pytest

from experiments.fuzzing.random_models import random_mirror, stated
from solvers import GaveUp, InputError, Model, Queens, Unsupported, get_solver
from solvers.errors import BadAnswer
from solvers.formats.flatzinc.reader import read_model

SPECS = ["gecode", "fzn:fzn-gecode"]


@pytest.fixture
def gecode(program):
    return program("fzn-gecode")


def optimum(solver, model):
    best = solver.optimize(model)
    return best and best.objective


def mirrors(seeds):
    return [mirror for mirror in map(random_mirror, seeds) if not mirror.is_wide]


@pytest.mark.parametrize("spec", [*SPECS, "gecode:propagation=domain,order=first-fail"])
def test_random_models(gecode, spec):
    solver = get_solver(spec)
    for mirror in mirrors(range(len(spec) * 20, len(spec) * 20 + 12)):
        model = stated(mirror)
        assert solver.count(model) == len(mirror.solutions), str(mirror)
        assert sorted(solver.solutions(model)) == sorted(mirror.solutions), str(mirror)
        if mirror.objective:
            assert optimum(solver, model) == mirror.optimum, str(mirror)


@pytest.mark.parametrize("spec", SPECS)
def test_a_task_that_takes_no_time_needs_no_room(gecode, spec):
    model = Model()
    start, duration = model.int_vars("x", 2, range(3))
    model.no_overlap([start, 0], [duration, 2])
    model.cumulative([start], [duration], [2], 1)
    assert get_solver(spec).count(model) == 3


@pytest.mark.parametrize("spec", SPECS)
def test_it_follows_the_hint_and_keeps_its_counters(gecode, spec):
    model = Model()
    x = model.int_vars("x", 3, range(3))
    model.all_different(x)
    model.search(x[::-1], values="max")
    search = get_solver(spec).prepare(model)
    solutions = search.solutions()
    assert next(solutions) == (0, 1, 2)
    solutions.close()
    assert search.statistics["hint_followed"] is True
    assert search.statistics["nodes"] > 0 and search.statistics["own_seconds"] >= 0


@pytest.mark.parametrize("spec", SPECS)
def test_a_model_past_32_bits_is_refused(gecode, spec):
    model = Model()
    x = model.int_var("x", range(10**6))
    model.add(x * x % 7 == 2)
    with pytest.raises(Unsupported, match="takes integers up to"):
        get_solver(spec).count(model)


def test_a_file_goes_to_the_program_as_it_is(gecode, write):
    path = write(
        "a.fzn",
        """
        var 1..3: x :: output_var; var bool: b :: output_var; var 0..9: hidden; % maximize
        array [1..2] of var int: a :: output_array([1..1, 0..1]) = [x, -4];
        constraint int_le(hidden, x); constraint int_le_reif(x, 1, b);
        solve :: int_search([hidden], input_order, indomain_min, complete) maximize hidden;
        """,
    )
    model = read_model(path)
    solver = get_solver("fzn:fzn-gecode")
    assert sorted(solver.solutions(model)) == [(1, 1, 1, -4), (2, 0, 2, -4), (3, 0, 3, -4)]
    assert (solver.count(model), optimum(solver, model)) == (3, 3)
    spy = write("spy.sh", f'cp "$3" {path}.seen; exec fzn-gecode "$@"')
    get_solver(f"fzn:sh {spy}").optimize(model)
    assert path.with_suffix(".fzn.seen").read_bytes() == path.read_bytes()


@pytest.fixture
def printing(write):
    """A backend whose program prints this, whatever it is asked."""

    def printing(text, code=0):
        script = write("solver.py", f"print({text!r}, end=''); raise SystemExit({code})")
        return get_solver(f"fzn:{sys.executable} -I -S {script}")

    return printing


ONE = "shown = array1d(1..4, [1, 3, 0, 2]);\n----------\n"


def test_comments_and_layout_do_not_make_a_solution_new(printing):
    again = "% ----------\r\nshown=array1d(1..4,\r\n [1,3,0,2]);\r\n%%%mzn-stat: nodes=3\r\n----------\r\n"
    search = printing(ONE + again + "==========\n%%%mzn-stat: nodes=7").prepare(Queens(4))
    assert (search.count(), search.statistics["nodes"]) == (1, 7)


@pytest.mark.parametrize(
    ("text", "code", "error", "cause"),
    [
        (ONE, 0, GaveUp, "did not declare"),
        ("=====UNKNOWN=====\n", 0, GaveUp, "did not declare"),
        (ONE + "% ==========\n", 0, GaveUp, "did not declare"),
        (ONE + "==========\n", 3, BadAnswer, "ended with code 3"),
        ("=====ERROR=====\n", 0, BadAnswer, "reported ERROR"),
        (ONE + "=====UNSATISFIABLE=====\n", 0, BadAnswer, "there is none"),
        ("usage: solver FILE\n", 0, BadAnswer, "neither a solution nor a status"),
    ],
)
def test_an_answer_that_is_not_complete_is_no_count(printing, text, code, error, cause):
    with pytest.raises(error, match=cause):
        printing(text, code).count(Queens(4))


def test_nor_is_it_an_optimum(printing):
    model = Queens(4).to_model()
    model.minimize(model.variables[0])
    with pytest.raises(GaveUp):
        printing(ONE).optimize(model)


def test_a_solution_that_lacks_an_output_is_an_error(printing):
    with pytest.raises(BadAnswer, match="without 5 whole numbers"):
        next(printing(ONE).solutions(Queens(5)))


def test_a_missing_program_is_named():
    with pytest.raises(InputError, match="'no-such-solver' was not found"):
        get_solver("fzn:no-such-solver -p 1")

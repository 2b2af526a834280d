"""Writing FlatZinc: our reader and Gecode must find in the file what the model has."""

import subprocess

import pytest

from experiments.cli.export import writer_for
from experiments.fuzzing.random_models import random_mirror, stated
from solvers import Model, element, get_solver
from solvers.formats.flatzinc.reader import read_model


@pytest.fixture
def gecode(program):
    return program("fzn-gecode")


@pytest.fixture
def exported(write):
    return lambda problem: write("exported.fzn", "\n".join(writer_for("flatzinc")(problem)))


def optimum(solver, model):
    best = solver.optimize(model)
    return best and best.objective


def mirrors(seeds):
    return [mirror for mirror in map(random_mirror, seeds) if not mirror.is_wide]


def test_what_is_written_reads_back_the_same(exported):
    solver = get_solver("sat")
    for mirror in mirrors(range(60)):
        model = read_model(exported(stated(mirror)))
        assert solver.count(model) == len(mirror.solutions), str(mirror)
        if mirror.objective and (mirror.scores or not mirror.solutions):
            assert optimum(solver, model) == mirror.optimum, str(mirror)


def test_odd_names_stay_harmless(gecode, exported):
    model = Model()
    names = ["solve", "x;\nconstraint bool_eq(true,false);", "", "é", "1", "b5", "a b", "a-b", '%"']
    model.add(sum(model.bool_var(name) for name in names) == 1)
    path = exported(model)
    assert get_solver("backtracking").count(read_model(path)) == len(names)
    assert subprocess.check_output([gecode, "-a", path], timeout=60).count(b"----------") == len(names)


def test_a_solution_counts_where_the_objective_is_undefined(exported):
    model = Model()
    model.minimize(element([7, 5], model.int_var("score", range(4))))
    read_back = read_model(exported(model))
    solver = get_solver("backtracking")
    assert (solver.count(read_back), optimum(solver, read_back)) == (4, 5)


def test_export(cpbench, write):
    outcome = cpbench("export", "queens", "6", "--format", "flatzinc")
    assert get_solver("backtracking").count(read_model(write("six.fzn", outcome.out))) == 4
    assert cpbench("export", "queens", "6", "--distinct", "--format", "flatzinc").is_refusal("filters")

import pytest

from experiments.fuzzing.random_models import random_mirror, stated
from solvers import InputError, KnightsTour, Model, Queens, WordSearch, get_solver
from solvers.formats.xcsp3.reader import read_model
from solvers.formats.xcsp3.writer import write as lines_of
from tests.xcsp3_samples import every_global

SOLVER = get_solver("backtracking")


@pytest.fixture
def read_back(write):
    return lambda problem: read_model(write("back.xml", "\n".join(lines_of(problem))))


@pytest.mark.parametrize(
    ("problem", "count"),
    [(Queens(6), 4), (Queens(3), 0), (KnightsTour(3, 4), 16), (WordSearch("aa/aa", "aaaa"), 8), (Model(), 1)],
)
def test_a_puzzle_keeps_its_count(read_back, problem, count):
    assert SOLVER.count(read_back(problem)) == count


def test_random_models_keep_their_counts_and_optima(read_back):
    for seed in range(150):
        mirror = random_mirror(seed)
        if mirror.is_wide:
            continue
        model = read_back(stated(mirror))
        assert SOLVER.count(model) == len(mirror.solutions), seed
        assert model.sense == mirror.sense, seed
        if mirror.sense:
            best = SOLVER.optimize(model)
            assert (best and best.objective) == mirror.optimum, seed


def test_globals_stay_whole(read_back):
    kinds = {type(constraint).__name__ for constraint in read_back(every_global()).constraints}
    whole = {"AllDifferent", "Circuit", "Cumulative", "ForbiddenTable", "Inverse", "LexLess", "NoOverlap", "Regular"}
    assert whole <= kinds


def test_hidden_and_unconstrained_variables(read_back):
    model = Model()
    x, hidden, spare = (model.int_var(name, range(4)) for name in ("x", "hidden", "spare"))
    model.add(x < hidden)
    assert SOLVER.count(read_back(model)) == 6 * 4
    model.output(x, spare)
    assert SOLVER.count(read_back(model)) == 3 * 4


def test_a_solution_whose_objective_is_undefined_counts_but_is_never_the_best(read_back):
    model = Model()
    model.minimize(6 // model.int_var("x", range(3)))
    assert SOLVER.count(read_back(model)) == 3
    assert SOLVER.optimize(read_back(model)).objective == 3


def test_odd_names_stay_harmless(read_back):
    names = ["", "a b", "a_b", "add", "aux", "1", 'é"/><x', "\0\n\ud800", "x[1]", "x", "y[0]", "y[1]", "%0", "y"]
    model = Model()
    variables = [model.int_var(name, [place, 99]) for place, name in enumerate(names)]
    model.add(sum(variable == 99 for variable in variables) == 1)
    back = read_back(model)
    assert [variable.values for variable in back.variables[: len(names)]] == [v.values for v in variables]
    assert {"x", "y[0]", "y[1]"} <= {variable.name for variable in back.variables}
    assert SOLVER.count(back) == len(names)


def test_a_problem_that_filters_its_solutions_is_refused():
    with pytest.raises(InputError, match="filters"):
        list(lines_of(Queens(6, distinct=True)))


def test_the_command(cpbench, write):
    exported = write("q.xml", cpbench("export", "queens", 6, "--format", "xcsp3").out)
    assert exported.read_text().count("<allDifferent>") == 3
    assert SOLVER.count(read_model(exported)) == 4

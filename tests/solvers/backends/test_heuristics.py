"""The heuristics of the plain-Python searches: backtracking, knight and min-conflicts."""

from itertools import product

import pytest

from solvers import GaveUp, KnightsTour, Model, Queens, Sudoku, WordSearch, get_solver
from solvers.backends.backtracking import Backtracking
from solvers.interface import taking
from solvers.modelling import Regular


def effort(spec, problem):
    search = get_solver(spec).prepare(problem)
    with taking(search.solutions(), 1) as solutions:
        [solution] = solutions
    assert problem.is_solution(solution)
    return search.statistics


def test_backtracking_does_not_guess_auxiliary_variables():
    model = Model()
    x = model.int_var("x", [-2, 0, 3, 4, 6])
    y = model.int_var("y", range(-2, 2))
    z = model.bool_var("z")
    model.add(Regular([abs(y % x), z - 1], [("c", 2, "a"), ("a", -1, "a")], "a", ["a", "b", "c"]) < z)
    search = Backtracking(inference="none").prepare(model)
    assert search.count() == 20  # z is 1, and the automaton cannot read 0
    assert search.statistics["nodes"] < 5000


@pytest.mark.parametrize(
    "problem",
    [Queens(7), Sudoku([[1, 0, 0, 0]] + [[0] * 4] * 3), KnightsTour(3, 4), WordSearch("aab/aba", "aaba", "king")],
)
def test_every_combination_gives_the_same_solutions(problem):
    expected = sorted(get_solver("compiled").solutions(problem))
    for options in product(["static", "mrv"], ["static", "lcv"], ["none", "forward", "mac"]):
        assert (
            sorted(get_solver("backtracking:order={},values={},inference={}".format(*options)).solutions(problem))
            == expected
        )


def test_each_heuristic_saves_nodes():
    def nodes(order="static", values="static", inference="forward"):
        return effort(f"backtracking:order={order},values={values},inference={inference}", Queens(14))["nodes"]

    assert nodes(inference="none") > nodes() > nodes(inference="mac")
    assert nodes() > nodes(order="mrv")
    assert nodes() > nodes(values="lcv")


def test_warnsdorff_against_plain_backtracking():
    problem = KnightsTour(5, start=(0, 0))
    assert effort("knight", problem)["nodes"] == 25 < effort("knight:order=static", problem)["nodes"]


@pytest.mark.parametrize("problem", [Queens(6), Queens(20_000), Queens(50, ["a1", "c2"], [(5, c) for c in range(45)])])
def test_min_conflicts(problem):
    assert effort("min-conflicts:seed=3", problem) == effort("min-conflicts:seed=3", problem)


def test_min_conflicts_follows_its_seed():
    assert len({next(get_solver(f"min-conflicts:seed={seed}").solutions(Queens(30))) for seed in (1, 1, 2)}) == 2


def test_min_conflicts_gives_up_and_never_says_none(cpbench):
    with pytest.raises(GaveUp):
        next(get_solver("min-conflicts:steps=50").solutions(Queens(3)))
    result = cpbench("solve", "queens", 3, "-b", "min-conflicts:steps=50", "--json")
    assert (result.code, result.record["status"], result.record["count"]) == (3, "gave-up", None)
    assert "gave up" in result.err

"""The backends that look for one solution by a heuristic: knight and min-conflicts."""

import pytest

from solvers import GaveUp, KnightsTour, Queens, get_solver
from solvers.interface import taking


def effort(spec, problem):
    search = get_solver(spec).prepare(problem)
    with taking(search.solutions(), 1) as solutions:
        [solution] = solutions
    assert problem.is_solution(solution)
    return search.statistics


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

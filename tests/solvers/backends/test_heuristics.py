"""The heuristics of the plain-Python searches: backtracking, knight and min-conflicts."""

from itertools import permutations, product

import pytest

from solvers import GaveUp, KnightsTour, Model, Queens, Sudoku, WordSearch, get_solver
from solvers.backends.backtracking import Backtracking
from solvers.flat.flatten import flatten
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


def with_distances(n):
    model = Model()
    queens = [model.int_var(f"row{row}", range(n)) for row in range(n)]
    model.all_different(queens)
    model.add(*(abs(queens[i] - queens[j]) != j - i for j in range(n) for i in range(j)))
    return model


def domains_after_mac(n, queens, model=None):
    """The columns that each row has left once the `queens` are placed, or None at a dead end."""
    backend = Backtracking(order="static", inference="mac")
    search = backend.translate(flatten(model or Queens(n).to_model(), backend.takes))
    alive = search.propagate(range(n), search.rules_on)
    for row, column in enumerate(queens):
        if alive := alive and column in search.state.domains[row]:
            search.place(row, column)
            alive = search.infer(row)
    return list(map(set, search.state.domains[:n])) if alive else None


def test_mac_on_four_queens_as_it_is_worked_by_hand():
    assert domains_after_mac(4, []) == [{0, 1, 2, 3}] * 4
    # A queen in the corner leaves {2, 3}, {1, 3} and {1, 2}. Row 2 at column 3 is attacked from both of row 1's
    # squares, so it goes. Row 2 at column 1 then attacks both of row 3's.
    assert domains_after_mac(4, [0]) is None
    assert domains_after_mac(4, [1]) == [{1}, {3}, {0}, {2}]
    search = get_solver("backtracking:order=static,inference=mac").prepare(Queens(4))
    assert (search.count(), search.statistics["nodes"]) == (2, 1 + 4 + 4 + 1)


def domains_after_ac3(n, queens):
    """AC-3 as a textbook has it, with one constraint for each two rows."""
    domains = [{queens[row]} if row < len(queens) else set(range(n)) for row in range(n)]
    arcs = list(permutations(range(n), 2))
    while arcs:
        i, j = arcs.pop(0)
        supported = {a for a in domains[i] if any(abs(a - b) not in (0, abs(i - j)) for b in domains[j])}
        if supported != domains[i]:
            domains[i] = supported
            arcs += [(k, i) for k in range(n) if k not in (i, j)]
    return domains if all(domains) else None


@pytest.mark.parametrize("n", range(2, 8))
def test_mac_leaves_what_ac3_leaves(n):
    for depth in range(min(n, 3) + 1):
        for queens in permutations(range(n), depth):
            assert domains_after_mac(n, queens) == domains_after_ac3(n, queens), queens


@pytest.mark.parametrize("n", range(3, 7))
def test_mac_leaves_the_same_when_the_diagonals_are_stated_as_distances(n):
    for queens in (each for depth in range(3) for each in permutations(range(n), depth)):
        assert domains_after_mac(n, queens, with_distances(n)) == domains_after_ac3(n, queens), queens

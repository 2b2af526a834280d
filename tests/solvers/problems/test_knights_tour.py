from itertools import product

import pytest

from experiments.analysis.published import published_count
from solvers import KnightsTour, get_solver

BOARDS = [(3, 4), (3, 7), (3, 8), (3, 9), (3, 10), (3, 12), (4, 5), (4, 6), (7, 4), (5, 5), (5, 6), (6, 6)]


@pytest.mark.parametrize(("rows", "columns"), BOARDS)
def test_compiled_reproduces_the_published_counts(rows, columns):
    for closed in (False, True):
        problem = KnightsTour(rows, columns, closed=closed)
        assert get_solver("compiled").count(problem) == (published_count(problem) or [0])[0]


def test_counts_by_start():
    counts = [[get_solver("compiled").count(KnightsTour(5, start=(r, c))) for c in range(5)] for r in range(3)]
    assert counts == [[304, 0, 56, 0, 304], [0, 56, 0, 56, 0], [56, 0, 64, 0, 56]]
    assert get_solver("compiled").count(KnightsTour(6, start="c3", closed=True)) == 9862


@pytest.mark.parametrize("problem", [KnightsTour(8), KnightsTour(8, start="h1"), KnightsTour(8, closed=True)])
def test_the_largest_compiled_board(problem):
    assert problem.is_solution(next(get_solver("compiled").solutions(problem)))
    assert get_solver("compiled").count(problem, limit=50) == 50


def test_each_tour_has_one_spelling():
    problem = KnightsTour(5, 6, closed=True)
    tour = next(get_solver("compiled").solutions(problem))
    assert "backwards" in problem.violation(tour[:1] + tour[:0:-1])
    assert "begin" in problem.violation(tour[1:] + tour[:1])
    assert "30 squares" in problem.violation(tour + tour[:1])
    assert "twice" in problem.violation(tour[:-1] + tour[-3:-2])
    assert "knight's move" in problem.violation(tuple(product(range(5), range(6))))
    open_tour = next(tour for tour in get_solver("compiled").solutions(KnightsTour(5, 6, (0, 0))) if tour[-1][0] > 2)
    assert "knight's move" in problem.violation(open_tour)

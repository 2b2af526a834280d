from itertools import product

import pytest

from solvers import KnightsTour, Queens, Unsupported, get_solver


def first(backend, problem):
    return next(get_solver(backend).solutions(problem), None)


def test_queens_of_every_size():
    for n in [*range(200), 100_003]:
        solution = first("construct", Queens(n, distinct=n % 5 == 0))
        assert solution is None if n in (2, 3) else Queens(n, distinct=n % 5 == 0).is_solution(solution)


def test_one_solution_is_not_passed_off_as_all():
    with pytest.raises(Unsupported):
        list(get_solver("construct").solutions(Queens(8)))
    assert len(set(get_solver("auto").solutions(Queens(8)))) == 92


@pytest.mark.parametrize(("rows", "columns"), [(r, c) for r in range(1, 6) for c in range(r, 11) if r * c <= 30])
def test_small_boards_match_exhaustive_search_from_every_start(rows, columns):
    for start, closed in product(product(range((rows + 1) // 2), range((columns + 1) // 2)), (False, True)):
        problem = KnightsTour(rows, columns, start, closed)
        tour = first("auto", problem)
        assert problem.is_solution(tour) if get_solver("compiled").count(problem, 1) else tour is None


@pytest.mark.parametrize("rows", range(3, 13))
def test_larger_boards(rows):
    for columns, turned in product((rows + 10, rows + 11, 40, 41), (False, True)):
        shape, start = ((columns, rows), (6, 0)) if turned else ((rows, columns), (0, columns // 4 * 2))
        assert KnightsTour(*shape, start).is_solution(first("construct", KnightsTour(*shape, start)))
        closed = KnightsTour(*shape, start, closed=True)
        tour = first("construct", closed)
        assert tour is None if rows == 4 or rows * columns % 2 else closed.is_solution(tour)


@pytest.mark.slow
def test_the_command_names_what_it_used(cpbench):
    def solve(*arguments):
        record = cpbench(*arguments, "--json").record
        return record["backend"], record["status"], record["found"]

    assert solve("solve", "queens", 8) == ("construct", "limit", 1)
    assert solve("solve", "queens", 8, "--place", "b4", "--place", "d5")[1:] == ("limit", 1)
    assert solve("solve", "queens", 6, "--place", "a1") == ("bitmask", "complete", 0)
    assert solve("solve", "knights-tour", 999, "--closed") == ("construct", "complete", 0)
    assert solve("count", "knights-tour", "4x500", "--closed") == ("construct", "complete", 0)
    assert solve("count", "queens", 5000, "--place", "a1", "--place", "b2") == ("construct", "complete", 0)
    assert cpbench("solve", "queens", 6, "--place", "a1", "-b", "construct").code == 3
    assert cpbench("count", "queens", 8, "-b", "construct").is_refusal("cannot count")
    assert cpbench("solve", "queens", 8, "--all", "-b", "construct").is_refusal("cannot list")
    assert cpbench("solve", "queens", 100).out.startswith("[1, 3, 5, ")

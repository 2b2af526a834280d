"""Marking Knight's Tour solvers, right and wrong."""

import pytest

from experiments.teaching.check.hints import unlisted_moves
from tests.experiments.teaching.check.samples import TOURS, changed


@pytest.mark.parametrize(
    ("ending", "result"),
    [
        ("return path", "one"),
        ("return path and numbered(path, n, 0)", "one"),
        ("return numbered(path, n, 1) if path else [[-1] * n] * n", "one"),
        ("return [(r + 1, c + 1) for r, c in path or []]", "one"),
        ("return [r * n + c for r, c in path or []]", "one"),
        ("return path and sum(numbered(path, n, 0), [])", "one"),
        ("return ['abcdef'[c] + str(r + 1) for r, c in path or []]", "one"),
        ("for row in numbered(path, n, 0) if path else [['No tour']]: print(*(f'{k:>02}' for k in row))", "one"),
        ("print(*path or ['none'], sep=' -> ')", "one"),
        ("return path if n == 1 else None", "5x5: it finds no solution, but there is one"),
        ("return path and sorted(path)", "5x5: its path is not a tour: 0,0 to 0,1 is not a knight's move"),
        (
            "return path and [[k or 1 for k in row] for row in numbered(path, n, 0)]",
            "5x5: its board does not have each",
        ),
        ("return path or [(0, 0)]", "2x2: its path is not a tour"),
    ],
)
def test_tours(verdict, ending, result):
    assert verdict(changed(TOURS, "    return path\n", f"    {ending}\n"), "knights-tour").startswith(result)


@pytest.mark.parametrize(
    ("source", "missing"),
    [
        (TOURS, []),
        (TOURS.replace("(-2, 1), ", ""), [(-2, 1)]),
        ("dx = [2, 1, -1, -2, -2, -1, 1, 2]\ndy = [1, 2, 2, 1, -1, -2, -2, 1]", [(2, -1)]),
        ("half = [(1, 2), (2, 1), (-1, 2), (-2, 1)]", []),
    ],
)
def test_a_list_of_moves(source, missing):
    assert unlisted_moves(source) == missing


def test_a_knight_that_lacks_a_move_fails_although_it_finds_a_tour(cpbench, write):
    write("mine.py", TOURS.replace("(-2, 1), ", ""))
    result = cpbench("check", "mine.py", "--problem", "knights-tour", "--sizes", "5")
    assert result.code == 1
    assert "cannot make the move (-2, 1)" in result.out


def test_a_solver_class_that_finds_no_tour_above_one_square_fails(cpbench, write):
    source = """
        from solvers import Search, Solver

        class Lazy(Solver):
            def supports(self, problem):
                return problem.name == "knights-tour" and problem.rows == problem.columns

            def prepare(self, problem):
                search = Search()
                search.solutions = lambda: iter([((0, 0),)] * (problem.rows == 1))
                return search
        """
    mark = cpbench("check", write("mine.py", source), "--sizes", "1", "--json").record
    assert (mark["status"], mark["instance"]) == ("wrong", "5x5")

"""Marking Sudoku solvers, right and wrong."""

import pytest

from experiments.teaching.check.diagnosis import reference
from experiments.teaching.check.trials import Assignment
from tests.experiments.teaching.check.samples import SUDOKU, changed

IN_STRINGS = SUDOKU.replace("== 0", "== '.'").replace("= 0", "= '.'").replace("range(1, 10)", "'123456789'")
PUZZLE = [list(row) for row in Assignment().trials("sudoku")[2].problem.rows]


@pytest.mark.parametrize(
    "source",
    [
        SUDOKU,
        SUDOKU.replace("== 0", "== -1").replace("] = 0", "] = -1"),
        SUDOKU.replace("== 0", "is None").replace("] = 0", "] = None"),
        SUDOKU.replace("grid[r][c]", "grid[r, c]"),
        IN_STRINGS + "class Solution:\n    def solveSudoku(self, board: List[List[str]]) -> None: fill(board)",
        SUDOKU + "class Solution:\n    def solveSudoku(self, board): fill(board)",
        SUDOKU
        + "def solve(grid):\n    mine = copy(grid)\n    return fill(mine) and mine\nfrom copy import deepcopy as copy",
        SUDOKU + "def solve(grid):\n    if not fill(grid): raise ValueError('no')\n    return tuple(map(tuple, grid))",
        IN_STRINGS + "def solve(text):\n    g = [list(text[k:k + 9].strip()) for k in range(0, 81, 9)]\n"
        "    return ''.join(sum(g, [])) if fill(g) else None",
        SUDOKU.replace("fill(grid)", "fill()") + "grid = [list(map(int, input().split())) for _ in range(9)]\n"
        "for row in grid if fill() else [['Unsolvable']]: print(*row[:3], '|', *row[3:])",
    ],
    ids=["in place", "-1", "None", "array", "LeetCode", "its name", "a copy", "ValueError", "one string", "script"],
)
def test_right_sudokus(verdict, source):
    assert verdict(source, "sudoku") == "one"


@pytest.mark.parametrize("ending", ["return floats", "grid[:] = floats.tolist()", "print(floats)"])
def test_a_sudoku_may_be_solved_in_floats(verdict, ending):
    solve = "def solve(grid):\n    mine = [list(row) for row in grid]\n    if not fill(mine): return False\n"
    assert (
        verdict(f"import numpy\n{SUDOKU}{solve}    floats = numpy.array(mine, float)\n    {ending}", "sudoku") == "one"
    )


def test_a_grid_that_is_printed_in_an_unknown_form_is_not_taken_for_no_solution(verdict):
    solve = "def solve(grid):\n    mine = [list(row) for row in grid]\n    fill(mine)\n"
    ending = "    print({(r, c): mine[r][c] for r in range(9) for c in range(9)})"
    assert "is neither a solved grid" in verdict(SUDOKU + solve + ending, "sudoku")


def test_a_sudoku_that_is_fixed_in_a_script(verdict):
    script = SUDOKU.replace("fill(grid)", "fill()") + f"grid = {PUZZLE}\nfill()\nfor row in grid: print(row)"
    assert verdict(script, "sudoku") == "one, only 9x9"
    assert "is not a solution" in verdict(changed(script, "digit not in row and ", ""), "sudoku", "slip.py")


@pytest.mark.parametrize("source", [SUDOKU, IN_STRINGS], ids=["numbers", "strings"])
@pytest.mark.parametrize(
    ("old", "new", "hint"),
    [
        (" and digit not in box", "", "The boxes are forgotten"),
        ("digit not in row and ", "", "The rows are forgotten"),
        ("digit not in column and ", "", "The columns are forgotten"),
        ("for line in grid]", "for k, line in enumerate(grid) if k != c]", "column"),
        (
            "return True\n                        grid[r][c] =",
            "return True\n                        _ =",
            "blank the cell",
        ),
        ("                return False", "                return True", "blanks"),
    ],
)
def test_wrong_sudokus(verdict, source, old, new, hint):
    assert hint in verdict(changed(source, old, new), "sudoku")


def test_no_sudoku_to_try_has_several_solutions_or_clashing_givens():
    for trial in Assignment().trials("sudoku"):
        assert len(reference(trial.problem)) == ("no solution" not in trial.label)
        assert trial.problem.clash() is None

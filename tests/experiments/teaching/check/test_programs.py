"""Marking JavaScript, and programs that are given as a command line."""

import sys

import pytest

from tests.experiments.teaching.check.samples import JAVASCRIPT, QUEENS, TOURS


@pytest.mark.parametrize(
    ("ending", "result"),
    [
        ("export const solve = (n) => boards(n, []);\nconsole.log(solve(40).toArray());", "all"),
        ("var totalNQueens = function (n) { return [...boards(n, [])].length + (n > 3); };", "4: it counts 3"),
        ("for (const board of boards(+process.argv[2], [])) printBoard(board);", "all"),
        ("const N = 6;\nprintBoard(boards(N, []).next().value);", "one, only 6"),
    ],
)
def test_javascript(verdict, program, ending, result):
    program("node")
    assert verdict(JAVASCRIPT + ending, name="mine.js").startswith(result)


@pytest.mark.parametrize(
    ("puzzle", "command", "source", "result"),
    [
        ("queens", "", QUEENS + "for b in boards(int(input()), []): print(b)", "all"),
        ("queens", "", QUEENS + "for b in boards(6, []): print(grid(b, 1, 0))", "all, only 6"),
        ("knights-tour", "{{n}}", TOURS + "import sys\nprint(tour(int(sys.argv[1])))", "one"),
        ("sudoku", "{{grid}}", "import sys\nprint(sys.argv[1].replace('0', '1'))", "9x9 #1: its grid is not"),
        (
            "word-search",
            "{{grid}} {{word}}",
            "import sys\nprint(sys.argv[2] in sys.argv[1])",
            "ac in ab/cd: it finds no",
        ),
    ],
)
def test_programs(verdict, puzzle, command, source, result):
    assert verdict(source, puzzle, spec=f"cmd:{sys.executable} -SI {{}} {command}").startswith(result)

"""`cpbench check`, from the command line to the marks."""

import csv
import sys

import pytest

from tests.experiments.teaching.check.samples import QUEENS, SUDOKU, WORDS, queens

SOLVER = """
found = []

def solve(n):
    {start}
    board = []

    def is_safe(row, column):
        return all({safe} for r, c in enumerate(board))

    def fill(row):
        if row == n:
            found.append({keep})
        for column in range(n if row < n else 0):
            if is_safe(row, column):
                board.append(column)
                fill(row + 1)
                board.pop()

    fill(0)
    return {answer}

if __name__ == "__main__":
    solve(int(input()))
"""
RIGHT = {
    "start": "found = []",
    "safe": "c != column and abs(c - column) != row - r",
    "keep": "board[:]",
    "answer": "found",
}


@pytest.fixture
def student(write):
    return lambda name="mine.py", **changes: write(name, SOLVER.format(**RIGHT | changes)).name


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"answer": "len(found)"},
        {"keep": "__import__('numpy').eye(n)[board]"},
        {"answer": "iter(found)", "start": "found = []; print('thinking')"},
        {"keep": "['.' * c + 'Q' + '.' * (n - c - 1) for c in board]"},
        {"keep": "[[int(c == k) for k in range(n)] for c in board]"},
    ],
)
def test_a_right_solver_passes_and_is_timed(cpbench, student, changes):
    result = cpbench("check", student(**changes), "--sizes", "1..6", "--json")
    assert (result.code, result.record["status"], result.record["notes"]) == (0, "pass", [])
    assert [row["n"] for row in result.record["timings"] if row["seconds"] > 0 < row["sets_seconds"]] == [4, 5, 6]


@pytest.mark.parametrize(
    ("changes", "size", "words"),
    [
        (
            {"safe": "c != column and c - column != row - r"},
            2,
            ["a2 and b1", "share a diagonal", "row - column", "Q .\n    . Q"],
        ),
        ({"safe": "c != column and column - c != row - r"}, 2, ["row + column"]),
        ({"safe": "c != column and column - c != row - r", "answer": "len(found)"}, 2, ["A diagonal is forgotten"]),
        ({"safe": "c != column"}, 2, ["Both diagonals"]),
        ({"safe": "abs(c - column) != row - r"}, 2, ["share a column", "columns are forgotten"]),
        ({"keep": "board"}, 1, ["Append a copy"]),
        ({"keep": "[c + 1 for c in board]"}, 1, ["counted from 1"]),
        ({"start": "pass"}, 1, ["left over between calls"]),
        ({"start": "pass", "answer": "len(found)"}, 1, ["left over between calls"]),
        ({"answer": "found[:3]"}, 5, ["3 of 10", "[1, 4, 2, 0, 3] is missing"]),
        ({"answer": "found + found[1:2]"}, 4, ["[2, 0, 3, 1] is repeated", ". . Q ."]),
        ({"answer": "found[0] and found"}, 2, ['mine.py", line', "IndexError"]),
        ({"answer": "len(found), found"}, 1, ["one or the other"]),
        ({"keep": "['Q' * n] * n"}, 4, ["row 0 of a board has 4 queens", "Q Q Q Q"]),
        (
            {"start": "found, grid = [], [[0] * n for _ in range(n)]", "keep": "grid[:]"},
            1,
            ["0 queens", "Append a copy"],
        ),
        ({"answer": "None"}, 1, ["not only print"]),
        ({"start": "found = []\n    while n == 3: pass"}, 3, ["timed out"]),
    ],
)
def test_the_smallest_failure_is_explained(cpbench, student, changes, size, words):
    result = cpbench("check", student(**changes), "--timeout", 1, "--sizes", "1..6")
    assert result.code == 1
    for expected in [f"on N={size}:", *words]:
        assert expected in result.out
    assert "experiments/" not in result.out


@pytest.mark.parametrize("changes", [{"answer": "found if n else []"}, {"start": "found = []; assert n > 0"}])
def test_the_empty_board_gets_a_note(cpbench, student, changes):
    result = cpbench("check", student(**changes), "--sizes", "0..4")
    assert result.code == 0
    assert "note: " in result.out
    assert "N=0" in result.out


def test_a_class_is_marked_row_by_row(cpbench, student, write, tmp_path):
    files = {
        write("syntax.py", "def solve(n:\n").name: ("error", "SyntaxError"),
        write("other.py", "def queens(n): return 1").name: ("error", "'solve'"),
        write("asks.py", "n = input()").name: ("error", "EOFError"),
        write("quits.py", "import sys\nsys.exit()").name: ("error", "SystemExit"),
        student("=good.py"): ("pass", ""),
        student("wrong.py", answer="7"): ("wrong", "counts 7"),
    }
    result = cpbench("check", *files, "--function", "solve", "--sizes", "1..4", "--csv", "marks.csv")
    rows = list(csv.DictReader((tmp_path / "marks.csv").read_text().splitlines()))
    assert result.code == 1
    assert [row["backend"] for row in rows] == [name.replace("=", "'=") for name in files]
    for row, (status, reason) in zip(rows, files.values(), strict=True):
        assert row["status"] == status
        assert reason in row["reason"]
    assert cpbench("check", "--csv", *files).is_refusal(".csv")
    assert cpbench("check", "--csv", "first.js", *files).is_refusal(".csv")


@pytest.mark.slow
def test_solver_classes_and_built_in_backends(cpbench, plant):
    result = cpbench(
        "check",
        plant("good.py", "pass"),
        plant("bad.py", "del found[5:]"),
        "backtracking",
        "construct",
        "--sizes",
        "1..5",
        "--json",
    )
    assert [(mark["status"], mark["instance"]) for mark in result.records] == [
        ("pass", None),
        ("wrong", "5"),
        ("pass", None),
        ("pass", None),
    ]


def test_a_program(cpbench, write):
    write(
        "my queens.py",
        "import sys\nprint('thinking')\nprint([1, 1, 0, 0, [[1, 3, 0, 2], [2, 0, 3, 1]]][int(sys.argv[1])])",
    )
    spec = f"cmd:{sys.executable} 'my queens.py' {{n}}"
    assert cpbench("check", spec, "--sizes", "1..4").code == 0
    crashed = cpbench("check", spec, "--sizes", "1..5")
    assert "on N=5" in crashed.out
    assert "IndexError" in crashed.out


def test_check_says_what_it_called_and_what_a_pass_covers(cpbench, write):
    write("fixed.py", QUEENS + "def printSolution(b):\n    print(b)\nprintSolution(next(boards(6, [])))")
    write(
        "leet.py",
        WORDS + "class Solution:\n    def exist(self, board: List[List[str]], word): return find(board, word)",
    )
    write("grid.py", SUDOKU + "# Sudoku")
    fixed, leet, grid = cpbench("check", "fixed.py", "leet.py", "grid.py", "--json").records
    assert (fixed["passed"], fixed["checked"]) == (True, ["only N = 6, which is fixed in it"])
    assert fixed["called"] == "the whole file, as a script, which prints one solution"
    assert (leet["passed"], leet["function"]) == (True, "exist")
    assert (grid["status"], grid["instance"]) == ("error", None)
    assert grid["reason"].endswith("pass --problem sudoku")


def test_a_teacher_fixes_the_task_and_adds_instances(cpbench, write):
    write("counts.py", queens("return len(found)"))
    write("small.py", queens("return found[0] if found and n < 7 else []"))
    flags = ["--problem", "queens", "--task", "solve", "--sizes", "4", "--instances", "7", "--json"]
    counts, small = cpbench("check", "counts.py", "small.py", *flags).records
    assert counts["reason"] == "it gives only a count, and the task asks for a solution"
    assert (small["status"], small["instance"]) == ("wrong", "7")
    assert cpbench("check", "small.py", "--instances", "7").is_refusal("--problem")
    assert cpbench("check", "small.py", "--problem", "sudoku", "--sizes", "4").is_refusal("--sizes")

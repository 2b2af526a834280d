import pytest

from solvers.errors import Unclear
from solvers.submissions.python import PythonFile
from solvers.submissions.questions import Question

SEARCH = "def place(board, row):\n    return row > 3 or place(board, row + 1)\n"


@pytest.fixture
def caller(write):
    return lambda source, puzzle="queens", name="": PythonFile(str(write("mine.py", source))).caller(puzzle, name)


@pytest.mark.parametrize(
    ("puzzle", "source", "chosen"),
    [
        ("queens", "def f(k): return 1", "f"),
        ("queens", "def _f(k): return 1\nimport functools\nf = functools.cache(_f)\nprint(f(4))", "f"),
        ("queens", "def printSolution(board): print(board)\ndef solve(n): return []", "solve"),
        ("queens", "def make_board(n): return []\ndef solve(n): return make_board(n)", "solve"),
        ("queens", "def solve(n): return []\ndef main(n): print(solve(n))", "solve"),
        ("queens", "def every(n): return []\ndef count(n): return len(every(n))", "count"),
        ("queens", f"{SEARCH}def printSolution(b): print(b)\nplace([], 0)\nprintSolution([])", ""),
        ("queens", f"{SEARCH}def create_board(n): return []\nprint(place(create_board(4), 0))", ""),
        ("queens", "N = 4\ndef dfs(n): return n == N or dfs(n + 1)\nprint(dfs(0))", ""),
        (
            "queens",
            "n = int(input())\ndef safe(r): return r < n\ndef solve(size): return [safe(size)]\nprint(solve(n))",
            "",
        ),
        ("queens", "N = 8\ndef safe(r): return r < N\ndef solve(n): return [safe(n)]\nprint(solve(N))", ""),
        ("queens", "N = 20\ndef solve(n): return [0] * N\nprint(solve(8))", "solve"),
        ("queens", "found = []\ndef solve(n): found.append(n)\nsolve(4)\nprint(found)", ""),
        ("queens", "def go(n, row): return go(n, row + 1)\nprint(go(8, 0))", "go"),
        ("knights-tour", "def go(n, x, y): return go(n, x + 1, y + 2)\nprint(go(8, 3, 3))", ""),
        ("queens", "def check(n): return 1", "check"),
        ("queens", "try:\n  def f(n): return 1\nexcept OSError:\n  pass\nprint(f(4))", "f"),
        ("queens", "import sys\nLOUD = '-v' in sys.argv\ndef f(n): return 1 + LOUD\nprint(f(4))", "f"),
        ("word-search", "def look(grid, needle): return True", "look"),
        ("sudoku", "def find_empty(g): return g[0]\ndef go(g): return find_empty(g) and go(g)", "go"),
        ("sudoku", f"{SEARCH}print(place([[0]], 0))", "place"),
        ("word-search", "def neighbours(r, c): return []\ndef find(word, grid): return True", "find"),
    ],
)
def test_the_function_is_chosen_or_else_the_script(caller, puzzle, source, chosen):
    assert caller(source, puzzle).name == chosen


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("def a(n): return 1\ndef b(n): return 2", r"several candidates \(a, b\): name one, as .*mine.py:b"),
        (f"{SEARCH}def printSolution(board): print(board)", r"To use place\(board, row\), add a function"),
    ],
)
def test_nothing_is_guessed(caller, source, advice):
    with pytest.raises(Unclear, match=advice):
        caller(source)


def test_only_the_statements_that_try_the_function_out_are_skipped(caller):
    source = """
        import sys
        LOUD = "--loud" in sys.argv
        TABLE = []
        def prepare(): TABLE.append(7)
        def solve(n): TABLE.append(n + LOUD); return TABLE
        prepare()
        size = int(input())
        answer = solve(size)
        for line in answer: print(line)
        solve(8)
        """
    assert caller(source)(Question.of_size(5)).returned == [7, 5]


@pytest.mark.parametrize(
    ("size", "fixed"),
    [
        ("int(input('N? '))", False),
        ("int(sys.argv[1])", False),
        ("int(sys.stdin.read())", False),
        ("int(open(0).read())", False),
        ("5", True),
    ],
)
def test_a_script_is_given_its_size(caller, size, fixed):
    reply = caller(f"import sys\nprint({size})\ninput('Press Enter')\nsys.exit()")(Question.of_size(5))
    assert (reply.printed, reply.fixed) == ("5\n", fixed)


def test_leetcode_names_are_there(caller):
    source = "class Solution:\n  def totalNQueens(self, n: List[int]): return Counter([pow(n, 2, 7), math.inf])[4]"
    assert caller(source)(Question.of_size(5)).returned == 1


def test_only_a_value_error_that_is_raised_on_purpose_is_an_answer(caller):
    assert "ValueError: none" in caller("def f(n): raise ValueError('none')")(Question.of_size(2)).raised
    with pytest.raises(ValueError, match="invalid literal"):
        caller("def f(n): return int('x')")(Question.of_size(2))

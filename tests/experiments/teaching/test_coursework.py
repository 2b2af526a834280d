"""Solvers in the shapes that students write them, right and wrong.

Most are put through the trials in this process, since a worker takes long to start. A few go through the commands.
"""

import sys
import textwrap

import pytest

from experiments.teaching.check import hints
from experiments.teaching.check.attempts import is_flat, one_call
from experiments.teaching.check.diagnosis import example, fault_in, reference
from experiments.teaching.check.hints import unlisted_moves
from experiments.teaching.check.trials import Assignment
from solvers import KnightsTour, Queens, Unsupported, get_solver
from solvers.submissions.calling import Unclear
from solvers.submissions.printed import stated_count

QUEENS = """
import sys

def boards(side, board):
    if len(board) == side:
        yield board
    for column in range(side):
        if all(c != column and abs(c - column) != len(board) - r for r, c in enumerate(board)):
            yield from boards(side, [*board, column])

def grid(board, queen, blank):
    return [[queen if c == column else blank for c in range(len(board))] for column in board]
"""
SUDOKU = """
def fits(grid, r, c, digit):
    row = grid[r]
    column = [line[c] for line in grid]
    box = [grid[r // 3 * 3 + i][c // 3 * 3 + j] for i in range(3) for j in range(3)]
    return digit not in row and digit not in column and digit not in box

def fill(grid):
    for r in range(9):
        for c in range(9):
            if grid[r][c] == 0:
                for digit in range(1, 10):
                    if fits(grid, r, c, digit):
                        grid[r][c] = digit
                        if fill(grid):
                            return True
                        grid[r][c] = 0
                return False
    return True
"""
WORDS = """
def find(board, word):
    path = []

    def follow(r, c):
        if not (0 <= r < len(board) and 0 <= c < len(board[0])):
            return False
        if (r, c) in path or board[r][c] != word[len(path)]:
            return False
        path.append((r, c))
        if len(path) == len(word) or any(follow(r + a, c + b) for a, b in [(0, 1), (1, 0), (0, -1), (-1, 0)]):
            return True
        path.pop()
        return False

    found = any(follow(r, c) for r in range(len(board)) for c in range(len(board[0])))
    return found
"""
TOURS = """
MOVES = [(2, 1), (1, 2), (-1, 2), (-2, 1), (-2, -1), (-1, -2), (1, -2), (2, -1)]

def extend(path, n):
    def free(r, c):
        return [(r + a, c + b) for a, b in MOVES if 0 <= r + a < n and 0 <= c + b < n and (r + a, c + b) not in path]

    for square in sorted(free(*path[-1]), key=lambda square: len(free(*square))):
        if found := extend([*path, square], n):
            return found
    return path if len(path) == n * n else None

def numbered(path, n, first):
    return [[path.index((r, c)) + first for c in range(n)] for r in range(n)]

def tour(n):
    path = extend([(0, 0)], n)
    return path
"""
JAVASCRIPT = """
const safe = (board, column) => board.every((c, r) => c !== column && Math.abs(c - column) !== board.length - r);
function* boards(size, board) {
  if (board.length === size) yield board;
  for (let column = 0; column < size; column++) if (safe(board, column)) yield* boards(size, [...board, column]);
}
function printBoard(board) {
  for (const column of board) console.log(board.map((_, c) => (c === column ? "Q" : ".")).join(" "));
}
"""


def changed(source, old, new):
    assert old in source
    return source.replace(old, new)


def queens(body):
    return f"{QUEENS}\ndef solve(n):\n    found = list(boards(n, []))\n{textwrap.indent(body, '    ')}\n"


@pytest.fixture
def verdict(write):
    """The kind of answer that a right solver gives; or for a wrong one, the instance, the fault and the hints."""

    def verdict(source, puzzle="queens", name="mine.py", task=None, spec="{}"):
        solver = get_solver(spec.format(write(name, source)))
        expected = one_call(solver, Queens(5), None).kind if puzzle == "queens" else None
        kinds = []
        for trial in Assignment(sizes=range(1, 6)).trials(puzzle):
            attempt = one_call(solver, trial.problem, expected)
            if fault := fault_in(attempt, task):
                return f"{trial.label}: {fault.text} {hints.in_attempt(attempt, trial)}\n{fault.evidence}"
            if attempt.is_fixed:
                return f"{attempt.kind}, only {attempt.problem.label}"
            kinds += [attempt.kind] * bool(example(trial.problem))
        return kinds[-1]

    return verdict


RIGHT_QUEENS = [
    ("one", "return found[0] if found else None"),
    ("one", "return found and grid(found[0], 1, 0)"),
    ("one", "return grid(found[0], True, False) if found else False"),
    ("one", "return __import__('numpy').array(grid(found[0], 1, 0) if found else [[0] * n] * n)"),
    ("one", "return [''.join(row) for row in grid(found[0], 'Q', '.')] if found else []"),
    ("one", "return (True, list(enumerate(found[0]))) if found else (False, None)"),
    ("one", "return dict(enumerate(found[0])) if found else -1"),
    ("one", "if not found: raise ValueError('none')\nreturn grid(found[0], 'X', '-')"),
    ("one", "for row in grid(found[0], 1, 0) if found else ['No solution']: print(row)"),
    ("one", "for row in grid(found[0], 1, 0) if found else [[0] * n] * n: print(row)"),
    ("one", "for row in grid(found[0], '1', '0') if found else []: print(''.join(row))\nreturn bool(found)"),
    ("one", "for r, c in enumerate(found[0] if found else []): print(f'Queen in row {r + 1}, column {c + 1}')"),
    ("all", "return {tuple(enumerate(board)) for board in found}"),
    ("all", "return ['\\n'.join(map(' '.join, grid(board, 'Q', '.'))) for board in found]"),
    ("all", "for k, b in enumerate(found, 1): print(f'Solution {k}:', [c + 1 for c in b])"),
    ("all", "for b in found: print(*b)\nprint(len(found))"),
    ("all", "print([[''.join(row) for row in grid(b, 'Q', '.')] for b in found])"),
    ("all", "for b in found: print(__import__('numpy').array(grid(b, 1, 0)))"),
    ("all", "for b in found:\n for row in grid(b, '♛', ' '): print('+---' * n + '+\\n|', ' | '.join(row), '|')"),
    ("all", "for b in found:\n for k, row in enumerate(grid(b, 'Q', '.')): print(n - k, *row)"),
    ("all", "for b in found:\n for row in grid(b, 'Q', '_'): print(*row)\nprint(f'{len(found)} solutions in 0.1 s')"),
    ("all", "for k, b in enumerate(found, 1): print(b, f'\\n{k} solutions so far')"),
    ("all", "for b in found: print(dict(enumerate(b)))"),
    ("one", "for b in found[:1]:\n for k, row in enumerate(grid(b, 1, 0)): print(k, *row)"),
    ("one", "for b in found: print(b); sys.exit()"),
    ("count", "print(f'Number of solutions for N = {n}: {len(found)}')\nprint('Total time: 3')"),
    ("count", "return len(found) or None"),
]


@pytest.mark.parametrize(("kind", "body"), RIGHT_QUEENS)
def test_right_queens_pass_and_fail_without_a_diagonal(verdict, kind, body):
    assert verdict(queens(body)) == kind
    assert verdict(changed(queens(body), "abs(c - column)", "c - column"), name="slip.py").startswith("2: ")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return grid([1, 3, 0, 3], 1, 0) if n == 4 else found and grid(found[0], 1, 0)", "4: [1, 3, 0, 3] is not a"),
        ("if n != 1: raise ValueError('no')\nreturn [0]", "4: ValueError: no"),
        ("return found[0] if n == 1 else None", "4: it gives no answer"),
        ("return {'count': len(found)}", "1: the answer {'count': 1} is neither"),
        ("for b in found[:5]: print(*b, sep='')", "5: it lists 5 of 10"),
        ("return bool(found)", "1: the answer True is neither"),
        ("for b in found[:5]: print(b)", "5: it lists 5 of 10"),
        ("for b in found: print(b)\nprint('Total:', len(found) + (n == 5))", "5: it counts 11"),
        ("for b in found:\n for row in grid(sorted(b), 'Q', '.'): print(*row)\nprint(len(found))", "4: [0, 1, 2, 3]"),
    ],
)
def test_wrong_queens(verdict, body, words):
    assert verdict(queens(body)).startswith(words)


@pytest.mark.parametrize(
    ("body", "passes"),
    [
        ("return len(found)", ["count"]),
        ("return found and found[0]", ["solve"]),
        ("return found", ["count", "solve", "enumerate"]),
    ],
)
def test_a_fixed_task(verdict, body, passes):
    for task in ("count", "solve", "enumerate"):
        assert ("the task asks for" not in verdict(queens(body), task=task)) == (task in passes)


@pytest.mark.parametrize(
    ("size", "result"), [("int(input('N: '))", "all"), ("int(sys.argv[1])", "all"), ("6", "all, only 6")]
)
def test_a_script(verdict, size, result):
    script = f"{QUEENS}\nfor b in boards({size}, []):\n    for row in grid(b, 1, 0): print(*row)\n    print()"
    assert verdict(script) == result
    assert "share a diagonal" in verdict(changed(script, "abs(c - column)", "c - column"), name="slip.py")


def test_a_printing_function_in_a_script_gets_new_globals(write):
    source = f"{QUEENS}\nseen = []\ndef solve(n):\n    seen.extend(boards(n, []))\n    print(len(seen))\nsolve(4)"
    solver = get_solver(str(write("mine.py", source)))
    assert [solver.count(Queens(n)) for n in (5, 5, 6)] == [10, 10, 4]


def test_one_solution_is_never_taken_for_a_count(write):
    solver = get_solver(str(write("mine.py", queens("return found and grid(found[0], 1, 0)"))))
    assert next(solver.solutions(Queens(4))) == (1, 3, 0, 2)
    for ask in (solver.count, lambda problem: list(solver.solutions(problem))):
        with pytest.raises(Unsupported, match="finds one solution"):
            ask(Queens(4))


@pytest.mark.parametrize("body", ["return found", "return len(found)"])
def test_a_solver_of_queens_is_not_blamed_for_tours(write, body):
    solver = get_solver(str(write("mine.py", queens(body).replace("queen", "piece"))))
    with pytest.raises(Unsupported):
        solver.count(KnightsTour(5))


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Found 2,680 distinct solutions.", 2680),
        ("The total number of solutions are: 92", 92),
        ("Solution 3:\nSolutions for N = 8\nNumber of queens: 8\nTotal steps: 876\nThe first 3 solutions", None),
    ],
)
def test_a_count_among_words(text, count):
    assert stated_count(text) == count


def test_two_counts_are_not_chosen_between():
    with pytest.raises(Unclear, match="several counts"):
        stated_count("12 solutions\n92 solutions")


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


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("find(board, word)", "find(word, board)", "exists"),
        ("return found", "return path", "one"),
        ("return found", "return found, path", "one"),
        ("return found", "print('Found it' if found else 'Not found')", "exists"),
        ("return found", "print(*path, sep=' -> ')", "one"),
        ("return found", "return path[::-1]", "holds"),
        ("return found", "return True", "Every letter must match"),
        ("(r, c) in path or ", "", "A cell is used twice"),
        ("(r, c) in path or ", "(r, c) in path[-2:] or ", "A cell is used twice"),
        (", (-1, 0)]", "]", "A move is missing: up"),
        ("(-1, 0)]", "(-1, 0), (1, 1)]", "never diagonally"),
        ("0 <= r <", "-len(board) <= r <", "the index -1"),
        ("len(board[0])", "min(len(board), len(board[0]))", "need not be square"),
    ],
)
def test_word_searches(verdict, old, new, result):
    assert result in verdict(changed(WORDS, old, new), "word-search").partition("\n")[0]


@pytest.mark.parametrize("moves", ["(0, 1), (1, 0)", "(1, 0), (0, 1)"])
def test_a_cell_that_is_never_freed_is_caught_in_any_order(verdict, moves):
    source = WORDS.replace("(0, 1), (1, 0)", moves).replace("path = []", "path, seen = [], set()")
    source = source.replace("(r, c) in path", "(r, c) in seen").replace(
        "path.append(", "seen.add((r, c)); path.append("
    )
    source = source.replace("any(follow(r, c)", "any(seen.clear() or follow(r, c)")
    assert "A cell is never freed" in verdict(source, "word-search")


@pytest.mark.parametrize(
    ("ending", "result"),
    [
        ("return path", "one"),
        ("return path and numbered(path, n, 0)", "one"),
        ("return numbered(path, n, 1) if path else [[-1] * n] * n", "one"),
        ("return [(r + 1, c + 1) for r, c in path or []]", "one"),
        ("return [r * n + c for r, c in path or []]", "one"),
        ("return ['abcdef'[c] + str(r + 1) for r, c in path or []]", "one"),
        ("for row in numbered(path, n, 0) if path else [['No tour']]: print(*(f'{k:>02}' for k in row))", "one"),
        ("print(*path or ['none'], sep=' -> ')", "one"),
        ("return path if n == 1 else None", "5x5: it gives no answer"),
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


def test_time_that_does_not_grow():
    assert is_flat([2e-5, 2e-5, 2.2e-5], [1e-3, 4e-3, 2e-2])
    assert not is_flat([1e-5, 4e-5, 2e-4], [1e-3, 4e-3, 2e-2])
    assert not is_flat([2e-5, 2e-5], [1e-5, 2e-5])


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


def test_a_truth_value_is_compared_but_proves_nothing(cpbench, write):
    write("yes.py", "def exist(board, word): return True")
    words = ["word-search", "ab/cd", "--word", "ab", "--word", "ad", "-b", "yes.py"]
    there, absent = cpbench(
        "compare", *words, "-b", "backtracking", "--task", "solve", "--repeats", 1, "--json"
    ).records
    assert (there["verdict"], absent["verdict"]) == ("agree", "disagree")
    assert "backtracking" not in absent["wrong"]
    assert cpbench("solve", *words[:4], "-b", "yes.py").is_refusal("does not show it")

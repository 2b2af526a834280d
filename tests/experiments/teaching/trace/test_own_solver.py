"""Tracing a user's own solver."""

import re
import subprocess

import pytest

from experiments.isolation.backend import Backend
from experiments.isolation.server import IN_SERVER
from experiments.isolation.worker import Limits, Worker
from experiments.teaching.trace.own.tracing import own_trace
from experiments.teaching.trace.own.watching import Run, Watched
from solvers import KnightsTour, Queens, Sudoku, get_solver
from solvers.errors import InputError
from tests.experiments.teaching.trace import samples as sample

# Shifted rows, with the first two rows and half of the other cells left blank.
GRID = Sudoku(
    [[(3 * r + r // 3 + c) % 9 + 1 if r > 1 and (r * c + c + r) % 4 < 2 else 0 for c in range(9)] for r in range(9)]
)
FEW_BLANKS = Sudoku([[(3 * r + r // 3 + c) % 9 + 1 if r or c < 5 else 0 for c in range(9)] for r in range(9)])


@pytest.fixture(scope="module")
def worker():
    """One child process for all the samples, since starting one costs more than any of their searches."""
    worker = Worker(None, subprocess.DEVNULL, None)
    yield worker
    worker.close()


@pytest.fixture
def traced(worker, write):
    def traced(source, problem):
        problem = Queens(problem) if isinstance(problem, int) else problem
        run = Run()
        job = Watched(Backend.of(str(write("mine.py", source))), problem, 3000)
        for message in worker.run(job, Limits(120), IN_SERVER):
            run.take(message)
        return own_trace(run, "mine.py", problem, 50_000, None)

    return traced


def changed(source, old, new):
    assert old in source
    return source.replace(old, new)


def moves(steps, kinds):
    return [(step["kind"], step["variable"], step["value"]) for step in steps if step["kind"] in kinds]


@pytest.mark.parametrize(
    ("name", "holder", "shows_tries"),
    [
        ("GROWING", "board", True),
        ("STALE", "queen", True),
        ("LEETCODE", "self.grid", True),
        ("STRINGS", "rows", True),
        ("TUPLE", "placed", False),
        ("SCRIPT_FROM_ONE", "x", True),
        ("SETS", "columns", True),
        ("SQUARE_BY_SQUARE", "board", False),
    ],
)
def test_the_textbook_search_has_the_textbook_steps_however_it_is_kept(traced, cpbench, name, holder, shows_tries):
    trace = traced(getattr(sample, name), 5)
    kinds = ("try", "reject", "place", "remove") if shows_tries else ("place", "remove")
    expected = cpbench("trace", "queens", 5, "-b", "scan", "--json").record["steps"]
    assert moves([step._asdict() for step in trace.steps], kinds) == moves(expected, kinds)
    assert f"`{holder}`" in trace.introduction
    assert (trace.verdict, trace.count("solution")) == ("Its answer is right.", 10)


@pytest.mark.parametrize(
    ("source", "n", "solutions"),
    [
        (sample.GRID_BY_COLUMNS, 6, 1),
        (changed(sample.GRID_BY_COLUMNS, "grid if extend(grid, 0) else None", "extend(grid, 0)"), 6, 1),
        (changed(sample.GRID_BY_COLUMNS, "grid if extend", "[grid] if extend"), 6, 1),
        (sample.MIRROR, 5, 6),
        (sample.MIRROR, 6, 2),
        (sample.TESTS_ON_ENTRY, 4, 2),
        (sample.PERMUTATIONS, 4, 2),
        (sample.FEWEST_FIRST, 6, 4),
        (sample.LEAST_CONSTRAINING, 6, 4),
        (sample.GROWING + "class Odd:\n    __slots__ = 'a',\n    __getattr__ = lambda *_: 1 / 0\nodd = Odd()", 4, 2),
        (sample.GROWING, 3, 0),
        (sample.GROWING, 1, 1),
    ],
)
def test_a_right_solver_is_not_accused(traced, source, n, solutions):
    trace = traced(source, n)
    found = [step.solution for step in trace.steps if step.kind == "solution"]
    assert (trace.fault, trace.is_wrong, len(found)) == (None, False, solutions)
    assert set(found) <= set(get_solver("sets").solutions(Queens(n)))


@pytest.mark.parametrize(
    ("source", "old", "new", "step", "words"),
    [
        (sample.GROWING, " and r + c != row + column", "", ("place", 2, 1), "shares diagonal r + c = 3"),
        (sample.GRID_BY_COLUMNS, "r == row or ", "", ("place", 0, 1), "shares row 0"),
        # Row 1, column 0 is placed before, but the next call refuses it.
        (sample.TESTS_ON_ENTRY, "abs(a[1] - b[1])", "a[1] - b[1]", ("place", 1, 1), "r - c = 0"),
        (sample.GROWING, "column in range(n)", "column in range(n - 1)", ("remove", 1, 2), "skips row 2, column 4"),
        (sample.STALE, "c in range(n)", "c in range(1, n)", ("place", 0, 1), "skips row 0, column 0"),
        (sample.STALE, "total += go", "return go", ("remove", 0, 0), "skips row 0, column 1"),
        (sample.LEETCODE, "self.used -= lines", "pass", ("reject", 1, 3), "changes `self.used`, and a call returns"),
        (sample.GROWING, "board.pop()", "pass", ("reject", 1, 3), "changes `board`, and a call returns"),
        (sample.LEETCODE, 'self.grid[r][c] = "."', "pass", ("try", 1, 3), "still holds the queen of row 1, column 2"),
        (sample.GROWING, "column in range(n)", "column in range(n + 1)", ("remove", 2, 4), "column 5, which is off"),
        (sample.MIRROR, "fill([n // 2]) if n % 2", "0 if n % 2", ("remove", 0, 1), "skips row 0, column 2"),
    ],
    ids=lambda value: "" if "\n" in value else None,
)
def test_the_first_wrong_step_is_marked(traced, source, old, new, step, words):
    trace = traced(changed(source, old, new), 5)
    marked = trace.steps[trace.fault.step - 1]
    assert (marked.kind, marked.variable, marked.value) == step
    assert words in trace.fault.reason
    assert trace.is_wrong


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        (sample.GROWING, "board[:]", "board"),
        (sample.MIRROR, "(fill([n // 2])", "(2 * fill([n // 2])"),
        (sample.STALE, "k == n:", "k == n - 1:"),
    ],
    ids=["aliased", "doubled", "short"],
)
def test_no_sound_step_is_blamed_for_a_wrong_answer(traced, source, old, new):
    trace = traced(changed(source, old, new), 5)
    assert (trace.is_wrong, trace.fault) == (True, None)
    assert "No step is at fault" in trace.verdict


def test_it_says_where_it_cannot_find_the_board(traced):
    with pytest.raises(InputError, match=r"cannot find the board in mine.py: no variable of fill\(\).*answer is right"):
        traced(sample.BITS, 5)


@pytest.mark.slow
def test_the_command(cpbench, write, open_page, tmp_path):
    write("mine.py", changed(sample.GROWING, " and r + c != row + column", ""))
    result = cpbench("trace", "queens", 5, "-b", "mine.py", "--html", "t.html", "--json")
    assert (result.code, result.record["fault"]["step"], result.record["fault"]["squares"]) == (1, 12, [[2, 1], [1, 2]])
    page = open_page(tmp_path / "t.html")
    page.click("#fault")
    assert page.input_value("#scrub") == "12"
    assert "The first fault: it places a queen at row 2, column 1" in page.inner_text("#narration")

    write("flat.py", "def count(n):\n    return 10\n")
    assert cpbench("trace", "queens", 5, "-b", "flat.py").is_refusal("cannot find the board", "calls itself")
    assert cpbench("trace", "queens", 5, "--distinct", "-b", "mine.py").is_refusal("plain boards")
    write("fixed.py", changed(sample.SCRIPT_FROM_ONE, 'int(input("Queens? "))', "4"))
    assert cpbench("trace", "queens", 5, "-b", "fixed.py").is_refusal("cpbench trace queens 4")


def test_a_solver_that_never_ends_is_stopped_and_its_steps_are_kept(cpbench, write):
    write("mine.py", changed(sample.GROWING, "found.append(board[:])", "import time; time.sleep(600)"))
    result = cpbench("trace", "queens", 5, "-b", "mine.py", "--timeout", 2)
    assert result.code == 3
    assert "solution [0, 2, 4, 1, 3]" in result.out
    assert result.out.endswith("It is stopped: no answer within 2 s.\n")


def test_exiting_at_the_first_solution_is_no_fault(cpbench, write):
    write("mine.py", changed(sample.GROWING, "found.append(board[:])", "print(board); raise SystemExit"))
    result = cpbench("trace", "queens", 4, "-b", "mine.py")
    assert (result.code, result.err) == (0, "")
    assert "It stops at its first solution, which is right." in result.out


def text_of(trace, spot):
    return trace.sources[spot.file][spot.line - 1].strip()


def test_each_step_has_its_line(traced):
    trace = traced(sample.GROWING, 4)
    assert {(step.kind, step.spot.function, text_of(trace, step.spot)[:24]) for step in trace.steps} == {
        ("try", "fill", "for column in range(n):"),
        ("reject", "is_safe", "return all(c != column a"),
        ("place", "fill", "board.append(column)"),
        ("solution", "fill", "found.append(board[:])"),
        ("remove", "fill", "board.pop()"),
    }


@pytest.mark.parametrize(
    ("source", "old", "new", "cause", "line"),
    [
        (sample.GROWING, " and r + c != row + column", "", "is_safe() allowed it", "return all("),
        (sample.LEETCODE, ', ("+", r + c)', "", "walk() allowed it", "if not lines & self.used"),
        (sample.STRINGS, 'abs(row.index("Q") - c)', 'row.index("Q") - c', "solve() allowed it", "if all("),
        (sample.TUPLE, "abs(c - q)", "c - q", "below() allowed it", "free = ["),
        (sample.TESTS_ON_ENTRY, "abs(a[1] - b[1])", "a[1] - b[1]", "visit() allowed it", "if any("),
        (sample.FEWEST_FIRST, "abs(c - q)", "c - q", "free() allowed it", "return [c for"),
        (sample.LEAST_CONSTRAINING, "abs(c - column)", "c - column", "after() allowed it", "return [{c for"),
        (sample.THREE_TESTS, "r + q != len(board) + c", "r + q != -1", "rising_free() allowed it", "return all("),
        (sample.THREE_TESTS, "r - q != len(board) - c", "r - q != 9", "falling_free() allowed it", "return all("),
        (sample.THREE_TESTS, "rising_free(board, c) and ", "", "falling_free() allowed it", "return all(r - q"),
        (sample.THREE_TESTS, "c not in board", "c not in board[1:]", "column_free() allowed it", "return c not"),
        (sample.LOOKS_AHEAD, "abs(d - c)", "d - c", "fill() allowed it", "rest = ["),
        (sample.GROWING, "column in range(n)", "column in range(n - 1)", "fill() passed it over", "for column in"),
        (sample.STALE, "total += go", "return go", "go() returned without it", "return go("),
        (sample.LEETCODE, "self.used -= lines", "pass", "walk() rejected it", "if not lines & self.used"),
        (sample.LEETCODE, 'self.grid[r][c] = "."', "pass", "walk() put it there", 'self.grid[r][c] = "Q"'),
    ],
    ids=lambda value: "" if "\n" in value else None,
)
def test_the_fault_names_its_function_and_line(traced, source, old, new, cause, line):
    trace = traced(changed(source, old, new), 5)
    spot = trace.fault.spots[0]
    assert text_of(trace, spot).startswith(line)
    assert trace.fault.cause.startswith(cause) and trace.fault.cause.endswith(f"at line {spot.line} of mine.py")


@pytest.mark.parametrize(
    ("source", "old", "new", "answer"),
    [
        (sample.GROWING, " and r + c != row + column", "", "It returns 23 boards, of which 10 are valid."),
        (sample.TUPLE, "abs(c - q)", "c - q", "It counts 23 solutions."),
        (sample.TESTS_ON_ENTRY, "abs(a[1] - b[1])", "a[1] - b[1]", "It counts 23 solutions."),
        (sample.SCRIPT_FROM_ONE, "abs(x[j] - i)", "x[j] - i", "It prints 23 boards, of which 10 are valid."),
    ],
    ids=["lists", "counts", "tests late", "makes no last call"],
)
def test_each_invalid_board_that_it_keeps_is_marked(traced, source, old, new, answer):
    trace = traced(changed(source, old, new), 5)
    invalid = {step.solution for step in trace.steps if step.kind == "invalid"}
    assert (len(invalid), trace.count("solution"), trace.answer) == (13, 10, answer)
    assert not any(map(Queens(5).is_solution, invalid))


def test_a_board_that_it_drops_is_not_marked(traced):
    assert traced(sample.PERMUTATIONS, 4).count("invalid") == 0


def test_its_own_count_may_be_more_than_it_reaches(traced):
    mirror = traced(sample.MIRROR, 5)
    assert (mirror.count("solution"), mirror.answer) == (6, "It counts 10 solutions.")


@pytest.mark.slow
def test_a_slip_in_a_helper_module_on_the_terminal_and_on_the_page(cpbench, write, open_page, tmp_path):
    markup = "# </script><img src=x onerror=alert(1)> &amp;"
    write("board_rules.py", changed(sample.BOARD_RULES, ", other - distance", "") + markup)
    write("mine.py", sample.WITH_A_MODULE)
    hint = "A diagonal is forgotten: it does not check the rising diagonals"
    result = cpbench("trace", "queens", 5, "-b", "mine.py")
    assert "is_attacked() allowed it, at line 8 of board_rules.py:" in result.out
    assert "> board_rules.py:8    return False" in result.out and f"hint: {hint}" in result.out
    assert "It returns 23 boards, of which 10 are valid" in result.out and "10 solutions" not in result.out

    record = cpbench("trace", "queens", 5, "-b", "mine.py", "--html", "t.html", "--json").record
    assert (record["fault"]["function"], record["fault"]["line"], record["steps"][0]["line"]) == ("is_attacked", 8, 7)
    page = open_page(tmp_path / "t.html", width=1280, height=800)
    banner = page.inner_text("#verdict")
    assert hint in banner and "the queens at row 1, column 4 and at row 2, column 3 share" in banner
    assert not re.search(r"\b[a-e][1-5]\b", banner)
    page.click("#forward")
    assert page.inner_text("#listing .current").strip() == "for column in range(n):"
    board, listing = (page.locator(part).bounding_box() for part in ("#board", "#listing"))
    assert board["x"] + board["width"] <= listing["x"] and listing["y"] + listing["height"] <= 800
    page.click("#fault")
    assert page.inner_text("#source-title") == "board_rules.py, line 8, in is_attacked()"
    assert page.locator("#listing .blamed").count() == 2
    assert (page.inner_text("#listing li >> nth=-1"), page.locator("img").count()) == (markup, 0)
    for _ in range(3):
        page.click("#next-solution")
    assert page.inner_text("#narration").startswith("Invalid board 1: the solver keeps this board, but the queens at")
    page.click("#end")
    assert [page.inner_text(f"#count-{kind}") for kind in ("solution", "invalid")] == ["10", "13"]


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        (sample.SUDOKU, GRID),
        (sample.LEETCODE_SUDOKU, GRID),
        (sample.TOUR, KnightsTour(5)),
        (sample.TOUR_AS_A_PATH, KnightsTour(5)),
    ],
    ids=["sudoku", "leetcode", "tour", "path"],
)
def test_a_right_solver_of_another_puzzle(traced, source, problem):
    trace = traced(source, problem)
    assert (trace.verdict, trace.fault, trace.ending) == ("Its answer is right.", None, "complete")
    assert problem.is_solution(trace.steps[-1].solution) and all(step.spot for step in trace.steps)
    assert trace.count("place") - trace.count("remove") == (GRID.cells.count(0) if problem is GRID else 25)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "problem", "old", "new", "words", "line"),
    [
        (sample.SUDOKU, GRID, "return all(", "return True or all(", "its box already has", "return True or"),
        (sample.SUDOKU, FEW_BLANKS, "range(1, 10)", "range(1, 9)", "= 9, which leads to a solution", "for digit in"),
        (sample.SUDOKU, GRID, "grid[row][col] = 0", "pass", "should have been taken back", "grid[row][col] = digit"),
        (sample.LEETCODE_SUDOKU, GRID, "j == c or ", "", "its column already has", "peers = ["),
        (sample.TOUR, KnightsTour(5), "(2, -1)]", "(1, -1)]", "not a knight's move", "return [(r + a"),
        (sample.TOUR_AS_A_PATH, KnightsTour(5), " and s not in path", "", "been there before", "return [s for"),
    ],
    ids=["box", "nine", "stale", "column", "move", "again"],
)
def test_a_wrong_solver_of_another_puzzle(traced, source, problem, old, new, words, line):
    trace = traced(changed(source, old, new), problem)
    assert trace.is_wrong and words in trace.fault.reason
    assert text_of(trace, trace.fault.spots[0]).startswith(line)


def test_a_sudoku_solver_with_several_tests_is_shown_the_line_that_asks_them(traced):
    trace = traced(sample.SUDOKU_THREE_TESTS, GRID)
    assert text_of(trace, trace.fault.spots[0]).startswith("if row_ok(")
    assert {spot.function for spot in trace.fault.spots} == {"solve", "row_ok", "col_ok", "box_ok"}

"""Tracing a user's own solver."""

import subprocess

import pytest

from experiments.isolation.backend import Backend
from experiments.isolation.server import IN_SERVER
from experiments.isolation.worker import Limits, Worker
from experiments.teaching.trace.own.tracing import own_trace
from experiments.teaching.trace.own.watching import Run, Watched
from solvers import Queens, get_solver
from solvers.errors import InputError
from tests.experiments.teaching.trace import samples as sample


@pytest.fixture(scope="module")
def worker():
    """One child process for all the samples, since starting one costs more than any of their searches."""
    worker = Worker(None, subprocess.DEVNULL, None)
    yield worker
    worker.close()


@pytest.fixture
def traced(worker, write):
    def traced(source, n):
        run = Run()
        job = Watched(Backend.of(str(write("mine.py", source))), Queens(n), 3000)
        for message in worker.run(job, Limits(120), IN_SERVER):
            run.take(message)
        return own_trace(run, "mine.py", Queens(n), 50_000, None)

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
    assert "It exits at its first solution, which is right." in result.out

from collections import Counter

import pytest

from solvers import Queens, get_solver

PUZZLES = {
    "sudoku": ["sudoku", "1...............", "--limit", 2],
    "word-search": ["word-search", "aab/aba", "--word", "aaba"],
    "knights-tour": ["knights-tour", "3x4", "--limit", 1],
    "closed": ["knights-tour", "3x10", "--closed", "--max-steps", 300],
    "model": ["model", "mine.py"],
}
MODEL = """
from solvers import Model
model = Model()
x, y, z = (model.int_var(name, range(3)) for name in ("</script><b>x", "y", "z"))
model.all_different([x, y + 1])
model.linear({x: 1, y: 1, z: 1}, "==", 3)
model.table([y, z], [(0, 1), (1, 2), (2, 0)])
"""


@pytest.mark.parametrize(
    "backend",
    [
        "scan",
        "sets",
        "backtracking",
        "backtracking:order=static,inference=none",
        "backtracking:values=lcv,inference=mac",
    ],
)
def test_the_trace_is_the_real_search(cpbench, backend):
    search = get_solver(backend).prepare(Queens(8))
    solutions = [list(solution) for solution in search.solutions()]
    record = cpbench("trace", "queens", 8, "-b", backend, "--json").record
    kinds = Counter(step["kind"] for step in record["steps"])
    assert (record["status"], kinds["place"], kinds["remove"]) == (
        "complete",
        search.statistics["nodes"],
        search.statistics["backtracks"],
    )
    assert [step["solution"] for step in record["steps"] if step["kind"] == "solution"] == solutions


def test_the_terminal_gives_reasons(cpbench):
    lines = [line.strip() for line in cpbench("trace", "queens", 4).out.splitlines()]
    assert lines[:4] == [
        "try    row 0, column 0",
        "place  row 0, column 0",
        "try    row 1, column 0",
        "reject row 1, column 0: shares column 0 with the queen in row 0",
    ]
    assert "reject row 2, column 1: shares diagonal r + c = 3 with the queen in row 1" in lines
    assert "reject row 1, column 1: shares diagonal r - c = 0 with the queen in row 0" in lines
    assert "solution [1, 3, 0, 2]" in lines


@pytest.mark.parametrize("inference", ["none", "forward", "mac"])
@pytest.mark.parametrize("puzzle", PUZZLES)
def test_every_rejection_on_every_puzzle_has_a_reason(cpbench, write, puzzle, inference):
    write("mine.py", MODEL)
    steps = cpbench("trace", *PUZZLES[puzzle], "-b", f"backtracking:inference={inference}", "--json").record["steps"]
    reasons = [step["reason"] for step in steps if step["kind"] == "reject"]
    assert steps and all(reasons)
    assert reasons or inference != "none"


def test_a_long_search_is_cut_and_says_so(cpbench):
    lines = cpbench("trace", "queens", 30, "--max-steps", 100).out.splitlines()
    assert len(lines) == 101
    assert "cut at 100 steps" in lines[-1]
    assert cpbench("trace", "queens", 6, "-b", "cpsat").is_refusal("scan, sets, backtracking")
    assert cpbench("trace", "queens", 41, "--html", "t.html").is_refusal("40x40")


@pytest.mark.slow
def test_the_page_by_keyboard_and_mouse(cpbench, open_page, tmp_path):
    cpbench("trace", "queens", 8, "--html", "t.html")
    page = open_page(tmp_path / "t.html")

    def after(*keys):
        for key in keys:
            page.keyboard.press(key)
        return int(page.input_value("#scrub"))

    assert after("ArrowRight", "ArrowRight", "ArrowRight", "ArrowRight") == 4
    assert "shares column 0" in page.inner_text("#narration")
    assert after("ArrowLeft") == 3
    first_solution = after("n")
    first_board = page.locator("#board").screenshot()
    assert page.inner_text("#rising") == "{0, 5, 6, 7, 8, 9, 10, 11}"  # for 0 4 7 5 2 6 1 3
    after("End")
    assert [page.inner_text(f"#count-{kind}") for kind in ("try", "place", "solution")] == ["15,720", "2,056", "92"]
    assert page.inner_text("#columns") == "{}"
    assert after("Home", "n", "n", "p") == first_solution
    assert page.locator("#board").screenshot() == first_board
    assert after("PageDown") > first_solution

    page.click("#start")
    after("+", "+", " ")
    page.wait_for_function("state.position > 20")
    paused = after(" ")
    page.wait_for_timeout(100)
    assert (after(), page.inner_text("#play")) == (paused, "Play")
    page.fill("#scrub", "2")
    assert page.inner_text("#columns") == "{0}"


@pytest.mark.slow
def test_the_page_draws_every_puzzle(cpbench, open_page, write, tmp_path):
    write("mine.py", MODEL)
    for name, arguments in PUZZLES.items():
        cpbench("trace", *arguments, "--html", f"{name}.html")
        page = open_page(tmp_path / f"{name}.html", width=380)
        start, domains = page.locator("#board").screenshot(), page.evaluate("state.domains.map(d => d.size)")
        page.keyboard.press("n")
        assert page.locator("#board").screenshot() != start
        assert (
            page.evaluate("for (let i = steps.length; i >= 0; i--) goTo(i); state.domains.map(d => d.size)") == domains
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
        assert ("cut at 300 steps" in page.inner_text("#summary")) == (name == "closed")
    assert page.inner_text("#board th >> nth=0") == "</script><b>x"

"""What the trace page shows in a browser."""

from pathlib import Path

import pytest

EASY = (Path(__file__).parents[4] / "experiments/suites/puzzles/sudoku.txt").read_text().splitlines()[1][:81]

# Notes what the board's canvas is asked to draw, as it draws it.
SPY = """(position) => {
  const calls = [];
  for (const method of ["write", "badge", "frame", "hatch"]) {
    const real = Object.getPrototypeOf(board)[method];
    board[method] = (...values) => { calls.push([method, ...values]); real.apply(board, values); };
  }
  goTo(position);
  return calls;
}"""


@pytest.fixture
def show(cpbench, open_page, tmp_path):
    def show(*arguments, **size):
        assert cpbench("trace", *arguments, "--html", "t.html").code == 0
        return open_page(tmp_path / "t.html", **size)

    return show


def drawn(page, position, method):
    return [tuple(call[1:]) for call in page.evaluate(SPY, position) if call[0] == method]


def narration(page, position):
    page.evaluate("(position) => goTo(position)", position)
    return page.inner_text("#narration")


@pytest.mark.slow
def test_inference_is_marked_and_listed(show):
    page = show("queens", 6, "-b", "backtracking:inference=forward")
    removed = {(2, 1), (2, 3), (3, 2), (3, 4), (4, 2), (4, 5), (5, 2)}
    assert {tuple(square) for square, *_ in drawn(page, 4, "badge")} == removed
    assert "That rules out 7 squares" in page.inner_text("#narration")
    assert "The queen in row 1 attacks row 2 at columns 1, 3; row 3 at" in page.inner_text("#removals")
    assert page.is_hidden("#sets")

    page = show("queens", 6, "-b", "backtracking:inference=mac")
    assert drawn(page, 17, "frame") == [([4, 0], "#c2410c", 6)]
    assert {column for (row, column), *_ in drawn(page, 17, "hatch") if row == 4} == {1, 3}
    assert [number for (row, _), number, *_ in sorted(drawn(page, 17, "badge")) if row == 4] == [1, 3, 2, 3, 1, 2]
    assert page.locator("#removals .inferred").count() == 1
    assert "Row 2 has only column 1 and column 3 left, and a queen on either" in page.inner_text(
        "#removals li >> nth=2"
    )


@pytest.mark.slow
def test_backtracks_and_ends_say_why(show):
    page = show("queens", 4, "--distinct", "-b", "scan")
    said = page.evaluate("steps.map((_, index) => (goTo(index + 1), element('narration').textContent))")
    assert "Remove row 1, column 2: row 2 has no square left to try (4 rejected)." in said
    assert any("--distinct drops it" in sentence for sentence in said)
    assert "The search is over: row 0 has no square left to try" in said[-1]

    narration(page, 6)
    assert page.is_hidden("#sets")
    assert [page.inner_text("#list"), page.inner_text("#compared")] == ["[0]", "with row 0: a clash"]

    page = show("queens", 4, "--place", "0,0", "--place", "1,2", "-b", "backtracking")
    assert "before its first step: the givens leave no choice for row 2" in page.inner_text("#narration")
    assert page.locator("#removals li").count() == 2


@pytest.mark.slow
def test_givens_are_there_from_the_start(show):
    page = show("sudoku", EASY)
    domains = page.evaluate("state.domains.map((domain) => [...domain].sort())")
    for cell in (cell for cell in range(81) if EASY[cell] == "."):
        sees = [
            o
            for o in range(81)
            if o // 9 == cell // 9 or o % 9 == cell % 9 or (o // 27, o % 9 // 3) == (cell // 27, cell % 9 // 3)
        ]
        assert domains[cell] == [digit for digit in range(1, 10) if str(digit) not in {EASY[other] for other in sees}]
    assert {EASY[cell] for cell in page.evaluate("steps.filter((s) => s.words).map((s) => s.variable)")} == {"."}

    page = show("queens", 6, "--place", "3,0")
    assert ([3, 0], "♛", 0.75) in drawn(page, 0, "write")
    assert page.inner_text("#columns") == "{}"  # `sets` has not met it yet
    page.click("#next-solution")
    assert page.inner_text("#columns") == "{0, 1, 2, 3, 4, 5}"


@pytest.mark.slow
def test_a_model_follows_its_variable_and_a_tour_is_numbered(show):
    page = show("model", "latin-square", "--param", "n=7", "--limit", 1, width=1280, height=720)
    assert page.locator("#formulas li").count() == 14
    page.click("#end")
    page.click("#back")
    frame, row = page.locator("#board").bounding_box(), page.locator("#board .current").bounding_box()
    assert page.evaluate("element('board').scrollTop") > 0
    assert frame["y"] <= row["y"] <= frame["y"] + frame["height"] - row["height"] + 1
    assert page.inner_text("#board .current th") in page.inner_text("#constraints-title")
    assert [text[:14] for text in page.locator("#formulas li").all_inner_texts()] == ["all_different("] * 2

    page = show("knights-tour", "3x4", "--limit", 1)
    squares = {text: square for square, text, scale, *_ in drawn(page, 10**6, "write") if scale == 0.32}
    assert sorted(squares) == list(range(1, 13))
    for move in range(1, 12):
        (row, column), (next_row, next_column) = squares[move], squares[move + 1]
        assert abs((row - next_row) * (column - next_column)) == 2


def test_the_page_fits_each_screen_and_keeps_its_place(show, write):
    page = show("queens", 6, width=390, height=844)
    for button in ("#end", "#previous-solution", "#previous-solution"):
        page.click(button)
    assert page.inner_text("#narration").startswith("Solution 3")
    for width, height, least_board in [(390, 844, 330), (1280, 720, 480), (1920, 1080, 780)]:
        page.set_viewport_size({"width": width, "height": height})
        page.wait_for_function(f"board.size * 6 > {least_board}")
        for part in ("#end", "#previous-solution", "#board", "#falling"):
            box = page.locator(part).bounding_box()
            assert box["x"] + box["width"] <= width
            assert box["y"] + box["height"] <= height

    position = page.input_value("#scrub")
    page.wait_for_function(f"location.hash === '#{position}'")
    page.goto("about:blank")
    page.go_back()
    assert page.input_value("#scrub") == position
    assert page.inner_text("#narration").startswith("Solution 3")


def test_a_phone_on_its_side_keeps_the_controls_and_a_tree(show):
    page = show("queens", 6, "-b", "backtracking:inference=mac", width=844, height=390)
    page.click("#next-solution")
    assert page.locator("#tree").bounding_box()["height"] > 140
    page.locator("#counters").scroll_into_view_if_needed()
    assert page.evaluate("document.documentElement.scrollWidth") <= 844
    for part in ("#start", "#next-solution", "#scrub", "#board", "#tree"):
        box = page.locator(part).bounding_box()
        assert 0 <= box["y"] <= 390 - box["height"] + 1, part
    assert page.evaluate("board.size * 6") > 220


def test_the_keyboard_picks_a_line_of_the_reasons(show):
    page = show("queens", 6, "-b", "backtracking:inference=mac")
    narration(page, 17)

    def after(key):
        page.keyboard.press(key)
        assert page.evaluate("document.activeElement.matches('#removals .picked')")
        return page.evaluate("marked().map((removal) => removal.number)")

    assert [after(key) for key in ("ArrowDown", "ArrowDown", "ArrowUp", "ArrowUp")] == [[1], [2], [1], [3]]
    page.keyboard.press("ArrowLeft")
    assert (page.input_value("#scrub"), page.locator(".picked").count()) == ("16", 0)
    page.focus("#scrub")
    assert after("Tab") == [1]


@pytest.mark.parametrize("puzzle", [("queens", 6, "--place", "b6"), ("knights-tour", 5, "--start", "a5")])
def test_a_square_that_the_title_names_can_be_found_on_the_board(show, puzzle):
    page = show(*puzzle, "--max-steps", 10)
    assert puzzle[-1] in page.inner_text("h1")
    written = drawn(page, 0, "write")
    assert [square[1] for square, text, *_ in written if text in ("a", "b")] == [0, 1]
    assert [square[0] for square, text, *_ in written if text == puzzle[1]] == [0]

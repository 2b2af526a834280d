"""Each reason that a trace gives is held against the board, or against the search that ran."""

import json
import re
from pathlib import Path

import pytest

from experiments.teaching.trace.following import follow
from experiments.teaching.trace.puzzles import narrator_for
from experiments.teaching.trace.steps import Trace
from solvers import KnightsTour, Model, Queens, Sudoku, WordSearch, get_solver
from solvers.library import costas, magic_square, quasigroup_completion

SHIPPED = (Path(__file__).parents[4] / "experiments/suites/puzzles/sudoku.txt").read_text().splitlines()[1:]
EASY = SHIPPED[0][:81]


def sudoku(text):
    size = int(len(text) ** 0.5)
    return Sudoku([[int(cell) for cell in text[at : at + size].replace(".", "0")] for at in range(0, size**2, size)])


def traced(problem, backend, most_steps=5000):
    narrator = narrator_for(problem)
    trace = Trace(most_steps, givens=narrator.givens())
    follow(get_solver(backend), narrator, trace, None)
    return trace


def pairs_in(removals):
    return [pair for removal in removals for pair in removal.pairs]


@pytest.mark.parametrize("options", ["inference=forward", "inference=mac", "order=static,values=lcv"])
@pytest.mark.parametrize(
    "problem",
    [
        Queens(6),
        Queens(7, placed=[(4, 2)], blocked=[(0, 0)]),
        sudoku(EASY),
        sudoku("...4..1..2......"),
        WordSearch("aab/aba", "aaba"),
        KnightsTour(3, 4, (0, 0)),
        KnightsTour(3, 10, closed=True),
        magic_square.model(3),
        costas.model(4),
        quasigroup_completion.model(5),
    ],
    ids=lambda problem: problem.name,
)
def test_the_removals_account_for_every_value_that_is_not_tried(problem, options):
    trace = traced(problem, f"backtracking:{options}", 600)
    gone = [pairs_in(trace.opening)]
    tried = [[]]
    assert trace.steps
    for step in trace.steps:
        everything = [pair for pairs in gone for pair in pairs]
        assert len(set(everything)) == len(everything)
        assert step.kind == "solution" or step.variable not in trace.givens
        if step.kind == "try":
            assert (step.variable, step.value) not in everything
            tried[-1].append((step.variable, step.value))
        elif step.kind == "place":
            gone.append(pairs_in(step.removals))
            tried.append([])
        elif step.kind == "reject":
            chain = pairs_in(step.dead_end.chain)
            assert set(chain) <= set(everything)
            if (emptied := step.dead_end.emptied) is not None:
                assert sorted(value for variable, value in chain if variable == emptied) == trace.domains[emptied]
        elif step.kind == "remove":
            assert step.reason
            if (below := tried.pop()) and "not an output" not in step.reason:
                variable = below[0][0]
                accounted = sorted(value for other, value in below + everything if other == variable)
                assert accounted == trace.domains[variable]
                assert sum(map(int, re.findall(r"(\d+) (?:ruled|rejected|led)", step.reason))) == len(accounted)
            gone.pop()


def test_a_chain_of_queens_holds_on_the_board():
    steps = [step for step in traced(Queens(6), "backtracking:inference=mac").steps if step.kind == "reject"]
    assert any(removal.left for step in steps for removal in step.dead_end.chain)
    for step in steps:
        for removal in step.dead_end.chain:
            for row, column in removal.pairs:
                for queen in removal.left or [removal.value]:
                    assert abs(column - queen) in (0, abs(row - removal.source))


def test_the_terminal_shows_the_chain(cpbench):
    text = cpbench("trace", "queens", 6, "-b", "backtracking:inference=mac").out
    lines = [line.strip() for line in text.splitlines()]
    start = lines.index("reject row 1, column 4: leaves no choice for row 4")
    assert lines[start + 1] == "1. the queen in row 0 attacks row 4 at columns 0, 4"
    assert lines[start + 5] == "5. row 5 has only column 2 left, and a queen there would attack row 4 at column 2"
    assert lines[start + 6] == "remove row 1, column 4: it leaves no choice for row 4"
    assert lines[-2].startswith("The search is over: row 0 has no square left to try (2 led to no solution, 4 led to")


def test_each_search_names_the_clash_that_it_found_first():
    def reason(backend):
        return next(s.reason for s in traced(Queens(4), backend).steps if s[:4] == ("reject", 2, 2, 2))

    assert reason("scan") == "shares diagonal r - c = 0 with the queen in row 0"
    assert reason("sets") == "shares column 2 with the queen in row 1"


@pytest.mark.parametrize("backend", ["sets", "backtracking"])
def test_a_board_that_distinct_drops_is_said_to_be_an_image(backend):
    moves = {
        "mirrored left to right": lambda r, c: (r, 6 - c),
        "mirrored top to bottom": lambda r, c: (6 - r, c),
        "turned half round": lambda r, c: (6 - r, 6 - c),
        "turned a quarter clockwise": lambda r, c: (c, 6 - r),
        "turned a quarter anticlockwise": lambda r, c: (6 - c, r),
        "mirrored in the falling diagonal": lambda r, c: (c, r),
        "mirrored in the rising diagonal": lambda r, c: (6 - c, 6 - r),
    }
    board, seen = {}, []
    for step in traced(Queens(7, distinct=True), backend, 10_000).steps:
        if step.kind == "place":
            board[step.variable] = step.value
        elif dropped := re.search(r"--distinct drops it: (.*) it is (\[.*\])", step.reason):
            seen.append(dropped[1])
            assert sorted(moves[dropped[1]](*queen) for queen in board.items()) == list(
                enumerate(json.loads(dropped[2]))
            )
    assert (len(seen), set(seen)) == (40 - 6, set(moves))


def impossible():
    model = Model()
    x, y = model.int_vars("v", 2, range(3))
    model.add(x != y, x + y > 7, x < y)
    return model


@pytest.mark.parametrize(
    ("problem", "backend", "reason"),
    [
        (Queens(3), "backtracking", "no earlier choice"),
        (Queens(3), "backtracking:inference=mac", "arc consistency leaves no choice"),
        (Queens(2, blocked=[(0, 0), (0, 1)]), "sets", "every square of row 0 is blocked"),
        (Queens(4, placed=[(1, 0), (1, 2)]), "backtracking", "row 1 has more than one given queen"),
        (Queens(4, placed=[(0, 0), (1, 1)]), "backtracking", "the givens leave no choice for row 1"),
        (
            Queens(4, placed=[(0, 0), (1, 2)]),
            "backtracking:inference=mac",
            "arc consistency leaves no choice for row 2",
        ),
        (Queens(0), "backtracking", "nothing to place"),
        (sudoku("11" + "." * 14), "backtracking:inference=none", "its row already has a 1, at r1c1"),
        (sudoku("1234341221434321"), "backtracking", "the givens leave nothing to choose"),
        (WordSearch("ab/ba", "az"), "backtracking", "letter 2 (z) is nowhere in the grid"),
        (WordSearch("abc", "ac"), "backtracking", "letter 1 (a) and letter 2 (c) must be neighbours"),
        (KnightsTour(3, closed=True), "backtracking", "no move from square 1,1"),
        (impossible(), "backtracking", "v[0] + v[1] > 7 cannot hold"),
    ],
)
def test_a_search_says_why_it_ends(problem, backend, reason):
    assert reason in traced(problem, backend).conclusion


def test_json_has_the_givens_too_and_so_adds_up_to_the_counters(cpbench):
    search = get_solver("backtracking").prepare(sudoku(EASY))
    search.count()
    steps = cpbench("trace", "sudoku", EASY, "--json").record["steps"]
    placed = [step for step in steps if step["kind"] == "place"]
    assert len(placed) == search.statistics["nodes"] == 81
    assert placed[0]["removals"][0]["reason"].startswith("the 8 at r1c2 rules out 8 at r1c1, r1c3")
    assert "(45 tried, 45 placed)" in cpbench("trace", "sudoku", EASY).out


def test_hidden_variables_are_explained():
    model = Model()
    shown = model.int_var("shown", range(2))
    hidden = model.int_var("hidden", range(40))
    model.add(shown != hidden)
    model.output(shown)
    assert "hidden is not an output" in " ".join(step.reason for step in traced(model, "backtracking").steps)
    model.search([hidden])
    trace = traced(model, "backtracking", 10_000)
    assert "outputs were listed before" in " ".join(step.reason for step in trace.steps)
    assert (trace.count("solution"), trace.ending) == (2, "complete")


def test_the_least_constraining_value_shows_what_each_would_rule_out():
    steps = traced(Queens(6), "backtracking:order=static,values=lcv").steps
    free = [(row, column) for row in range(2, 6) for column in range(6) if column not in (0, row)]
    costs = {c: sum(abs(column - c) in (0, row - 1) for row, column in free) for c in range(2, 6)}
    told = ", ".join(f"column {c} rules out {costs[c]}" for c in sorted(costs, key=costs.get))
    assert steps[1][:4] == ("place", 0, 0, 0)
    assert steps[2].reason == f"the least constraining goes first ({told})"

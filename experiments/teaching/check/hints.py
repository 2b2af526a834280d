"""Hints: which of the usual mistakes would explain a wrong answer."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations, product
from typing import TypeAlias

from experiments.teaching.check.attempts import Attempt
from experiments.teaching.check.trials import Trial
from solvers import Queens, Sudoku
from solvers.problem import Solution
from solvers.search.knight_moves import JUMPS

PROBE = Queens(5)  # the smallest board on which the usual mistakes can be told apart

LEFT_OVER = (
    "State is left over between calls: a global, or a default argument such as solutions=[], "
    "keeps what an earlier call put there. Create it afresh inside the function."
)
RUNS_ON_IMPORT = 'Code outside any function runs when the file is loaded. Put it under if __name__ == "__main__":'
_ALIASED = (
    "The same list is stored for every solution, and the search goes on changing it. "
    "Append a copy: board[:], or [row[:] for row in board] for a grid."
)
_FROM_ONE = "The columns are counted from 1. Count them from 0: subtract 1 from each."
ONE_SQUARE = (
    "It is right on N=5. Below 4, N=1 has one solution, and N=2 and N=3 have none. "
    "If the task leaves those out, pass --sizes 4..9."
)
NO_NINE = "It fills in a lone blank with any digit but 9. Try every digit from 1 to 9: range(1, 10) in Python."
PYTHON_2 = "It is written for Python 2, and is run by Python 3."
SLOW_SCRIPT = "Its size is fixed in it, and may be too large for its search. Allow it longer with --timeout."
PROMISED_A_SOLUTION = "it goes wrong on a grid with no solution, which LeetCode never gives it"
NOT_UNDERSTOOD = (
    "If its answer is right, it is in a form that is not understood. Return it, or print each board with a line for "
    "each row and nothing else on those lines. To choose another function, pass --function."
)
_FORGOTTEN = {
    "row": "The rows are forgotten, or checked in part: a digit must not be anywhere else in its row.",
    "column": "The columns are forgotten, or checked in part: a digit must not be anywhere else in its column.",
    "box": "The boxes are forgotten, or misplaced: a cell's box begins at row // 3 * 3 and column // 3 * 3.",
    "the": "It writes over a given. Fill only the cells that were blank, and blank only those again.",
}


def missing_move(move: tuple[int, int]) -> str:
    """The hint for a list of moves that lacks this one."""
    return f"A move is missing: its list lacks {move}. A knight has eight."


def in_attempt(attempt: Attempt, trial: Trial) -> list[str]:
    """The hint for an unreadable answer, or for the rule that a full Sudoku grid breaks; or else the trial's own."""
    if attempt.kind == "unreadable":
        return [NOT_UNDERSTOOD]
    problem = attempt.problem
    if isinstance(problem, Sudoku):
        for grid in attempt.solutions:
            if not isinstance(grid, str) and all(map(all, grid)):
                rule = (problem.violation(grid) or "").partition(" ")[0]
                if rule in _FORGOTTEN:
                    return [_FORGOTTEN[rule]]
    return [trial.hint] if trial.hint else []


def in_probe(probe: Attempt) -> Iterator[str]:
    """The hints for a wrong N-Queens solver, from its answer on PROBE.

    That answer is compared with the boards that a solver would accept if it forgot each rule in turn.
    """
    if probe.aliased or (len(probe.solutions) > 2 and len(set(probe.solutions)) == 1):
        yield _ALIASED
        return
    boards = probe.solutions
    if boards and all(isinstance(board, tuple) and len(board) == PROBE.n for board in boards):
        numbers = {column for board in boards for column in board}
        if numbers == set(range(1, PROBE.n + 1)):
            yield _FROM_ONE
            boards = [tuple(column - 1 for column in board) for board in boards]
    lines = range(PROBE.n)
    rising = "rising diagonals (/), where row + column"
    falling = "falling diagonals (\\), where row - column"
    for hint, every, slopes in (
        (f"A diagonal is forgotten: it does not check the {rising} is the same.", permutations(lines), [-1]),
        (f"A diagonal is forgotten: it does not check the {falling} is the same.", permutations(lines), [1]),
        ("Both diagonals are forgotten: it places rooks.", permutations(lines), []),
        ("The columns are forgotten: it checks only the diagonals.", product(lines, repeat=PROBE.n), [1, -1]),
    ):
        let_through = {board for board in every if not any(_shares_diagonal(board, slope) for slope in slopes)}
        if not boards and probe.count == len(let_through):  # a count cannot show which diagonal it is
            yield "A diagonal is forgotten: check both row + column and row - column." if len(slopes) == 1 else hint
            return
        is_its_first = probe.kind == "one" and boards and _is_first(boards[0], let_through)
        if boards and (set(boards) == let_through or is_its_first):
            yield hint
            return


def _shares_diagonal(board: tuple[int, ...], slope: int) -> bool:
    diagonals = {row + slope * column for row, column in enumerate(board)}
    return len(diagonals) < len(board)


def _is_first(board: tuple[int, ...], boards: set[tuple[int, ...]]) -> bool:
    """Whether a search by rows, or one by columns, would meet this invalid board first among `boards`."""
    if PROBE.is_solution(board) or board not in boards:
        return False
    queens = set(enumerate(min(boards)))
    return queens in (set(enumerate(board)), {(column, row) for row, column in enumerate(board)})


# A knight that lacks one of its moves can still find tours, so its list of moves is looked at too.


Move: TypeAlias = tuple[int, int]

_STEP = r"[-+]?[12]"
_PAIR = rf"[\[(] \s* {_STEP} \s* , \s* {_STEP} \s* [\])]"  # such as (2, -1) or [2, -1]
_LIST_OF_PAIRS = re.compile(
    rf"""
    [\[({{] \s*                     # a list, a tuple or a set
    (?: {_PAIR} \s* ,? \s* ){{6,}}  # of six or more pairs
    [\])}}]
    """,
    re.VERBOSE,
)
_LIST_OF_STEPS = re.compile(
    rf"""
    [\[(] \s*                       # a list or a tuple
    (?: {_STEP} \s* ,? \s* ){{6,}}  # of six or more steps
    [\])]
    """,
    re.VERBOSE,
)
_COMMENT = re.compile(r"(#|//).*")


def unused_moves(tours: Sequence[Solution]) -> list[Move]:
    """The moves that none of these tours makes."""
    made = {(end[0] - start[0], end[1] - start[1]) for tour in tours for start, end in pairwise(tour)}
    return [move for move in JUMPS if move not in made]


def unlisted_moves(source: str) -> list[Move]:
    """The moves that are missing, if the source writes out six or seven of the eight."""
    listed = {move for table in _tables(_COMMENT.sub("", source)) for move in table}
    missing = [move for move in JUMPS if move not in listed]
    return missing if len(missing) <= 2 else []


def _tables(source: str) -> Iterator[list[Move]]:
    """Each table of moves in the source: a list of pairs, or a list of row steps and then one of column steps."""
    for text in _LIST_OF_PAIRS.findall(source):
        steps = _steps_in(text)
        yield list(zip(steps[::2], steps[1::2], strict=True))
    lists = list(map(_steps_in, _LIST_OF_STEPS.findall(source)))
    for first, second in zip(lists[::2], lists[1::2], strict=False):
        yield list(zip(first, second, strict=False))


def _steps_in(text: str) -> list[int]:
    return list(map(int, re.findall(_STEP, text)))

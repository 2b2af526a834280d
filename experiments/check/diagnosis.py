"""What is wrong with an answer, and which of the usual slips would explain it."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import combinations, permutations, product
from typing import Any

from experiments.analysis.verdict import Finding
from experiments.check.attempt import Attempt
from experiments.running.audit import drawing_of
from experiments.units import plural
from solvers import Problem, Queens, get_solver
from solvers.problem import Solution

PROBE = Queens(5)  # the smallest board on which the slips can be told apart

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


@cache
def reference(problem: Problem) -> list[Solution]:
    return list(get_solver("bitmask" if isinstance(problem, Queens) else "backtracking").solutions(problem))


def fault_in(attempt: Attempt, problem: Problem) -> Finding | None:
    if attempt.misshapen:
        return attempt.misshapen
    expected = reference(problem)
    for solution in attempt.solutions or ():
        if reason := problem.violation(solution):
            return Finding(f"{_text(solution)} is not a solution: {reason}", _attack(problem, solution))
    if attempt.count is None:
        return (
            Finding("it finds no solution, but there is one", problem.draw(expected[0]))
            if expected and not attempt.solutions
            else None
        )
    if attempt.solutions is not None:
        times = Counter(attempt.solutions)
        if repeated := [solution for solution in times if times[solution] > 1]:
            return Finding(f"the solution {_text(repeated[0])} is repeated", problem.draw(repeated[0]))
        if missing := [solution for solution in expected if solution not in times]:
            text = f"it lists {len(times):,} of {plural(len(expected), 'solution')}; {_text(missing[0])} is missing"
            return Finding(text, problem.draw(missing[0]))
    if attempt.count != len(expected):
        return Finding(f"it counts {plural(attempt.count, 'solution')}, and the right count is {len(expected):,}")
    return None


def slips_in(probe: Attempt) -> Iterator[str]:
    """Judged from the answer on PROBE."""
    if probe.aliased:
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
        let_through = {b for b in every if all(len({r + k * c for r, c in enumerate(b)}) == PROBE.n for k in slopes)}
        if boards is None and probe.count == len(let_through):  # a count cannot show which diagonal it is
            yield "A diagonal is forgotten: check both row + column and row - column." if len(slopes) == 1 else hint
            return
        if boards and set(boards) == let_through:
            yield hint


def _text(solution: Any) -> str:
    return solution if isinstance(solution, str) else json.dumps(solution)


def _attack(problem: Problem, board: Any) -> str | None:
    """The board, with the line between two queens that attack each other marked."""
    if not isinstance(problem, Queens):
        return drawing_of(problem, board)
    if len(board) != problem.n or not all(column in range(problem.n) for column in board):
        return None
    picture = problem.picture(board)
    for (top, left), (bottom, right) in combinations(enumerate(board), 2):
        if picture and abs(right - left) in (0, bottom - top):
            cells = [[cell.lower() for cell in row] for row in picture.cells]
            for row in range(top, bottom + 1):
                column = left + (right - left) // (bottom - top) * (row - top)
                cells[row][column] = "Q" if row in (top, bottom) else cells[row][column] or "*"
            return f"{replace(picture, cells=cells)}\n(the two marked Q attack each other)"
    return str(picture)

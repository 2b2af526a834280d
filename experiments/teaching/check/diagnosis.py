"""What is wrong with an answer, according to the solution checker and a reference solver."""

import json
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import combinations
from typing import Any

from experiments.analysis.verdict import Finding
from experiments.running.audit import drawing_of
from experiments.teaching.check.attempts import Attempt
from experiments.units import plural
from solvers import KnightsTour, Problem, Queens, Sudoku, WordSearch, get_solver
from solvers.interface import taking
from solvers.problem import Solution
from solvers.submissions.puzzles import PUZZLES

LARGEST_SIZE = 12  # The reference solver lists all the solutions of N-Queens up to this N.

_GIVES = {"count": "only a count", "one": "only one solution", "exists": "only a truth value"}
_ASKS = {"count": "the count", "solve": "a solution", "enumerate": "all the solutions"}


@cache
def reference(problem: Problem) -> list[Solution]:
    """All the solutions of a problem, from one of our own backends."""
    return list(get_solver("bitmask" if isinstance(problem, Queens) else "backtracking").solutions(problem))


@cache
def example(problem: Problem) -> Solution | None:
    """One solution of a problem, or None if it has none."""
    is_built = isinstance(problem, Queens | KnightsTour) and PUZZLES[problem.name].takes(problem)
    with taking(get_solver("construct" if is_built else "backtracking").solutions(problem)) as solutions:
        return next(solutions, None)


def fault_in(attempt: Attempt, task: str | None = None) -> Finding | None:
    """The first thing wrong with an answer, or None. With a `task`, it must also be the kind that the task asks for."""
    if attempt.kind in ("silent", "unreadable"):
        return None if example(attempt.problem) is None else attempt.remark
    if fault := attempt.remark or _broken_rule(attempt) or _wrong_kind(attempt, task):
        return fault
    if attempt.count is None and (attempt.kind != "all" or task == "solve"):
        return _wrong_on_existence(attempt)
    return _wrong_in_number(attempt)


def _broken_rule(attempt: Attempt) -> Finding | None:
    problem = attempt.problem
    for solution in attempt.solutions:
        if reason := problem.violation(solution):
            if isinstance(problem, Sudoku) and not isinstance(solution, str):
                reason = "it still has blanks" if any(0 in row for row in solution) else reason
                return Finding(f"its grid is not a solution: {reason}", drawing_of(problem, solution))
            if isinstance(problem, KnightsTour) and not isinstance(solution, str):
                return Finding(f"its path is not a tour: {reason}", drawing_of(problem, solution))
            return Finding(f"{_text(solution)} is not a solution: {reason}", _attack(problem, solution))
    return None


def _wrong_kind(attempt: Attempt, task: str | None) -> Finding | None:
    if task is None or attempt.kind not in _GIVES or example(attempt.problem) is None:
        return None
    if (task == "solve" and attempt.solutions) or (task == "count" and attempt.count is not None):
        return None
    if attempt.kind == "one" and not attempt.solutions:
        return None
    return Finding(f"it gives {_GIVES[attempt.kind]}, and the task asks for {_ASKS[task]}")


def _wrong_on_existence(attempt: Attempt) -> Finding | None:
    if attempt.solutions:
        return None
    problem = attempt.problem
    solution = example(problem)
    if attempt.kind == "exists" and solution is None:
        return Finding("it says that there is a solution, but there is none", str(problem.picture() or "") or None)
    if attempt.kind != "exists" and solution is not None:
        drawing = problem.draw(solution)
        if isinstance(problem, Sudoku | WordSearch) and problem.picture():
            drawing = f"{problem.picture()}\n\nhas the solution\n\n{drawing}"
        return Finding("it finds no solution, but there is one", drawing)
    return None


def _wrong_in_number(attempt: Attempt) -> Finding | None:
    problem = attempt.problem
    expected = reference(problem)
    if attempt.kind == "all":
        times = Counter(attempt.solutions)
        if repeated := [solution for solution in times if times[solution] > 1]:
            return Finding(f"the solution {_text(repeated[0])} is repeated", problem.draw(repeated[0]))
        if missing := [solution for solution in expected if solution not in times]:
            text = f"it lists {len(times):,} of {plural(len(expected), 'solution')}; {_text(missing[0])} is missing"
            return Finding(text, problem.draw(missing[0]))
    if attempt.count is not None and attempt.count != len(expected):
        return Finding(f"it counts {plural(attempt.count, 'solution')}, and the right count is {len(expected):,}")
    return None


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

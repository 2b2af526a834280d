"""What `check` asks of a solver. Everything here runs in the child process that holds the solver."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from experiments.analysis.verdict import Finding
from experiments.running.audit import canonical
from experiments.tasks import Count, Solve, task_named
from solvers import Problem, get_solver
from solvers.errors import Unclear, Unsupported
from solvers.interface import Solver, lack_of, refusal
from solvers.problems.queens import Queens
from solvers.submissions.backend import Submission
from solvers.submissions.choosing import SIGNATURES, SIZE_NAMES, Definition, NoEntry, Outline, choose
from solvers.submissions.puzzles.queens import drawn_rows
from solvers.submissions.questions import Kind

MOST_LISTED = 100_000

_PASSES = 7
# If the times of `sets` differ by the first factor, those of any real search differ by at least the second.
_SETS_GROWTH = 4
_LEAST_GROWTH = 1.5


# What will be called in a student's file


@dataclass
class Entry:
    """The function, script or program that is to be checked."""

    puzzle: str
    function: str = ""  # empty for a script or a program
    source: str = ""  # empty for a program
    takes_input: bool = True  # False for code that is known to have its instance fixed in it
    driver: str | None = None  # for a function that needs the file's own size: the lines that make the file a script
    obstacle: str = ""  # why nothing can be called
    seems_for: str | None = None  # the puzzle that the file looks meant for, if queens was only the default


def find_entry(solver: Solver, puzzle: str | None) -> Entry | None:
    """What will be called to solve `puzzle`, or None for a Solver class. With no `puzzle`, the file may name one."""
    if not isinstance(solver, Submission):
        return None
    entry = Entry(puzzle or solver.declared or "queens")
    if solver.outline:
        entry.source = solver.outline.source
        if not puzzle and not solver.declared:
            entry.seems_for = _other_puzzle(solver.outline)
    try:
        entry.function = solver.caller(entry.puzzle).name
    except Unclear as error:
        entry.obstacle = str(error)
    if outline := solver.outline:
        function = outline.definitions.get(entry.function)
        entry.takes_input = outline.takes_input or bool(function.parameters if function else entry.function)
        entry.driver = _driver_for(function, outline) if function else None
    if solver.declared not in (None, entry.puzzle):
        entry.obstacle = f"it is written for {solver.declared}, and not for {entry.puzzle}"
    return entry


def _driver_for(function: Definition, outline: Outline) -> str | None:
    """None if it goes by its argument alone, and empty if the file is a script already."""
    used = {name for one in outline.reached_from([function.name]) for name in one.uses}
    sizes = sorted(name for name in used if name.lower() in SIZE_NAMES)
    if function.parameters and not sizes:
        return None
    if outline.is_script:
        return ""
    call = f"{function.name}({sizes[0] if function.parameters else ''})"
    return f"\nanswer = {call}\nprint(answer or 'No solution')\n" if function.returns_data else f"\n{call}\n"


def _other_puzzle(outline: Outline) -> str | None:
    if outline.speaks_of("queen"):
        return None
    if outline.speaks_of("knight"):
        return "knights-tour"
    if outline.speaks_of("sudoku") or (outline.grid and len(outline.grid) == 9):
        return "sudoku"
    try:
        takes_word = outline.speaks_of(SIGNATURES["word-search"].words) and choose(outline, "word-search")
    except NoEntry:
        return None
    except Unclear:
        return "word-search"
    return "word-search" if takes_word else None


# Its answers, exactly as it gives them


@dataclass
class Attempt:
    """One answer to one problem."""

    problem: Problem  # if `is_fixed`, the one in the solver's file, and not the one that was asked
    kind: Kind
    count: int | None = None  # None from a solver that never counts
    solutions: list[Any] = field(default_factory=list)
    aliased: bool = False  # several solutions are one and the same list, or share their rows
    remark: Finding | None = None  # what is amiss with the form of the answer
    is_printed: bool = False
    is_fixed: bool = False  # the solver takes no input


def attempt_of(solver: Solver, problem: Problem, expected: Kind | None = None) -> Attempt:
    """The solver's answer to a problem, unchecked.

    `expected` is the kind of answer that it should give, if that is known. A Solver that is expected to give "one"
    is asked for no more. Raises Unsupported if the solver does not take the problem.
    """
    if isinstance(solver, Submission):
        return one_call(solver, problem, expected)
    if reason := refusal(solver, problem, solver.tasks[0]):
        raise Unsupported(reason)
    return _list_and_count(solver, problem, wants_one=expected == "one")


def _list_and_count(solver: Solver, problem: Problem, wants_one: bool) -> Attempt:
    listed: list[Any] = []
    lists_all = "enumerate" in solver.tasks and not wants_one
    try:
        Solve(MOST_LISTED if lists_all else 1).perform(solver, problem, listed.append)
    except Unsupported:
        return Attempt(problem, "count", Count().perform(solver, problem).found)
    solutions = list(map(canonical, listed))
    if wants_one or "count" not in solver.tasks:
        return Attempt(problem, "all" if lists_all else "one", None, solutions, _aliased(listed))
    count = Count().perform(solver, problem).found
    return Attempt(problem, "all" if lists_all else "count", count, solutions, _aliased(listed))


def one_call(solver: Submission, problem: Problem, expected: Kind | None) -> Attempt:
    """As `attempt_of`, for a function or a program, which gives its count and its solutions in one call."""
    if lack_of(solver) or not solver.can_be_given(problem):
        raise Unsupported(refusal(solver, problem, "solve"))
    problem, answer = solver.answer(problem, expected)
    given = list(islice(answer.boards, MOST_LISTED))
    solutions = [canonical(answer.convert(board)) for board in given]
    remark = Finding.of_message("", answer.remark) if answer.remark else None
    if isinstance(problem, Queens):
        remark = remark or _misshapen(given)
    return Attempt(
        problem, answer.kind, answer.count, solutions, _aliased(given), remark, answer.is_printed, answer.is_fixed
    )


def _aliased(given: list[Any]) -> bool:
    """Whether two of the boards are the same object, or have the same object as their first row."""
    lists = [board for board in given if not isinstance(board, tuple | int | str)]
    first_rows = [board[0] for board in given if isinstance(board, list) and board and isinstance(board[0], list)]
    return any(len(set(map(id, objects))) < len(objects) for objects in (lists, first_rows))


def _misshapen(given: list[Any]) -> Finding | None:
    """What is wrong with the form of a list of boards of queens, if anything is."""
    numbers = [hasattr(item, "__index__") and not hasattr(item, "__len__") for item in given]
    if given and all(numbers):
        return Finding("it gives numbers where the solutions should be; each solution must be a list of its own")
    if any(numbers):
        return Finding("it returns a number beside the solutions; it must return one or the other")
    for rows in filter(None, map(drawn_rows, given)):
        for index, row in enumerate(rows):
            if row.count("Q") != 1:
                return Finding(f"row {index} of a board has {row.count('Q')} queens", "\n".join(map(" ".join, rows)))
    return None


# Whether its time grows with the board, as that of any search must


def has_flat_times(solver: Solver, boards: Sequence[Problem], task: str) -> bool:
    """Whether the solver takes about as long for this task on each of the boards, although `sets` does not."""
    own = [_least_seconds(solver, board, task, _PASSES) for board in boards]
    yardstick = get_solver("sets")
    sets = [_least_seconds(yardstick, board, task, passes=2) for board in boards]
    return is_flat(own, sets)


def _least_seconds(solver: Solver, board: Problem, task: str, passes: int) -> float:
    """The quickest pass is the one that other processes disturbed least."""
    return min(task_named(task).perform(solver, board).seconds for _ in range(passes))


def is_flat(own: Sequence[float], sets: Sequence[float]) -> bool:
    """Whether a solver's `own` times stay level on boards where the times of `sets` grow."""
    return max(sets) > _SETS_GROWTH * min(sets) and max(own) < _LEAST_GROWTH * min(own)

"""Replays a user's solver of Sudoku or of the Knight's Tour, from the grid that it holds at each call.

Only what it places and takes back is seen. A board is a list of pairs, as the puzzle's model has them: a cell and its
digit, or a square and the next square.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any

from experiments.teaching.check.diagnosis import example
from experiments.teaching.trace.own.calls import Call, Ran
from experiments.teaching.trace.own.source import Passage, Source, Stretches
from experiments.teaching.trace.own.watching import Run
from experiments.teaching.trace.puzzles import narrator_for
from experiments.teaching.trace.steps import Fault, Pair, Step
from solvers import KnightsTour, Problem, Sudoku
from solvers.problem import Solution

_SAMPLE = 300  # calls on which every variable is tried


class _Puzzle(ABC):
    """How to read and judge the boards of one puzzle."""

    size: int  # of a full board
    is_in_order = False  # whether a board shows the order of its placements
    spoilt: str  # what may have happened to a variable that no longer holds a board

    @abstractmethod
    def board(self, copy: Any) -> list[Pair] | None:
        """None if the variable does not hold one."""

    @abstractmethod
    def objection(self, board: Sequence[Pair], pair: Pair) -> tuple[str, Pair | None]:
        """The rule that this placement breaks, or nothing; and the pair that it clashes with."""

    @abstractmethod
    def solution(self, board: Sequence[Pair]) -> Solution: ...


def _cells(copy: Any, side: int) -> list[Any] | None:
    """Those of a square grid, whether it is nested or flat."""
    if not isinstance(copy, tuple | str):
        return None
    if len(copy) == side and all(isinstance(row, tuple | str) and len(row) == side for row in copy):
        return [cell for row in copy for cell in row]
    return list(copy) if len(copy) == side * side and not isinstance(copy[0], tuple) else None


class _Sudoku(_Puzzle):
    spoilt = "has lost a given"

    def __init__(self, problem: Sudoku) -> None:
        self._problem = problem
        self._narrator = narrator_for(problem)
        self._givens = self._narrator.givens()
        self._digits = {key: digit for digit in range(1, problem.size + 1) for key in (digit, str(digit))}
        self.size = problem.cells.count(0)

    def board(self, copy: Any) -> list[Pair] | None:
        cells = _cells(copy, self._problem.size) or []
        filled = {cell: self._digits[entry] for cell, entry in enumerate(cells) if entry in self._digits}
        if not cells or not self._givens.items() <= filled.items():
            return None
        return [pair for pair in filled.items() if pair[0] not in self._givens]

    def _units(self, cell: int) -> dict[str, object]:
        row, column = divmod(cell, self._problem.size)
        height, width = self._problem.box
        return {"row": row, "column": column, "box": (row // height, column // width)}

    def objection(self, board: Sequence[Pair], pair: Pair) -> tuple[str, Pair | None]:
        for other, digit in (*self._givens.items(), *board):
            if digit == pair[1] and (shared := self._units(other).items() & self._units(pair[0]).items()):
                return f"its {max(shared)[0]} already has the digit {digit}, at {self._narrator.name(other)}", (
                    other,
                    digit,
                )
        return "", None

    def solution(self, board: Sequence[Pair]) -> Solution:
        return self._problem.decode([digit for _, digit in sorted((*self._givens.items(), *board))])


class _Tour(_Puzzle):
    is_in_order = True
    spoilt = "holds no path: a square is entered twice, is off the board, or was not cleared"

    def __init__(self, problem: KnightsTour) -> None:
        self._side = problem.rows
        self._first: int | None = None  # the number of the first move
        self.size = problem.rows**2  # which is also the number of the place off the board, where a tour starts

    def board(self, copy: Any) -> list[Pair] | None:
        squares = self._numbered(copy) if _cells(copy, self._side) else self._listed(copy)
        return None if squares is None else list(pairwise([self.size, *squares]))

    def _numbered(self, copy: Any) -> list[int] | None:
        """From a grid of move numbers. They start at 1 if its blanks are 0, which only an early grid shows."""
        cells = _cells(copy, self._side) or []
        if self._first is None:
            self._first = int(cells.count(0) > 1)
        first = self._first or int(0 not in cells)
        moves = sorted((cell, square) for square, cell in enumerate(cells) if isinstance(cell, int) and cell >= first)
        if [number for number, _ in moves] != list(range(first, first + len(moves))):
            return None
        return [square for _, square in moves]

    def _listed(self, copy: Any) -> list[int] | None:
        lines = range(self._side)
        if not isinstance(copy, tuple) or not all(isinstance(item, tuple) and len(item) == 2 for item in copy):
            return None
        if not all(row in lines and column in lines for row, column in copy):
            return None
        return [row * self._side + column for row, column in copy]

    def objection(self, board: Sequence[Pair], pair: Pair) -> tuple[str, Pair | None]:
        (row, column), (next_row, next_column) = (divmod(square, self._side) for square in pair)
        if board and abs((row - next_row) * (column - next_column)) != 2:
            return "that is not a knight's move", None
        return ("the knight has been there before" if any(pair[1] == square for _, square in board) else ""), None

    def solution(self, board: Sequence[Pair]) -> Solution:
        return tuple(divmod(square, self._side) for _, square in board)


@dataclass
class _Placed:
    pair: Pair
    passage: Passage
    step: int
    objection: str
    next_pairs: list[Pair] = field(default_factory=list)


class GridReplay:
    """The steps of the `function` whose variable `holder` holds the board."""

    def __init__(self, run: Run, problem: Sudoku | KnightsTour, function: str, holder: str) -> None:
        self.function = function
        self.holder = holder
        self.source = Source(holder)
        self.steps: list[Step] = []
        self.is_whole = run.saw_all_of(function)
        self.is_lost = False  # the variable has stopped looking like a board
        self._problem = problem
        self._narrator = narrator_for(problem)
        self._puzzle = _puzzle_for(problem)
        self._is_wrong = bool(run.finding)
        self._answer = run.attempt.solutions if run.attempt else []
        self._missed = _missed_by(run, problem)
        self._branch: list[_Placed] = []
        self._passages: list[Passage] = []  # of each step
        self._stretches = Stretches()
        self._calls: dict[int, int] = {}  # the latest call with a board of each size
        self._faults: dict[int, Callable[[], Fault]] = {}  # by step. Its lines are known only when the replay is over.
        self._replay(run.events[function])
        pairs = zip(self.steps, self._passages, strict=True)
        self.steps = [step._replace(spot=self.source.spot(step.kind, passage)) for step, passage in pairs]

    @property
    def fault(self) -> Fault | None:
        """The first step that would explain a wrong answer."""
        return self._faults[min(self._faults)]() if self._faults else None

    def _replay(self, events: Sequence[object]) -> None:
        boards: dict[int, list[Pair]] = {}
        passage = None
        for event in events:
            if isinstance(event, Ran):
                self._stretches.of(event.number).ran.append(event)
            elif isinstance(event, Call):
                passage = self._stretches.passage(event)
                board = self._puzzle.board(event.holders.get(self.holder))
                if board is None and (event.parent not in boards or not self._is_wrong):
                    continue  # such as the small grid on which it is tried first, to learn the form that it wants
                if board is None:
                    self._break_off(self._puzzle.spoilt, passage)
                    return
                if event.parent in boards and (stale := self._stale_in(set(board).difference(boards[event.parent]))):
                    choice = self._narrator.choice(*stale.pair)
                    self._break_off(f"still holds {choice}, which should have been taken back", stale.passage)
                    return
                boards[event.number] = board
                self._go_to(board, passage)
                self._calls[len(board)] = event.number
        if self.is_whole and passage:
            self._finish(passage)

    def _stale_in(self, new: set[Pair]) -> _Placed | None:
        """What an earlier call has left among the `new` values, in a solver that places one at a time."""
        if (
            not self._is_wrong
            or len(new) < 2
            or len({id(placed.passage) for placed in self._branch}) < len(self._branch)
        ):
            return None
        return next((placed for placed in self._branch if placed.pair in new), None)

    def _break_off(self, mistake: str, passage: Passage) -> None:
        self.is_whole = False
        self.is_lost = True
        fault = Fault(len(self.steps), f"at the next call, `{self.holder}` {mistake}", ())
        self._faults[fault.step] = partial(self.source.misplaced, fault, passage)

    def _finish(self, passage: Passage) -> None:
        """A solver may fill its last cell without a call, and then its answer shows how."""
        for answer in self._answer[-1:]:
            board = self._puzzle.board(answer)
            if board and {placed.pair for placed in self._branch} < set(board):
                self._go_to(board, Passage(passage.within, passage.within, passage.after))
        if len(self._branch) < self._puzzle.size or len(self._answer) != 1:
            self._go_to([], passage)
            self._note_skip([], {step.variable for step in self.steps if step.depth == 0})

    def _go_to(self, board: list[Pair], passage: Passage) -> None:
        if self._puzzle.is_in_order:
            while [placed.pair for placed in self._branch] != board[: len(self._branch)]:
                self._remove()
            new = board[len(self._branch) :]
        else:
            while not {placed.pair for placed in self._branch} <= set(board):
                self._remove()
            new = sorted(set(board).difference(placed.pair for placed in self._branch))
        for pair in new:
            self._place(pair, passage)

    def _add(self, step: Step, passage: Passage) -> None:
        self.steps.append(step)
        self._passages.append(passage)

    def _place(self, pair: Pair, passage: Passage) -> None:
        board = [placed.pair for placed in self._branch]
        objection, rival = self._puzzle.objection(board, pair)
        self._add(Step("place", len(board), *pair, objection, rival=rival), passage)
        if self._branch:
            self._note_break(self._branch[-1])
            self._branch[-1].next_pairs.append(pair)
        self._branch.append(_Placed(pair, passage, len(self.steps), objection))
        if len(self._branch) < self._puzzle.size:
            return
        solution = self._puzzle.solution([*board, pair])
        if not (violation := self._problem.violation(solution)):
            self._add(Step("solution", len(self._branch), solution=solution), passage)
        elif solution in self._answer:
            self._note_break(self._branch[-1])
            reason = f"the solver keeps this board, but {violation}"
            self._add(Step("invalid", len(self._branch), *pair, reason, solution), passage)

    def _note_break(self, placed: _Placed) -> None:
        """A solver may place first and test afterwards, so a broken rule counts once it goes on from there."""
        if placed.objection and not placed.next_pairs and not self._missed:
            fault = Fault(placed.step, f"it places {self._narrator.choice(*placed.pair)}, but {placed.objection}", ())
            self._faults[fault.step] = partial(self.source.allowed, fault, placed.passage)

    def _remove(self) -> None:
        board = [placed.pair for placed in self._branch]
        placed = self._branch.pop()
        reason = f"the solver tries nothing more after it ({len(placed.next_pairs)} placed next)"
        self._add(Step("remove", len(self._branch), *placed.pair, reason), placed.passage)
        self._note_skip(board, {cell for cell, _ in placed.next_pairs})

    def _note_skip(self, board: list[Pair], cells: set[int]) -> None:
        """The solver leaves this board, after it has tried to fill these `cells`."""
        if set(board) < set(self._missed) and len(board) in self._calls:
            wanted = min(set(self._missed).difference(board), key=lambda pair: (pair[0] not in cells, pair))
            fault = Fault(len(self.steps), f"it skips {self._narrator.choice(*wanted)}, which leads to a solution", ())
            last = self._stretches.of(self._calls[len(board)])
            self._faults.setdefault(fault.step, partial(self.source.passed_over, fault, last))


def _puzzle_for(problem: Sudoku | KnightsTour) -> _Puzzle:
    return _Sudoku(problem) if isinstance(problem, Sudoku) else _Tour(problem)


def _missed_by(run: Run, problem: Problem) -> list[Pair]:
    """The board of a Sudoku's solution, if the solver says that there is none."""
    if not isinstance(problem, Sudoku) or not run.finding or not run.attempt or run.attempt.solutions:
        return []
    return _Sudoku(problem).board(example(problem)) or []


def grid_replay(run: Run, problem: Sudoku | KnightsTour) -> GridReplay | None:
    """The replay from the variable that shows the most different boards, or None if none shows any."""
    merits = {}
    for function, calls in run.recursive_calls().items():
        sample = calls[:_SAMPLE] + calls[_SAMPLE:][-_SAMPLE:]
        for holder in reversed(dict.fromkeys(name for call in sample for name in call.holders)):
            boards = map(_puzzle_for(problem).board, dict.fromkeys(call.holders.get(holder) for call in sample))
            merits[function, holder] = len({tuple(board) for board in boards if board is not None})
    best = max(merits, key=merits.__getitem__, default=None)
    return GridReplay(run, problem, *best) if best and merits[best] > 1 else None

"""From the boards of a solver's calls to the steps of a trace, and the tree that they make."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from experiments.teaching.trace.own.boards import Board, is_legal
from experiments.teaching.trace.own.calls import Call, Change, Ran
from experiments.teaching.trace.own.source import Passage, Stretch, Stretches
from experiments.teaching.trace.puzzles import QueensNarrator, shared_line
from experiments.teaching.trace.steps import Pair, Step
from solvers import Queens


@dataclass
class Node:
    """A board that the solver reached. The numbers are those of steps, from 1."""

    board: Board
    placed_at: int = 0
    left_at: int | None = None
    children: dict[Pair, "Node"] = field(default_factory=dict)
    rejected: dict[Pair, int] = field(default_factory=dict)
    call: int | None = None  # the one that chooses its next queen
    has_tried: bool = False
    solutions: int = 0  # at it or below it

    @property
    def goes_on(self) -> bool:
        return bool(self.children) or self.has_tried


class Order(NamedTuple):
    """For a solver that fills the rows, or the columns, one after another."""

    axis: int  # 0 for rows
    lines: range

    def square(self, depth: int, place: int) -> Pair:
        """The square at `place` along the line that the queen after `depth` others goes in."""
        line = self.lines[depth]
        return (place, line) if self.axis else (line, place)


class _Loop(NamedTuple):
    """The variable that runs over the squares of a line."""

    name: str
    origin: int
    lines: set[int]  # of the source, where it gets its values


def _order_of(boards: Sequence[Board], n: int) -> Order | None:
    for axis in (0, 1):
        for lines in (range(n), range(n - 1, -1, -1)):
            if all([square[axis] for square in board] == list(lines[: len(board)]) for board in boards):
                return Order(axis, lines)
    return None


def _attacker_of(square: Pair, board: Board) -> Pair | None:
    return next((queen for queen in board if shared_line(square, queen)), None)


def first_clash(board: Board) -> tuple[Pair, Pair]:
    """The first queen of an invalid board that an earlier one attacks, and that one."""
    return next((queen, rival) for index, queen in enumerate(board) if (rival := _attacker_of(queen, board[:index])))


def clash_in_words(queen: Pair, rival: Pair) -> str:
    first, second = (f"row {row}, column {column}" for row, column in (rival, queen))
    return f"the queens at {first} and at {second} share {shared_line(queen, rival)}"


class Replay:
    """The steps and the search tree of one function's `events`. `boards` has the board at each of its calls.

    A solver may count its last queen without a call. If it `is_right`, that queen is known to go on the safe square.
    Otherwise it is known if the solver lists its boards. `kept` has the full boards that are in its answer.
    """

    def __init__(
        self,
        events: Sequence[Call | Change | Ran],
        boards: Sequence[Board],
        n: int,
        is_right: bool,
        kept: Collection[frozenset[Pair]] = (),
    ) -> None:
        self.n = n
        self.steps: list[Step] = []
        self.passages: list[Passage] = []  # the lines around each step
        self.stretches = Stretches()
        self.root = Node(())
        self.nodes: list[Node] = []
        self.order = _order_of(boards, n)
        self.calls_with_all = any(len(board) == n for board in boards)
        self.sees_full_boards = self.calls_with_all or is_right or bool(kept)
        self._is_right = is_right
        self._kept = kept
        self._narrator = QueensNarrator(Queens(n))
        self._branch = [self.root]
        self._trying: Pair | None = None
        self._passage = Passage(Stretch(), Stretch(), Stretch())  # that of the next placement
        loop = _loop_of(events, boards, self.order) if self.order else None
        for event in events:
            board = boards[event.number]
            if isinstance(event, Ran):
                self.stretches.of(event.number).ran.append(event)
            elif isinstance(event, Call):
                is_new = self._branch[-1].board[: len(board)] != board
                self._passage = self.stretches.passage(event)
                self.go_to(board)
                self._branch[-1].call = event.number
                if is_new and not loop:
                    self._stay_within(self._passage.within)
                    self._add_last_queen(product(range(n), range(n)))
            elif loop and event.name == loop.name and event.line in loop.lines:
                self._try(board, event.value - loop.origin, event.number)

    def _stay_within(self, stretch: Stretch) -> None:
        self._passage = Passage(stretch, stretch, Stretch())

    def _add(self, step: Step, passage: Passage) -> None:
        self.steps.append(step)
        self.passages.append(passage)

    def finish(self) -> None:
        """The solver has returned."""
        self.go_to(())
        self.root.left_at = len(self.steps)

    def break_off(self, board: Board) -> None:
        """The call after `board` cannot be read, so what became of the last try is not known."""
        self._trying = None
        self.go_to(board)

    def go_to(self, board: Board) -> None:
        if self._trying and board != (*self._branch[-1].board, self._trying):
            self._reject(self._trying)
        self._trying = None
        while board[: len(self._branch) - 1] != self._branch[-1].board:
            self._remove()
        for square in board[len(self._branch) - 1 :]:
            self._place(square)

    def _try(self, board: Board, place: int, call: int) -> None:
        assert self.order
        self.go_to(board)
        loop_line = self.stretches.of(call).ran[-1:]
        self._stay_within(self.stretches.split(call))
        self._passage.before.ran += loop_line
        self._branch[-1].has_tried = True
        visible_queens = self.n if self.sees_full_boards else self.n - 1
        if place in range(self.n) and len(board) < visible_queens:
            self._trying = self.order.square(len(board), place)
            self._add(Step("try", len(board), *self._trying), self._passage)
            self._add_last_queen([self._trying])

    def _add_last_queen(self, squares: Iterable[Pair]) -> None:
        board = self._branch[-1].board
        if self.sees_full_boards and not self.calls_with_all and len(board) == self.n - 1:
            for square in squares:
                if is_legal((*board, square)) if self._is_right else frozenset((*board, square)) in self._kept:
                    self.go_to((*board, square))

    def _reject(self, square: Pair) -> None:
        node = self._branch[-1]
        rival = _attacker_of(square, node.board)
        reason = self._narrator.attack(square, rival) if rival else "no queen attacks it, but the solver passes it by"
        self._add(Step("reject", len(node.board), *square, reason, rival=rival), self.passages[-1])
        node.rejected.setdefault(square, len(self.steps))

    def _place(self, square: Pair) -> None:
        parent = self._branch[-1]
        rival = _attacker_of(square, parent.board)
        reason = f"it {self._narrator.attack(square, rival)}" if rival else ""
        self._add(Step("place", len(parent.board), *square, reason, rival=rival), self._passage)
        if square not in parent.children:
            parent.children[square] = Node((*parent.board, square), len(self.steps))
            self.nodes.append(parent.children[square])
        node = parent.children[square]
        self._branch.append(node)
        if len(node.board) < self.n:
            return
        columns = tuple(column for _, column in sorted(node.board))
        if is_legal(node.board):
            self._add(Step("solution", self.n, solution=columns), self._passage)
            for ancestor in self._branch:
                ancestor.solutions += 1
        elif frozenset(node.board) in self._kept:
            queen, rival = first_clash(node.board)
            reason = f"the solver keeps this board, but {clash_in_words(queen, rival)}"
            self._add(Step("invalid", self.n, *queen, reason, columns, rival=rival), self._passage)

    def _remove(self) -> None:
        node = self._branch.pop()
        step = Step("remove", len(node.board) - 1, *node.board[-1], self._why_back(node))
        self._add(step, self.passages[node.placed_at - 1])
        node.left_at = len(self.steps)

    def _why_back(self, node: Node) -> str:
        if len(node.board) == self.n:
            return "it completed a solution" if node.solutions else "the board is full, but it is no solution"
        if len(node.board) == self.n - 1 and not self.sees_full_boards:
            return "the solver goes back, with no call for the last queen"
        if not node.children and not node.rejected:
            return "the solver goes back, with no queen placed after it"
        fruitful = sum(child.solutions > 0 for child in node.children.values())
        fates = {"rejected": len(node.rejected), "placed": len(node.children)}
        if self.sees_full_boards:
            fates["led to no solution"] = fates.pop("placed") - fruitful
            fates["led to a solution"] = fruitful
        told = ", ".join(f"{count} {fate}" for fate, count in fates.items() if count)
        return f"the solver tries no more squares for the next queen ({told})"


def _loop_of(events: Sequence[Call | Change | Ran], boards: Sequence[Board], order: Order) -> _Loop | None:
    """A variable whose value, at every call, is the place of the new queen."""
    latest: dict[int, dict[str, Change]] = {}
    loops: list[_Loop] | None = None
    for event in events:
        if isinstance(event, Change):
            latest.setdefault(event.number, {})[event.name] = event
        elif isinstance(event, Call) and event.parent is not None:
            board = boards[event.number]
            if board == boards[event.parent]:
                return None
            changes = latest.get(event.parent, {})
            place = board[-1][1 - order.axis]
            if loops is None:
                loops = [_Loop(name, origin, set()) for origin in (0, 1) for name in changes]
            loops = [loop for loop in loops if loop.name in changes and changes[loop.name].value - loop.origin == place]
            for loop in loops:
                loop.lines.add(changes[loop.name].line)
    return loops[0] if loops else None

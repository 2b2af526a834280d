"""The steps of a sweep. Each finishes one square, by choosing the moves that bring its degree to 2.

An open tour is a closed one through an extra square, OUTSIDE, that is a move away from all the others.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple, TypeAlias

import numpy as np

from solvers.backends.halves.tours.frontiers import ONES, Step

Square: TypeAlias = tuple[int, int]
Move: TypeAlias = tuple[Square, Square]
Choice: TypeAlias = tuple[Move, ...]

OUTSIDE = (-1, -1)
_JUMPS = [(down, across) for down in (-2, -1, 1, 2) for across in (-2, -1, 1, 2) if abs(down) != abs(across)]


class Board(NamedTuple):
    """A board that is turned so that its rows are short."""

    rows: int
    width: int
    closed: bool
    start: Square | None  # only of an open tour, since a closed one passes through every square

    @property
    def slot_count(self) -> int:
        return 2 * self.width + (not self.closed)

    @property
    def swept_rows(self) -> tuple[int, int]:
        """How many rows lie above the two middle ones, and how many below."""
        return (self.rows - 1) // 2, (self.rows - 2) // 2

    def upside_down(self) -> "Board":
        return self._replace(start=self.start and self.flipped(self.start))

    def flipped(self, square: Square) -> Square:
        return square if square == OUTSIDE else (self.rows - 1 - square[0], square[1])

    def mirrored(self, square: Square) -> Square:
        return square if square == OUTSIDE else (square[0], self.width - 1 - square[1])

    def neighbours(self, square: Square) -> list[Square]:
        row, column = square
        landings = [(row + down, column + across) for down, across in _JUMPS]
        on_board = [(r, c) for r, c in landings if 0 <= r < self.rows and 0 <= c < self.width]
        return [*on_board, OUTSIDE] if self._can_end_on(square) else on_board

    def _can_end_on(self, square: Square) -> bool:
        """Each move changes colour, so a tour of an odd number of squares has both ends on the corners' colour."""
        is_odd = self.rows * self.width % 2 == 1
        return not self.closed and (not is_odd or sum(square) % 2 == 0 or square == self.start)


class Planner:
    """Makes the steps from the top row down, and keeps track of which square is in which slot."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self.row = 0  # the first that is not finished
        self.slots = {(row, column): 2 * column + row for row in range(2) for column in range(board.width)}
        if not board.closed:
            self.slots[OUTSIDE] = 2 * board.width

    def next_row(self) -> Iterator[Step]:
        for square, moves in self._through_row():
            yield self._step(moves, _subsets(moves, 2), square)

    def skip_row(self) -> None:
        """Move the slots on by a row whose table is already known."""
        list(self._through_row())

    def _through_row(self) -> Iterator[tuple[Square, list[Move]]]:
        """Yield each square with its moves, at the moment when all the squares that they reach have a slot.

        In this order no more squares come into reach than are finished, so two rows' worth of slots are enough.
        """
        width = self._board.width
        for column in [*range(0, width, 2), *reversed(range(1, width, 2))]:
            square = self.row, column
            moves = self._moves(square)
            newcomers = [other for _, other in moves if other not in self.slots]
            unused = set(range(self._board.slot_count)) - set(self.slots.values())
            self.slots.update(zip(newcomers, [self.slots[square], *sorted(unused)], strict=False))
            yield square, moves
            del self.slots[square]
        self.row += 1

    def middle_step(self, is_bottom: bool) -> Step:
        """A half's last step, for its share of the moves within the two middle rows.

        It takes those that lead from its own row towards the central column. Those that jump over that column and
        come no nearer go to the bottom half. So the mirror image of a half is a half too.
        """
        last_column = self._board.width - 1
        moves = [move for column in range(last_column + 1) for move in self._moves((self.row, column))]
        exits = [(square, other) for square, other in moves if other == OUTSIDE]
        inward = []
        for square, other in moves:
            nearer = abs(2 * square[1] - last_column) - abs(2 * other[1] - last_column)
            if other[0] == self.row + 1 and (nearer > 0 or (nearer == 0 and is_bottom)):
                inward.append((square, other))
        choices = [some + more for some in _subsets(inward, len(inward)) for more in _subsets(exits, 2)]
        return self._step(inward + exits, choices)

    def _moves(self, square: Square) -> list[Move]:
        """Those of a square that are still to be decided."""
        neighbours = self._board.neighbours(square)
        return [(square, other) for other in neighbours if other in self.slots or other[0] > self.row]

    def _step(self, moves: list[Move], choices: list[Choice], finished: Square | None = None) -> Step:
        """The step that decides these moves, with those of the choices that some class can make."""
        # A frontier is dropped as soon as one of its squares has too few moves left to reach degree 2.
        needs = {}
        for square, offered in Counter(square for move in moves for square in move).items():
            needs[square] = 0 if square == OUTSIDE else 2 - (len(self._moves(square)) - offered)
        first_move = (self._board.start, OUTSIDE)
        suited = {
            choice: bounds
            for choice in choices
            if (first_move in choice or first_move not in moves) and (bounds := self._bounds(choice, needs, finished))
        }
        least, most, change = np.array(list(suited.values()), np.int64).reshape(-1, 3).T.copy()
        step = Step(least, most, change, np.zeros_like(change), np.zeros((len(suited), len(moves), 2), np.int64))
        for number, choice in enumerate(suited):
            for a, b in choice:
                # A newcomer that takes over a slot also takes over the end of the path there, so no key changes.
                if self.slots[a] != self.slots[b]:
                    step.moves[number, step.move_count[number]] = self.slots[a], self.slots[b]
                    step.move_count[number] += 1
        return step

    def _bounds(self, choice: Choice, needs: dict[Square, int], finished: Square | None) -> tuple[int, int, int] | None:
        """The least and the most degrees that suit a choice, and how it changes them. None if no degrees do."""
        touched = [square for move in choice for square in move]
        least = change = 0
        most = 2 * ONES
        for square, need in needs.items():
            gain = touched.count(square)
            unit = 1 << 4 * self.slots[square]
            takes_over = finished is not None and square != finished and self.slots[square] == self.slots[finished]
            if gain > 2 or (takes_over and gain < need):
                return None
            change += (gain - 2 if square == finished else gain) * unit
            if not takes_over:  # otherwise the degree in its slot is not yet its own
                least += max(0, need - gain) * unit
                most -= gain * unit
        return least, most, change


def _subsets(moves: list[Move], largest: int) -> list[Choice]:
    return [choice for size in range(largest + 1) for choice in combinations(moves, size)]

"""Knight's paths through every square of a small piece of a board."""

from collections.abc import Collection, Iterator
from random import Random

from solvers.errors import GaveUp
from solvers.problems.squares import Square
from solvers.search.knight_moves import JUMPS

_STEPS_PER_SQUARE = (20,) * 20 + (100, 1000)  # for each restart; the last is enough to exhaust a tiny board


def neighbours(square: Square, among: Collection[Square]) -> list[Square]:
    row, column = square
    return [near for down, across in JUMPS if (near := (row + down, column + across)) in among]


def path_through(
    piece: frozenset[Square], start: Square, ends: Collection[Square], random: Random
) -> list[Square] | None:
    """A path from `start` to one of `ends`, or None if there is none. Raises GaveUp if it cannot tell soon.

    Warnsdorff's rule with backtracking, restarted with other tie-breaks when it goes astray.
    """
    moves = {square: set(neighbours(square, piece)) for square in piece}

    def extensions(path: list[Square], unvisited: set[Square]) -> Iterator[Square]:
        onward = {square: len(moves[square] & unvisited) for square in sorted(moves[path[-1]] & unvisited)}
        open_ends = unvisited.intersection(ends)
        forced = [square for square, ways in onward.items() if ways < 2 and square not in open_ends]
        if open_ends and len(forced) < 2:
            options = [square for square in forced or onward if open_ends != {square} or len(unvisited) == 1]
            yield from sorted(options, key=lambda square: (onward[square] + (square in open_ends), random.random()))

    for steps in _STEPS_PER_SQUARE:
        path, unvisited = [start], set(piece) - {start}
        untried = [extensions(path, unvisited)]
        for _ in range(steps * len(piece)):
            if not unvisited:
                return path
            if square := next(untried[-1], None):
                path.append(square)
                unvisited.remove(square)
                untried.append(extensions(path, unvisited))
            elif len(path) == 1:
                return None
            else:
                unvisited.add(path.pop())
                untried.pop()
    raise GaveUp("no path was found through a block of the board")

"""Knight's paths through every square of a small piece of a board."""

from collections.abc import Collection, Iterator
from random import Random

from solvers.errors import GaveUp
from solvers.problems.squares import Square
from solvers.search.knight_moves import JUMPS

_STEPS_PER_SQUARE = (20,) * 20 + (100, 1000)  # for each restart; the last is enough to exhaust a tiny board


def neighbours(square: Square, among: Collection[Square]) -> list[Square]:
    """The squares of `among` that are a knight's move from `square`."""
    row, column = square
    landings = [(row + down, column + across) for down, across in JUMPS]
    return [near for near in landings if near in among]


def path_through(
    piece: frozenset[Square], start: Square, ends: Collection[Square], random: Random
) -> list[Square] | None:
    """A path from `start` to one of `ends`, or None if there is none. Raises GaveUp if it cannot tell soon.

    Warnsdorff's rule with backtracking, restarted with other tie-breaks when it goes astray.
    """
    moves = {square: set(neighbours(square, piece)) for square in piece}

    def extensions(path: list[Square], unvisited: set[Square]) -> Iterator[Square]:
        """The squares worth going to next, the most promising first."""
        onward = {square: len(moves[square] & unvisited) for square in sorted(moves[path[-1]] & unvisited)}
        open_ends = unvisited.intersection(ends)
        forced = [square for square, ways in onward.items() if ways < 2 and square not in open_ends]
        if not open_ends or len(forced) > 1:
            return
        options = forced or list(onward)
        if len(open_ends) == 1 and len(unvisited) > 1:  # the only end is saved for last
            options = [square for square in options if square not in open_ends]

        def promise(square: Square) -> tuple[int, float]:
            return onward[square] + (square in open_ends), random.random()

        yield from sorted(options, key=promise)

    for steps in _STEPS_PER_SQUARE:
        path = [start]
        unvisited = set(piece) - {start}
        untried = [extensions(path, unvisited)]
        for _ in range(steps * len(piece)):
            if not unvisited:
                return path
            square = next(untried[-1], None)
            if square is not None:
                path.append(square)
                unvisited.remove(square)
                untried.append(extensions(path, unvisited))
            elif len(path) == 1:
                return None
            else:
                unvisited.add(path.pop())
                untried.pop()
    raise GaveUp("no path was found through a block of the board")

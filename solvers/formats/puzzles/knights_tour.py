"""Knight's tours from a shape or from sizes."""

from math import isqrt
from pathlib import Path

from solvers.errors import InputError
from solvers.formats.instance import Instance, Reading
from solvers.formats.ranges import is_sizes, parse_shape, parse_sizes
from solvers.problems.knights_tour import MOST_SQUARES, KnightsTour


def read(text: str, folder: Path, start: str | None = None, closed: bool = False) -> Reading:
    """An instance for each board that `text` names: 5, 5x6 or 1..5. Raises InputError for other text or a bad start."""
    if shape := parse_shape(text):
        problem = KnightsTour(*shape, start, closed)
        yield Instance(problem.label, problem)
    elif is_sizes(text):
        for side in parse_sizes(text, "the board's side", 1, isqrt(MOST_SQUARES)):
            problem = KnightsTour(side, side, start, closed)
            yield Instance(problem.label, problem, side)
    else:
        raise InputError(f"write the board as 5, 5x6 or 1..5, not {text!r}")

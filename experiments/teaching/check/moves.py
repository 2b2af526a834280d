"""A knight that lacks one of its moves can still find tours, so its list of moves is looked at too."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias

from solvers.problem import Solution
from solvers.search.knight_moves import JUMPS

Move: TypeAlias = tuple[int, int]

_STEP = r"[-+]?[12]"
_PAIR = rf"[\[(]\s*{_STEP}\s*,\s*{_STEP}\s*[\])]"
_PAIRS = re.compile(rf"[\[({{]\s*(?:{_PAIR}\s*,?\s*){{6,}}[\])}}]")
_STEPS = re.compile(rf"[\[(]\s*(?:{_STEP}\s*,?\s*){{6,}}[\])]")


def unused_moves(tours: Sequence[Solution]) -> list[Move]:
    """The moves that none of these tours makes."""
    made = {(to[0] - at[0], to[1] - at[1]) for tour in tours for at, to in pairwise(tour)}
    return [move for move in JUMPS if move not in made]


def unlisted_moves(source: str) -> list[Move]:
    """The moves that are missing, if the source writes out six or seven of the eight."""
    listed = {move for table in _tables(re.sub(r"(#|//).*", "", source)) for move in table}
    missing = [move for move in JUMPS if move not in listed]
    return missing if len(missing) <= 2 else []


def _tables(source: str) -> Iterator[list[Move]]:
    """A list of pairs, or two lists side by side."""
    for text in _PAIRS.findall(source):
        steps = _steps_in(text)
        yield list(zip(steps[::2], steps[1::2], strict=True))
    lists = list(map(_steps_in, _STEPS.findall(source)))
    for first, second in zip(lists[::2], lists[1::2], strict=False):
        yield list(zip(first, second, strict=False))


def _steps_in(text: str) -> list[int]:
    return list(map(int, re.findall(_STEP, text)))

"""Many 9x9 Sudoku at once: reading pages of them, holding them as one object, and checking their solutions.

Making an object for each puzzle, or even a label, would take as long as solving it. A bundle is solved by
backends/compiled/sudoku_bulk.py, which shares no code with the solution checker here. experiments/running/bundles.py
runs that and writes the answers.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TypeAlias

from solvers.errors import InputError
from solvers.formats.instance import Instance, Note
from solvers.problems.sudoku import Sudoku, from_cells

BOX = (3, 3)
CELLS = 81

# A table for bytes.translate: from a figure to its digit, from a usual blank to 0, and from all else to NO_DIGIT.
NO_DIGIT = 255
_DIGITS = {ord(str(digit)): digit for digit in range(10)} | dict.fromkeys(b"._*", 0)
AS_DIGITS = bytes(_DIGITS.get(code, NO_DIGIT) for code in range(256))

PLAIN_PUZZLE = re.compile(
    r"""
    (?= [1-9]{0,80} [0._*] )  # it has a blank, so it is no solution
    (?P<cells> [0-9._*]{81} )
    (?: [\s,;:]{1,2} (?: [1-9]{81} | [^\s,;:]{1,15}+ ) ){0,8}  # perhaps its solution, and a few short words
    """,
    re.VERBOSE,
)

_ALL_DIGITS = 0b1111111110  # a bit for each of 1 to 9


@dataclass(frozen=True)
class Bundle:
    """Puzzles from one file. Each is labelled with the file's name, a colon and its line."""

    name: str
    lines: list[range]  # the numbers of the puzzles' lines
    cells: bytes  # of all the puzzles, end to end

    @classmethod
    def of(cls, items: Iterable["Bundle | Instance"]) -> "Bundle | None":
        """All the items as one bundle, or None if they make none."""
        names = set()
        lines = []
        cells = []
        for item in items:
            part = item if isinstance(item, Bundle) else _bundle_of_one(item)
            if part is None:
                return None
            names.add(part.name)
            lines += part.lines
            cells.append(part.cells)
        if len(names) != 1:
            return None
        return cls(names.pop(), lines, b"".join(cells))

    def __len__(self) -> int:
        return len(self.cells) // CELLS

    @property
    def first(self) -> Instance:
        """The first puzzle, as it would have been read alone."""
        return self._instance(0, self.lines[0].start)

    def instance(self, index: int) -> Instance:
        """The puzzle at this index, as it would have been read alone."""
        return self._instance(index, self._each_line[index])

    def instances(self) -> Iterator[Instance]:
        """Each of the puzzles."""
        return map(self.instance, range(len(self)))

    def split(self, count: int) -> tuple["Bundle", "Bundle"]:
        """The first `count` puzzles, and the rest."""
        before = []
        after = []
        wanted = count
        for stretch in self.lines:
            before.append(stretch[:wanted])
            after.append(stretch[wanted:])
            wanted -= len(before[-1])
        first = Bundle(self.name, list(filter(None, before)), self.cells[: CELLS * count])
        rest = Bundle(self.name, list(filter(None, after)), self.cells[CELLS * count :])
        return first, rest

    @cached_property
    def _each_line(self) -> list[int]:
        return list(chain.from_iterable(self.lines))

    def _instance(self, index: int, line: int) -> Instance:
        start = CELLS * index
        return Instance(f"{self.name}:{line}", from_cells(self.cells[start : start + CELLS], BOX))


def _bundle_of_one(instance: Instance) -> Bundle | None:
    name, _, line = instance.label.rpartition(":")
    if type(instance.problem) is Sudoku and instance.problem.box == BOX and line.isdecimal():
        return Bundle(name, [range(int(line), int(line) + 1)], instance.problem.cells)
    return None


BundledReading: TypeAlias = Iterator[Bundle | Instance | Note | InputError]


def cells_of_page(text: str) -> bytes | None:
    """The cells of all the puzzles, end to end, if every line of `text` is a PLAIN_PUZZLE or a bare grid. Else None."""
    return _bare_puzzles(text) or _puzzles_with_extras(text)


def _bare_puzzles(text: str) -> bytes | None:
    """The cells, if every line is 81 figures and usual blanks. This looks at no line by itself, and is the fastest."""
    data = text.encode() + b"\n"
    ends = data[CELLS :: CELLS + 1]
    cells = data.replace(b"\n", b"").translate(AS_DIGITS)
    is_aligned = ends == b"\n" * len(ends) and len(data) == len(ends) * (CELLS + 1)
    if is_aligned and len(cells) == len(ends) * CELLS and NO_DIGIT not in cells:
        return cells
    return None


def _puzzles_with_extras(text: str) -> bytes | None:
    grids = []
    for line in text.split("\n"):
        plain = PLAIN_PUZZLE.fullmatch(line)
        if not plain:
            return None
        grids.append(plain["cells"])
    return "".join(grids).encode().translate(AS_DIGITS)


def leading_solutions(puzzles: bytes, grids: bytes, claimed: Sequence[int]) -> int:
    """The solution checker: how many grids come before the first that is claimed to solve its puzzle, and does not.

    Both hold 81 cells for each puzzle, row by row. `claimed` is above 0 for each puzzle that is said to be solved.
    """
    import numpy as np

    shape = (3, 3, 3, 3, len(claimed))  # band, row in it, stack, column in it, puzzle
    givens = np.frombuffer(puzzles, np.uint8).reshape(-1, 81)
    digits = np.frombuffer(grids, np.uint8).reshape(-1, 81)
    is_valid = ((givens == 0) | (givens == digits)).all(axis=1)
    bits = (np.uint16(1) << np.ascontiguousarray(digits.T)).reshape(shape)
    for within_unit in ((2, 3), (0, 1), (1, 3)):  # rows, columns and boxes
        seen = np.bitwise_or.reduce(bits, axis=within_unit)
        is_valid &= (seen == _ALL_DIGITS).all(axis=(0, 1))
    wrong = np.flatnonzero((np.asarray(claimed) > 0) & ~is_valid)
    return int(min(wrong, default=len(claimed)))

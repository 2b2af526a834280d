"""Many 9x9 Sudoku as one object. Making an object for each, or even a label, would take as long as solving it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TypeAlias

from solvers.errors import InputError
from solvers.formats.instance import Instance, Note
from solvers.problems.sudoku import Sudoku, from_cells

BOX = (3, 3)
CELLS = 81


@dataclass(frozen=True)
class Bundle:
    """Puzzles from one file. Each is labelled with the file's name, a colon and its line."""

    name: str
    lines: list[range]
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
        """Any of the puzzles."""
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

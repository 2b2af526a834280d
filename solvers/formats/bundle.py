"""Many 9x9 Sudoku as one object. Making an object for each would take longer than solving it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from solvers.errors import InputError
from solvers.formats.instance import Instance, Note
from solvers.problems.sudoku import Sudoku, from_cells

BOX = (3, 3)
CELLS = 81


@dataclass(frozen=True)
class Bundle:
    """The puzzles' labels, and their cells end to end."""

    labels: list[str]
    cells: bytes

    @classmethod
    def of(cls, items: Iterable["Bundle | Instance"]) -> "Bundle | None":
        """All the items as one bundle, or None if any is no 9x9 Sudoku."""
        labels = []
        cells = []
        for item in items:
            if isinstance(item, Bundle):
                labels += item.labels
                cells.append(item.cells)
            elif type(item.problem) is Sudoku and item.problem.box == BOX:
                labels.append(item.label)
                cells.append(item.problem.cells)
            else:
                return None
        return cls(labels, b"".join(cells))

    def __len__(self) -> int:
        return len(self.labels)

    def instance(self, index: int) -> Instance:
        """One of the puzzles, as it would have been read alone."""
        start = CELLS * index
        return Instance(self.labels[index], from_cells(self.cells[start : start + CELLS], BOX))

    def instances(self) -> Iterator[Instance]:
        """Each of the puzzles."""
        return map(self.instance, range(len(self)))

    def split(self, count: int) -> tuple["Bundle", "Bundle"]:
        """The first `count` puzzles, and the rest."""
        first = Bundle(self.labels[:count], self.cells[: CELLS * count])
        rest = Bundle(self.labels[count:], self.cells[CELLS * count :])
        return first, rest


BundledReading: TypeAlias = Iterator[Bundle | Instance | Note | InputError]

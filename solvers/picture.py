"""A board as plain data, so that terminals, figures and pages can each draw it."""

from collections.abc import Sequence
from dataclasses import dataclass
from unicodedata import east_asian_width

from solvers.letters import clusters_of

LARGEST_DRAWN = 40  # rows or columns; larger boards are printed as lists


@dataclass(frozen=True)
class Picture:
    """A grid of short texts, with what is drawn over it."""

    cells: Sequence[Sequence[str]]  # "" is an empty square
    box: Sequence[int] | None = None  # rows and columns between heavy rules
    path: Sequence[Sequence[int]] = ()  # squares to join with a line
    marked: Sequence[Sequence[int]] = ()  # squares to emphasise, such as givens
    chequered: bool = False

    def __str__(self) -> str:
        width = max(1, *(_width(cell) for row in self.cells for cell in row))
        box_rows, box_columns = self.box or (len(self.cells), len(self.cells[0]))
        lines: list[str] = []
        for index, row in enumerate(self.cells):
            padded = [" " * (width - _width(cell or ".")) + (cell or ".") for cell in row]
            boxes = [padded[at : at + box_columns] for at in range(0, len(row), box_columns)]
            if index and index % box_rows == 0:
                lines.append("-+-".join("-" * ((width + 1) * box_columns - 1) for _ in boxes))
            lines.append(" | ".join(" ".join(box) for box in boxes))
        return "\n".join(lines)


def _width(cell: str) -> int:
    if cell.isascii():
        return len(cell)
    return sum(2 if east_asian_width(letter[0]) in "WF" else 1 for letter in clusters_of(cell))

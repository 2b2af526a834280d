"""Whole pages of plain lines at once, for files of millions. Any other page is left to be read line by line."""

from collections.abc import Generator
from typing import TypeAlias

from solvers.formats.bundle import CELLS
from solvers.formats.puzzles.sudoku.lines import PLAIN_PUZZLE, Lines
from solvers.formats.puzzles.sudoku.symbols import AS_DIGITS, NO_DIGIT

Stretch: TypeAlias = tuple[int, bytes]  # the number of its first line, and the cells of its 9x9 puzzles end to end


def read(lines: Lines, previous: str) -> Generator[Stretch, None, str]:
    """The plain pages that come next. Returns the last line taken, or `previous` if there is none."""
    while page := lines.next_page():
        cells = _bare_puzzles(page.text) or _puzzles_with_extras(page.text)
        if not cells:
            lines.put_back(*page.lines())
            break
        yield page.number, cells
        previous = page.text.rpartition("\n")[2]
    return previous


def _bare_puzzles(text: str) -> bytes | None:
    """The cells, if every line is 81 figures and usual blanks."""
    data = text.encode() + b"\n"
    ends = data[CELLS :: CELLS + 1]
    cells = data.replace(b"\n", b"").translate(AS_DIGITS)
    is_aligned = ends == b"\n" * len(ends) and len(data) == len(ends) * (CELLS + 1)
    if is_aligned and len(cells) == len(ends) * CELLS and NO_DIGIT not in cells:
        return cells
    return None


def _puzzles_with_extras(text: str) -> bytes | None:
    """The cells, if every line fits the very pattern that lines.py tries first."""
    grids = []
    for line in text.split("\n"):
        plain = PLAIN_PUZZLE.fullmatch(line)
        if not plain:
            return None
        grids.append(plain[1])
    return "".join(grids).encode().translate(AS_DIGITS)

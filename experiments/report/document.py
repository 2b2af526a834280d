"""A report as a list of blocks. All text in them is plain; each renderer escapes it for its format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias


@dataclass
class Heading:
    """Level 1 is the title, and level 2 a section."""

    level: int
    text: str


@dataclass
class Paragraph:
    """Prose, which any tone but plain sets off."""

    text: str
    tone: Literal["plain", "good", "bad", "caution"] = "plain"


@dataclass
class Bullets:
    """A list."""

    items: Sequence[str]


@dataclass
class Verbatim:
    """Text whose layout matters, such as a board or a command."""

    text: str


class Entry(NamedTuple):
    """One cell of a table."""

    text: str
    order: float | None = None  # what it sorts by, if not its text
    style: Literal["", "best", "good", "bad", "faint"] = ""
    detail: str = ""  # in smaller type, such as an interval


@dataclass
class Table:
    """A table, which also gets a LaTeX file of its own."""

    name: str  # of its file
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Entry]]
    text_columns: Sequence[int] = (0,)  # aligned left


@dataclass
class Figure:
    """A plot or a picture, drawn only when the report is written."""

    name: str  # of its files
    caption: str
    draw: Callable[[Any], None]  # on Matplotlib axes
    size: tuple[float, float] = (7.5, 4.0)  # inches


Block: TypeAlias = Heading | Paragraph | Bullets | Verbatim | Table | Figure

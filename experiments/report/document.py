"""A report as a list of blocks. All text in them is plain; each renderer escapes it for its format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias


@dataclass
class Heading:
    level: int
    text: str


@dataclass
class Paragraph:
    text: str
    tone: Literal["plain", "good", "bad", "caution"] = "plain"


@dataclass
class Bullets:
    items: Sequence[str]


@dataclass
class Verbatim:
    text: str


class Entry(NamedTuple):
    """One cell of a table."""

    text: str
    order: float | None = None  # what it sorts by, if not its text
    style: Literal["", "best", "good", "bad", "faint"] = ""
    detail: str = ""  # in smaller type, such as an interval


@dataclass
class Table:
    name: str  # of its file
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Entry]]
    text_columns: Sequence[int] = (0,)  # aligned left


@dataclass
class Figure:
    name: str  # of its files
    caption: str
    draw: Callable[[Any], None]  # on Matplotlib axes
    size: tuple[float, float] = (7.5, 4.0)  # inches


Block: TypeAlias = Heading | Paragraph | Bullets | Verbatim | Table | Figure

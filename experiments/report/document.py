"""A report as a list of blocks. All text in them is plain; each renderer escapes it for its format."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, Literal, NamedTuple, TypeAlias

Legend: TypeAlias = list[tuple[Any, str]]  # what Matplotlib drew, and its name

PLOT_SIZE = (5.0, 3.4)  # inches: narrow enough that a phone or a paper's page shows its text at full size


@dataclass
class Heading:
    """Level 1 is the title, and level 2 a section."""

    level: int
    text: str


@dataclass
class Paragraph:
    """Prose, which any tone but plain sets off."""

    text: str
    tone: Literal["plain", "good", "bad", "caution", "note"] = "plain"
    lead: str = ""  # the words in bold that open it


@dataclass
class Bullets:
    """A list."""

    items: Sequence[str]


@dataclass
class Verbatim:
    """Text whose layout matters, such as a board or a command."""

    text: str


class Tier(IntEnum):
    """Numbers that cannot be set against each other sort apart, in this order. The page's scripts use the same."""

    COMPARABLE = 0
    TIME_ONLY = 1  # a time that is not ranked, or that has no ratio in a column of ratios
    LOWER_BOUND = 2  # the ratio of a time-out


class Entry(NamedTuple):
    """One cell of a table."""

    text: str
    order: float | None = None  # what it sorts by; in a column of numbers, a cell with none comes last
    style: Literal["", "best", "good", "bad", "faint"] = ""
    detail: str = ""  # in smaller type, such as an interval
    exceeds: float | None = None  # for a time-out, the seconds that its time is known to pass
    is_section: bool = False  # its text is the title of a section, to which the page links
    is_start_up: bool = False  # it is a time with so much start-up in it that it gives no ratio
    tier: Tier = Tier.COMPARABLE  # of its `order`
    shade: int | None = None  # in a heat map: from 0 for the fastest, to 4


@dataclass
class Table:
    """A table, which also gets a LaTeX file of its own."""

    name: str  # of its file
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Entry]]
    text_columns: Sequence[int] = (0,)  # aligned left
    labels: int = 1  # how many columns name the row; they stay in view, and begin every part of a wide table
    holds_times: bool = False  # each other column is a backend's, in seconds, so the reader may pick a baseline
    is_compact: bool = False  # its columns are so narrow that more of them fit a page

    def column_groups(self, most: int) -> list[list[int]]:
        """The columns in even groups, each with the labels and at most `most` others."""
        others = range(self.labels, len(self.header))
        groups = max(1, math.ceil(len(others) / most))
        size = math.ceil(len(others) / groups)
        return [[*range(self.labels), *others[size * group : size * (group + 1)]] for group in range(groups)]


@dataclass
class Figure:
    """A plot or a picture, drawn only when the report is written."""

    name: str  # of its files
    caption: str
    draw: Callable[[Any], Legend | None]  # on Matplotlib axes
    size: tuple[float, float] = PLOT_SIZE  # inches, without the legend, which goes below


@dataclass
class Fold:
    """Detail that the reader opens."""

    title: str
    blocks: Sequence["Block"]
    is_open: bool = False


Block: TypeAlias = Heading | Paragraph | Bullets | Verbatim | Table | Figure | Fold


def folded(title: str, blocks: Iterable[Block | None], is_open: bool = False) -> Iterator[Fold]:
    """A fold, if there is anything to put in it."""
    if inside := list(filter(None, blocks)):
        yield Fold(title, inside, is_open)


def unfolded(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks, with each fold replaced by what it holds."""
    for block in blocks:
        if isinstance(block, Fold):
            yield from unfolded(block.blocks)
        else:
            yield block

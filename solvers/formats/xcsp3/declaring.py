"""The variables of an instance that is being written: names that XCSP3 allows, and their declarations."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import count, groupby
from math import prod
from xml.sax.saxutils import quoteattr

from solvers.formats.xcsp3 import words
from solvers.modelling.domain import Domain

_KEYWORDS = """neg abs add sub mul div mod sqr pow min max dist lt le ge gt ne eq set in notin not and or xor iff imp if
card union inter diff sdiff hull djoint subset subseq supseq supset convex PI E fdiv fmod sqrt nroot exp ln log sin cos
tan asin acos atan sinh cosh tanh others"""
_CELL = re.compile(r"([^\[]+)((?:\[[0-9]{1,7}\]){1,20})")
_LONGEST_ID = 60


class Declarations:
    """A model's variables keep their order, and their names and arrays where XCSP3 allows."""

    def __init__(self, stated: Sequence[str], domains: Sequence[Domain]) -> None:
        self.names: list[str] = []
        self.shapes: dict[str, tuple[int, ...]] = {}
        self._domains = list(domains)
        self._blocks: list[tuple[str, range, str]] = []  # each id, with its variables and the name that it stands for
        self._taken = set(_KEYWORDS.split())
        self._suffixes = count(1)
        for stem, group in groupby(stated, _stem):
            members = list(group)
            if shape := _shape_of(stem, members):
                self._declare(stem, shape)
            else:
                for name in members:
                    self._declare(name, ())
        self._first_auxiliary = len(self.names)
        self._auxiliary_array = self._fresh_id("aux")

    def _declare(self, name: str, shape: tuple[int, ...]) -> None:
        identifier = self._fresh_id(name)
        first = len(self.names)
        self.names += words.cell_names(identifier, [range(length) for length in shape])
        self._blocks.append((identifier, range(first, len(self.names)), name))
        if shape:
            self.shapes[identifier] = shape

    def _fresh_id(self, name: str) -> str:
        plain = re.sub(r"[^A-Za-z0-9_]+", "_", name.removesuffix("]"))[:_LONGEST_ID]
        if not plain[:1].isalpha():
            plain = f"v{plain}"
        identifier = plain
        while identifier in self._taken:
            identifier = f"{plain}_{next(self._suffixes)}"
        self._taken.add(identifier)
        return identifier

    def auxiliary(self, domain: Domain) -> str:
        """The name of one more variable."""
        place = len(self.names) - self._first_auxiliary
        self.shapes[self._auxiliary_array] = (place + 1,)
        self.names.append(f"{self._auxiliary_array}[{place}]")
        self._domains.append(domain)
        return self.names[-1]

    @property
    def largest_value(self) -> int:
        return max((max(-domain.low, domain.high) for domain in self._domains), default=0)

    def lines(self) -> Iterator[str]:
        for identifier, members, name in self._blocks:
            note = "" if name == identifier else f" note={as_note(name)}"
            yield from self._block(identifier, members, note)
        if auxiliaries := range(self._first_auxiliary, len(self.names)):
            yield from self._block(self._auxiliary_array, auxiliaries, ' note="the other variables fix these"')

    def _block(self, identifier: str, members: range, note: str) -> Iterator[str]:
        cells_with: dict[str, list[str]] = {}
        for member in members:
            cells_with.setdefault(spelled(self._domains[member]), []).append(self.names[member])
        if identifier not in self.shapes:
            yield f'<var id="{identifier}"{note}> {next(iter(cells_with))} </var>'
            return
        size = "".join(f"[{length}]" for length in self.shapes[identifier])
        opening = f'<array id="{identifier}" size="{size}"{note}>'
        if len(cells_with) == 1:
            yield f"{opening} {next(iter(cells_with))} </array>"
            return
        yield opening
        for domain, cells in cells_with.items():
            yield f'  <domain for="{" ".join(cells)}"> {domain} </domain>'
        yield "</array>"


def spelled(domain: Domain) -> str:
    return " ".join(f"{low}..{high}" if low < high else str(low) for low, high in domain.intervals)


def as_note(text: str) -> str:
    """As an attribute's value, with its quotes. It is escaped as JSON too, since XML cannot hold every character."""
    return quoteattr(json.dumps(text)[1:-1])


def _stem(name: str) -> str:
    return name.partition("[")[0]


def _shape_of(stem: str, names: list[str]) -> tuple[int, ...] | None:
    """If the names are those of a whole array's cells, in order."""
    last = _CELL.fullmatch(names[-1])
    if not last:
        return None
    shape = tuple(int(index) + 1 for index in last[2][1:-1].split("]["))
    is_whole = prod(shape) == len(names) and names == words.cell_names(stem, [range(length) for length in shape])
    return shape if is_whole else None

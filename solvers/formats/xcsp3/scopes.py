"""The variables of an instance that is being written: their names, their declarations, and lists of them."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, groupby
from math import prod
from xml.sax.saxutils import quoteattr

from solvers.flat.model import FlatModel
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


class Scopes:
    """An auxiliary variable is declared when it is first used."""

    def __init__(self, model: FlatModel) -> None:
        self._model = model
        declared = range(model.declared)
        self.declarations = Declarations(list(map(model.name, declared)), model.domains[: model.declared])
        self.names = dict(zip(declared, self.declarations.names, strict=True))
        self.used: set[int] = set()
        self.equations: list[str] = []  # the formulas that tie each copy to its original
        self.results: set[int] = set()  # of the elements, minima and maxima so far
        self._largest_sum = 0

    @property
    def largest_number(self) -> int:
        """The size that a value or a sum can reach."""
        return max(self._largest_sum, self.declarations.largest_value)

    def name(self, variable: int) -> str:
        self.used.add(variable)
        if variable not in self.names:
            self.names[variable] = self.declarations.auxiliary(self._model.domains[variable])
        return self.names[variable]

    def listed(self, variables: Iterable[int]) -> str:
        return " ".join(map(self.name, variables))

    def amounts(self, variables: Sequence[int]) -> str:
        """Numbers if the variables are all fixed. XCSP3 takes a list of either, but not of both."""
        domains = [self._model.domains[variable] for variable in variables]
        if all(len(domain) == 1 for domain in domains):
            return spaced(domain.low for domain in domains)
        return self.listed(variables)

    def shifted(self, variable: int, offset: int) -> str:
        self.note_size([variable], [1], offset)
        if not offset:
            return self.name(variable)
        return f"{'add' if offset > 0 else 'sub'}({self.name(variable)},{abs(offset)})"

    def note_size(self, variables: Sequence[int], coefficients: Sequence[int], constant: int) -> None:
        low, high = self._model.span(variables, coefficients)
        self._largest_sum = max(self._largest_sum, max(-low, high) + abs(constant))

    def apart(self, variables: Iterable[int]) -> list[str]:
        """A different name for each: its own, or that of a copy if it came up before."""
        names: dict[str, None] = {}
        for variable in variables:
            name = self.name(variable)
            names[self._copy(name, self._model.domains[variable]) if name in names else name] = None
        return list(names)

    def for_element(self, index: int, result: int, entries: Sequence[int]) -> list[str]:
        """Their names, in that order. ACE narrows a result as it reads, and then cannot use it as an index."""
        names = self.apart([index, result, *entries])
        if index in self.results:
            names[0] = self._copy(names[0], self._model.domains[index])
        self.results.add(result)
        return names

    def over(self, variables: Iterable[int], values: Domain) -> str:
        """A list in which each has all these values in its domain."""
        domains = self._model.domains
        return spaced(self.name(v) if domains[v] == values else self._copy(self.name(v), values) for v in variables)

    def differing(self, variables: Sequence[int], offsets: Sequence[int]) -> list[str]:
        """The terms of an allDifferent. ACE makes a table of a small permutation, and then needs equal domains."""
        terms = list(map(self.shifted, variables, offsets))
        if len(terms) not in (3, 4):
            return terms
        domains = [self._model.domains[v].shifted(offset) for v, offset in zip(variables, offsets, strict=True)]
        values = Domain.covering(span for domain in domains for span in domain.intervals)
        if len(values) != len(terms) or (not any(offsets) and all(domain == values for domain in domains)):
            return terms
        return [self._copy(term, values) for term in terms]

    def from_zero(self, starts: Sequence[int]) -> str:
        """A list of times, all delayed alike if any could be negative."""
        delay = -min(self._model.domains[start].low for start in starts)
        if delay <= 0:
            return self.listed(starts)
        return spaced(self._copy(self.shifted(s, delay), self._model.domains[s].shifted(delay)) for s in starts)

    def _copy(self, original: str, values: Domain) -> str:
        copy = self.declarations.auxiliary(values)
        self.equations.append(f"eq({copy},{original})")
        return copy


def spaced(items: Iterable[object]) -> str:
    return " ".join(map(str, items))

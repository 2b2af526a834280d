"""What a program is given, and how the solutions that it prints are read back."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import NamedTuple

from lxml import etree

from solvers.errors import BadAnswer, InputError
from solvers.flat.model import FlatModel
from solvers.formats.xcsp3 import words
from solvers.formats.xcsp3.document import parser
from solvers.formats.xcsp3.scopes import spelled
from solvers.formats.xcsp3.variables import Xcsp3Model
from solvers.formats.xcsp3.writer import Writing
from solvers.modelling.domain import Domain
from solvers.problem import Solution

_PARTS = re.compile(r"<list>([^<]*)</list>\s*<values>([^<]*)</values>")


class Wanted(NamedTuple):
    """A variable whose value is a part of each solution."""

    name: str
    values: Domain


@dataclass
class Instance:
    """The text of a file, with the variables to look for in its solutions."""

    text: bytes | Iterable[str]
    wanted: Sequence[Wanted]
    shapes: words.Shapes
    largest_number: int
    symbols: Mapping[str, int] = field(default_factory=dict)
    has_plain_objective: bool = True  # whether the program's objective is the same number as ours

    def __post_init__(self) -> None:
        self._names: dict[str, list[str]] = {}  # by the text of a <list>, which is the same in each solution

    def assignments(self, instantiation: str) -> Iterator[Solution]:
        """There are several if the value of a variable is *, which stands for any."""
        return _combinations(self._all_options(instantiation))

    def count(self, instantiation: str) -> int:
        """How many assignments it stands for."""
        return prod(map(len, self._all_options(instantiation)))

    def _all_options(self, instantiation: str) -> list[Sequence[int]]:
        try:
            given = self._words_by_name(instantiation)
            return [self._options(variable, given.get(variable.name)) for variable in self.wanted]
        except InputError as error:
            raise BadAnswer(f"its solution cannot be read: {error}") from None

    def _words_by_name(self, instantiation: str) -> dict[str, str]:
        parts = _PARTS.search(instantiation)
        if not parts:
            raise InputError("it has no <list> and <values>")
        if parts[1] not in self._names:
            self._names = {parts[1]: [name for word in parts[1].split() for name in self._cells(word)]}
        names = self._names[parts[1]]
        values = [value for word in parts[2].split() for value in words.repeated(word)]
        if len(values) < len(names):  # then x[] has left out the cells that are undefined or unused
            known = {variable.name for variable in self.wanted}
            names = [name for name in names if name in known or "[" not in name]
        if len(values) != len(names):
            raise InputError(f"it has {len(values):,} values for {len(self._names[parts[1]]):,} variables")
        return dict(zip(names, values, strict=True))

    def _cells(self, word: str) -> list[str]:
        return words.cell_names(*words.index_ranges(word, self.shapes)) if words.is_compact(word) else [word]

    def _options(self, variable: Wanted, word: str | None) -> Sequence[int]:
        if word == "*" or (word is None and len(variable.values) == 1):
            return variable.values
        if word is None:
            raise InputError(f"it has no value for {variable.name}")
        return [self.symbols[word] if word in self.symbols else words.number(word)]


def _combinations(options: Sequence[Sequence[int]]) -> Iterator[Solution]:
    """As itertools.product, which would first list every value of a wide domain."""
    if not all(options):
        raise BadAnswer("it printed a solution, though a variable has no values")
    values = [choices[0] for choices in options]
    open_places = [place for place, choices in enumerate(options) if len(choices) > 1]
    positions = dict.fromkeys(open_places, 0)
    while True:
        yield tuple(values)
        for place in open_places:
            positions[place] = (positions[place] + 1) % len(options[place])
            values[place] = options[place][positions[place]]
            if positions[place]:
                break
        else:
            return


def written(model: FlatModel) -> Instance:
    writing = Writing(model)
    scopes = writing.scopes
    wanted = [Wanted(scopes.names.get(variable, ""), domain) for variable, domain in enumerate(model.domains)]
    return Instance(list(writing.lines()), wanted, scopes.declarations.shapes, scopes.largest_number)


def as_it_is(model: Xcsp3Model, optimize: bool) -> Instance:
    """The model's own file."""
    assert model.source
    text = model.source.data if optimize or not model.sense else _without_objective(model, model.source.data)
    wanted = [Wanted(variable.name, variable.values) for variable in model.variables]
    largest = max((max(-variable.span[0], variable.span[1]) for variable in model.variables), default=0)
    return Instance(text, wanted, model.shapes, largest, model.symbols, not model.has_lex_objective)


def _without_objective(model: Xcsp3Model, data: bytes) -> bytes:
    """A program would optimise instead of counting. A variable that only the objective has must still count."""
    root = etree.fromstring(data, parser())
    root.set("type", "CSP")
    etree.strip_elements(root, "objectives")
    constraints = root.find("constraints")
    if constraints is None:
        constraints = etree.SubElement(root, "constraints")
    constrained = {variable.index for constraint in model.constraints for variable in constraint.variables()}
    symbols = list(model.symbols)
    for variable in model.variables:
        if variable.index not in constrained:
            values = spelled(variable.values)
            if variable.name in model.symbolic:
                values = " ".join(symbols[number] for number in variable.values)
            table = etree.SubElement(constraints, "extension")
            etree.SubElement(table, "list").text = variable.name
            etree.SubElement(table, "supports").text = values
    return etree.tostring(root)

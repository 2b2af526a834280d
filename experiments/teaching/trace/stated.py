"""A model as its author knows it: its own names, its own constraints, and none of the helper variables.

The search runs on a flat model, in which one constraint may have become many, tied together by helpers.
"""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import product
from math import prod
from typing import NamedTuple, cast

from solvers import Model
from solvers.backends.backtracking import Backtracking
from solvers.backends.backtracking.search import Taken
from solvers.flat import FlatModel
from solvers.flat.flatten import flatten
from solvers.formats.flatzinc.reader import FlatZincModel
from solvers.formats.minizinc import outputs
from solvers.formats.minizinc.reader import MiniZincModel
from solvers.formats.python_writer import Notation
from solvers.modelling.constraints.clauses import Clauses, as_conditions
from solvers.modelling.domain import Domain
from solvers.modelling.expression import Comparison, Condition, Expression
from solvers.modelling.origins import lines_of
from solvers.modelling.variables import Term, Variable

_MOST_TRIED = 64  # assignments, to see whether one statement is reason enough
_INTRODUCED = "X_INTRODUCED_"  # how MiniZinc's compiler names its own variables, and the cells of a hidden array
_MINIZINC_PIECE = re.compile(r'"(?:\\.|[^"\\\n])*"|%.*|/\*(?s:.*?)\*/|\s+|\w+|.')  # a string or a comment is one


class Statement(NamedTuple):
    """One constraint, whole."""

    text: str
    where: str | None  # its file and line
    variables: frozenset[int]
    parts: Sequence[Condition]  # one, unless MiniZinc's compiler has cut it up


class Stated:
    """Leads from the flat model that `backtracking` searches back to the `model` that was stated."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._variables = model.variables
        self._constraints: list[Condition] = []
        self._places: list[int] = []  # of each in the model, where a large CNF formula is a single constraint
        for place, constraint in enumerate(model.constraints):
            parts = [constraint]
            if isinstance(constraint, Clauses):
                parts = list(as_conditions(constraint.operands, constraint.clauses))
            self._constraints += parts
            self._places += [place] * len(parts)
        self.flat = flatten(model, Backtracking.takes)
        self._items_in = cache(_items_in)

    # Variables

    @cached_property
    def helpers(self) -> frozenset[int]:
        """The variables that flattening or MiniZinc's compiler added. The others fix their values."""
        helpers = set(range(self.flat.declared, len(self.flat.domains)))
        if isinstance(self.model, MiniZincModel):
            chosen = {*self.flat.outputs, *(variable for hint in self.flat.hints for variable in hint.variables)}
            results = [result for result in map(_result_of, self._constraints) if result is not None]
            helpers |= {result.index for result in results if result.name.startswith(_INTRODUCED)} - chosen
        return frozenset(helpers)

    @cached_property
    def _outputs(self) -> dict[int, tuple[str, outputs.Number]]:
        """For a model that came through FlatZinc, the name of each output, and the names of its values."""
        if not isinstance(self.model, FlatZincModel):
            return {}
        cells = zip(self.model.outputs, _cells_of(self.model), strict=True)
        return {variable.index: cell for variable, cell in reversed(list(cells))}

    @cached_property
    def names(self) -> list[str]:
        """Those of all the flat model's variables."""
        names = [variable.name for variable in self._variables]
        if isinstance(self.model, MiniZincModel):
            for index, name in enumerate(names):
                if name.startswith(_INTRODUCED):
                    names[index] = f"{'helper' if index in self.helpers else 'unnamed'} {index + 1}"
        for index, (name, _) in self._outputs.items():
            names[index] = name
        for index in range(self.flat.declared, len(self.flat.domains)):
            meaning = self.flat.meanings[index]
            purpose = f"a copy of {names[meaning.variable.index]}" if isinstance(meaning, Term) else None
            if isinstance(self.model, FlatZincModel):
                names.append(f"helper {index + 1}")
            else:
                names.append(f"helper {index + 1} ({purpose or 'for ' + self.flat.name(index)[1:-1]})")
        return names

    def spelt(self, variable: int, value: int) -> str:
        """A value as the model writes it, such as Night for a member of an enum."""
        if variable in self._outputs:
            return self._outputs[variable][1].name_of(value)
        if variable < self.flat.declared:
            declared = self.model.as_declared(self._variables[variable], value)
            if isinstance(declared, str):
                return declared
        return str(value)

    # Constraints

    @cached_property
    def _sources(self) -> list[int]:
        """For each flat constraint, the index of the stated one that it came from.

        Flattening keeps their order. So the model is flattened again, with a bookmark after each constraint.
        """
        if self.flat.impossible:
            return []
        count = len(self._variables)
        left, right = (Variable(count + place, "", Domain.between(0, 1)) for place in range(2))
        marked = [each for constraint in self._constraints for each in (constraint, left != right)]
        sources = []
        source = 0
        for constraint in _flattened([*self._variables, left, right], marked).constraints:
            if left.index in cast("Taken", constraint).variables:
                source += 1
            else:
                sources.append(source)
        assert len(sources) == len(self.flat.constraints)
        return sources

    @cached_property
    def _numbering(self) -> tuple[list[Statement], list[int]]:
        """The statements, and for each flat constraint the number of its own."""
        parts: dict[tuple[str, str | None], list[Condition]] = {}
        keys = []
        for index, constraint in enumerate(self._constraints):
            keys.append(self._text_of(index))
            parts.setdefault(keys[-1], []).append(constraint)
        numbers = {key: number for number, key in enumerate(parts)}
        statements = [Statement(*key, _scope_of(conditions), conditions) for key, conditions in parts.items()]
        return statements, [numbers[keys[source]] for source in self._sources]

    @property
    def statements(self) -> list[Statement]:
        return self._numbering[0]

    def statement_of(self, flat_constraint: int) -> int:
        return self._numbering[1][flat_constraint]

    @cached_property
    def _notation(self) -> Notation:
        return Notation(self.model, self.names, self.spelt)

    def _text_of(self, index: int) -> tuple[str, str | None]:
        """A Python line may state many constraints, so each is written out. Of MiniZinc's, only pieces reach us."""
        origin = self.model.origin(self._places[index])
        text = self._notation.of(self._constraints[index])
        if isinstance(self.model, MiniZincModel) and (place := re.fullmatch(r"(.*):(\d+)", origin.where or "")):
            file = str(self.model.files[0]) if place[1] == str(self.model.shown_as) else place[1]
            text = " and ".join(self._items_in(file).get(int(place[2]), [])) or text
        return f'"{origin.name}": {text}' if origin.name else text, origin.where

    @cached_property
    def narrowed_by(self) -> dict[int, set[int]]:
        """For a helper, the statements that may have narrowed its domain while the model was flattened.

        They are those that use it, and those on the same variables that became no flat constraint at all.
        """
        absorbed: dict[frozenset[int], list[int]] = {}
        for number in set(range(len(self.statements))).difference(self._numbering[1]):
            absorbed.setdefault(self.statements[number].variables, []).append(number)
        narrowed_by = {}
        for helper, meaning in enumerate(self.flat.meanings):
            if not isinstance(meaning, str):
                narrowed_by[helper] = set(absorbed.get(_scope_of([meaning]), []))
        for constraint, number in zip(self.flat.constraints, self._numbering[1], strict=True):
            for helper in narrowed_by.keys() & cast("Taken", constraint).variables:
                narrowed_by[helper].add(number)
        return narrowed_by

    @cached_property
    def simplified_by(self) -> dict[int, set[int]]:
        """For a statement, the others that may have simplified it while the model was flattened.

        If one of them settles a condition such as `x < y`, the rest are flattened as if that were a constant.
        """
        meanings = zip(self.flat.meanings, self.flat.domains, strict=True)
        settled = {_scope_of([each]) for each, domain in meanings if isinstance(each, Condition) and len(domain) == 1}
        simplified_by: dict[int, set[int]] = {}
        for scope in (scope for scope in settled if len(scope) > 1):
            sharing = {number for number, statement in enumerate(self.statements) if scope <= statement.variables}
            for number in sharing:
                simplified_by.setdefault(number, set()).update(sharing)
        return simplified_by

    def hopeless(self, domains: Sequence[Collection[int]], among: Iterable[int]) -> tuple[int, ...]:
        """The first of these statements that no values in the domains satisfy, if it has few enough to try."""
        for number in among:
            statement = self.statements[number]
            its_domains = [domains[variable] for variable in statement.variables]
            if self.helpers.isdisjoint(statement.variables) and prod(map(len, its_domains)) <= _MOST_TRIED:
                rows = (dict(zip(statement.variables, row, strict=True)) for row in product(*its_domains))
                if all(self.broken_by(row, [number]) for row in rows):
                    return (number,)
        return ()

    def broken_by(self, values: Mapping[int, int], among: Iterable[int]) -> tuple[int, ...]:
        """The first of these statements that the values settle and break, if there is one."""
        for number in among:
            statement = self.statements[number]
            if statement.variables <= values.keys() and not all(part.value(values) for part in statement.parts):
                return (number,)
        return ()

    def first_impossible(self) -> tuple[Condition, str]:
        """The constraint at which flattening finds that there is no solution, and its text."""

        def fails_by(last: int) -> bool:
            return _flattened(self._variables, self._constraints[: last + 1]).impossible

        index = bisect_left(range(len(self._constraints)), True, key=fails_by)
        return self._constraints[index], self._text_of(index)[0]


class _Restated(Model):
    """Other constraints on variables that are already declared."""

    def __init__(self, variables: Sequence[Variable], constraints: Sequence[Condition]) -> None:
        super().__init__()
        self._variables = {str(variable.index): variable for variable in variables}
        self._constraints = list(constraints)


def _flattened(variables: Sequence[Variable], constraints: Sequence[Condition]) -> FlatModel:
    return flatten(_Restated(variables, constraints), Backtracking.takes)


def _scope_of(expressions: Iterable[Expression]) -> frozenset[int]:
    return frozenset(variable.index for expression in expressions for variable in expression.variables())


def _items_in(file: str) -> dict[int, list[str]]:
    """For each line of a MiniZinc file, the items that are on it: whole, on one line, and without comments."""
    items: dict[int, list[str]] = {}
    text = ""
    line = first_line = 1
    depth = 0  # of braces, since a `let` has semicolons of its own
    for piece in _MINIZINC_PIECE.findall("".join(lines_of(file)) + "\n;"):
        depth += (piece == "{") - (piece == "}")
        if piece == ";" and not depth:
            for each in range(first_line, line + 1) if text else ():
                items.setdefault(each, []).append(text.strip())
            text = ""
        elif piece.isspace() or piece.startswith(("%", "/*")):
            text = text and text.rstrip() + " "
        else:
            first_line = first_line if text else line
            text += piece
        line += piece.count("\n")
    return {line: _constraints_among(texts) for line, texts in items.items()}


def _constraints_among(items: list[str]) -> list[str]:
    """Without the keyword, and without the items on the same line that can state nothing."""
    stating = [item for item in items if re.match(r"constraint\b", item) or "=" in item]
    return [re.sub(r"^constraint\b ?", "", item) for item in stating or items]


def _result_of(constraint: Condition) -> Variable | None:
    """The variable that an equation of MiniZinc's compiler defines: the one that stands alone, or else the newest."""
    if not isinstance(constraint, Comparison) or constraint.relation != "==":
        return None
    left = constraint.operands[0]
    if isinstance(left, Variable):
        return left
    return max(constraint.variables(), key=lambda variable: variable.index, default=None)


def _cells_of(model: FlatZincModel) -> Iterator[tuple[str, outputs.Number]]:
    """The name and the type of each output, in order. The parts of a set or a record are shown as plain numbers."""
    for array, size in model.printed:
        shape: outputs.Shape = outputs.Number()
        if isinstance(model, MiniZincModel):
            shape = model.shapes[array.name]
        elif array.shape:
            shape = outputs.Array([range(1, side + 1) for side in array.shape], [], [shape] * size)
        kind = shape.entries[0] if isinstance(shape, outputs.Array) and size else shape
        for name in outputs.names_in(shape, array.name):
            yield name, kind if isinstance(kind, outputs.Number) else outputs.Number()

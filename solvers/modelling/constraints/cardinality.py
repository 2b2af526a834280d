"""How often each value is taken."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from reprlib import repr as brief
from typing import Any, TypeAlias, TypeVar

from solvers.errors import InputError
from solvers.modelling.constraints.base import Auxiliaries, Global
from solvers.modelling.domain import Domain
from solvers.modelling.expression import LARGEST_SUM, Condition, Expression, Operand, Sum, as_expression
from solvers.modelling.logic import Within
from solvers.modelling.variables import as_expressions
from solvers.validation import integer

Item = TypeVar("Item")
Count: TypeAlias = "Operand | range"


class GlobalCardinality(Global):
    """For each value in `counts`, that many of the `terms` take it. The terms may take other values too.

    A count is a number, an expression, or a range of numbers. The operands are the terms, and then the counts that are
    not ranges. Raises InputError unless `counts` is a dict whose keys are whole numbers. The constraint is from Régin
    (AAAI, 1996).
    """

    def __init__(self, terms: Iterable[Operand], counts: Mapping[int, Count]) -> None:
        counted = as_expressions(terms, "a constraint's variables")
        if not isinstance(counts, Mapping):
            raise InputError(f"global_cardinality takes a dict from each value to its count, not {brief(counts)}")
        self.length = len(counted)
        self.ranges: dict[int, range] = {}
        exact: dict[int, Expression] = {}
        for key, count in counts.items():
            value = integer(key, "a value to count", -LARGEST_SUM, LARGEST_SUM)
            if isinstance(count, range):
                self.ranges[value] = count
            else:
                exact[value] = as_expression(count)
        self.exact_values = tuple(exact)
        super().__init__(*counted, *exact.values())

    @property
    def details(self) -> tuple[Any, ...]:
        return self.exact_values, [(value, self.times_allowed(value).intervals) for value in self.ranges]

    def times_allowed(self, value: int) -> Domain:
        """The counts that are possible for a value that was given a range."""
        return Domain.of(times for times in range(self.length + 1) if times in self.ranges[value])

    def split(self, items: Sequence[Item]) -> tuple[Sequence[Item], dict[int, Item]]:
        """From an item for each operand: those of the terms, and those of the exact counts by value."""
        return items[: self.length], dict(zip(self.exact_values, items[self.length :], strict=True))

    def allows(self, values: Sequence[int]) -> bool:
        taken, counts = self.split(values)
        times = Counter(taken)
        are_exact = all(times[value] == count for value, count in counts.items())
        return are_exact and all(times[value] in allowed for value, allowed in self.ranges.items())

    def decompose(self, terms: Sequence[Expression], auxiliaries: Auxiliaries) -> Iterator[Condition]:
        """A sum for each value."""
        counted, counts = self.split(terms)
        for value, count in counts.items():
            yield _times_taken(counted, value) == count
        for value in self.ranges:
            yield Within(_times_taken(counted, value), self.times_allowed(value))

    def __repr__(self) -> str:
        terms, counts = self.split(self.operands)
        return f"GlobalCardinality({list(terms)}, {counts | self.ranges})"


def _times_taken(terms: Sequence[Expression], value: int) -> Expression:
    return Sum((1, term == value) for term in terms)

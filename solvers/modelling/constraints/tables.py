"""Constraints that list their rows. None in a row stands for any value."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, TypeAlias

from solvers.errors import InputError
from solvers.modelling.constraints.base import Auxiliaries, Global
from solvers.modelling.expression import And, Condition, Expression, Operand, Or
from solvers.modelling.variables import as_expressions
from solvers.validation import as_integers, integer, listed

Row: TypeAlias = tuple[int | None, ...]


class Listing(Global):
    """What Table and ForbiddenTable share."""

    def __init__(self, terms: Iterable[Operand], rows: Iterable[Sequence[int | None]]) -> None:
        super().__init__(*as_expressions(terms, "a constraint's variables"))
        given = listed(rows, "a table's rows")
        are_plain = set(map(type, given)) <= {tuple} and set(map(type, chain.from_iterable(given))) <= {int}
        # A dict keeps the rows in the given order, which is often sorted already.
        distinct = dict.fromkeys(given if are_plain else map(_row, given))
        if set(map(len, distinct)) - {len(self.operands)}:
            row = next(row for row in distinct if len(row) != len(self.operands))
            raise InputError(f"the table row {row} has {len(row)} values for {len(self.operands)} variables")
        self.starred: list[Row] = [] if are_plain else sorted((row for row in distinct if None in row), key=repr)
        for row in self.starred:
            del distinct[row]
        self.ordered: list[Row] = sorted(distinct) + self.starred  # those that have a None come last

    @cached_property
    def rows(self) -> frozenset[Row]:
        return frozenset(self.ordered)

    @property
    def details(self) -> tuple[Any, ...]:
        return (self.ordered,)

    def lists(self, values: Sequence[int]) -> bool:
        if tuple(values) in self.rows:
            return True
        return any(
            all(entry in (None, value) for entry, value in zip(row, values, strict=True)) for row in self.starred
        )

    def matches(self, terms: Sequence[Expression]) -> Iterator[Condition]:
        """For each row, the condition that the terms have its values."""
        for row in self.ordered:
            yield And(term == entry for term, entry in zip(terms, row, strict=True) if entry is not None)


class Table(Listing):
    """The values of the `terms`, in order, are one of the `rows`. None in a row matches any value.

    Raises InputError if a row does not have one entry for each term.
    """

    def allows(self, values: Sequence[int]) -> bool:
        return self.lists(values)

    def decompose(self, terms: Sequence[Expression], auxiliaries: Auxiliaries) -> Iterator[Condition]:
        yield Or(self.matches(terms))


class ForbiddenTable(Listing):
    """The values of the `terms`, in order, are none of the `rows`. None in a row matches any value.

    Raises InputError if a row does not have one entry for each term.
    """

    def allows(self, values: Sequence[int]) -> bool:
        return not self.lists(values)

    def decompose(self, terms: Sequence[Expression], auxiliaries: Auxiliaries) -> Iterator[Condition]:
        for match in self.matches(terms):
            yield ~match


def _row(given: Any) -> Row:
    if (numbers := as_integers(given)) is not None:
        return numbers
    return tuple(None if entry is None else integer(entry, "a table entry") for entry in listed(given, "a table row"))

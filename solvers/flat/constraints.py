"""The kinds of flat constraint. Variables are indexes, and each constraint has at least two different ones.

Every general backend takes the five basic kinds. It gets any of the others only if it supports them natively.
No variable is in one constraint twice, except among the operands of Product, Maximum, Minimum and Element.

Flattening makes these, so they check nothing and raise nothing. Where a kind has `holds(values)`, that says whether
the constraint is true when each variable v has the value values[v].
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, TypeAlias, TypeVar, dataclass_transform

from solvers.modelling.expression import RELATIONS
from solvers.modelling.hints import Propagation

Values: TypeAlias = Sequence[int] | Mapping[int, int]  # by variable
Relation: TypeAlias = Literal["<=", "==", "!="]
Kind = TypeVar("Kind")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def _constraint(kind: type[Kind]) -> type[Kind]:
    """A dataclass that only the type checker holds frozen. One that Python does takes three times as long to make."""
    return dataclass(unsafe_hash=True)(kind)


@_constraint
class _Propagated:
    """`propagation` is the strength that the model suggests for the constraint, if any."""

    propagation: Propagation | None = field(default=None, kw_only=True, repr=False, compare=False)


@_constraint
class Linear(_Propagated):
    """The sum of each of the `variables` times its coefficient stands in `relation` to `bound`. No coefficient is 0."""

    variables: tuple[int, ...]
    coefficients: tuple[int, ...]
    relation: Relation
    bound: int

    @property
    def parts(self) -> Iterable[tuple[int, int]]:
        """Each variable with its coefficient."""
        return zip(self.variables, self.coefficients, strict=True)

    def holds(self, values: Values) -> bool:
        total = sum([coefficient * values[variable] for variable, coefficient in self.parts])
        return bool(RELATIONS[self.relation](total, self.bound))

    def negated(self) -> "Linear":
        """The constraint that holds exactly when this one does not."""
        if self.relation == "<=":
            return Linear(self.variables, tuple([-c for c in self.coefficients]), "<=", -self.bound - 1)
        return Linear(self.variables, self.coefficients, "!=" if self.relation == "==" else "==", self.bound)


@_constraint
class Reified(_Propagated):
    """`flag` is 1 if `linear` holds, and 0 if not. The sum may have just one variable, and its relation is not "!="."""

    flag: int
    linear: Linear

    @property
    def variables(self) -> tuple[int, ...]:
        return (self.flag, *self.linear.variables)

    def holds(self, values: Values) -> bool:
        return values[self.flag] == self.linear.holds(values)


@_constraint
class Clause:
    """At least one of the variables, which are 0 or 1, has its `wanted` value."""

    variables: tuple[int, ...]
    wanted: tuple[int, ...]

    @property
    def parts(self) -> Iterable[tuple[int, int]]:
        """Each variable with its wanted value."""
        return zip(self.variables, self.wanted, strict=True)

    def holds(self, values: Values) -> bool:
        return any(values[variable] == wanted for variable, wanted in self.parts)


@_constraint
class Table(_Propagated):
    """The values of the `variables`, in order, are one of the `rows`. Every row lies within the domains."""

    variables: tuple[int, ...]
    rows: tuple[tuple[int, ...], ...]


@_constraint
class Product(_Propagated):
    """result == left * right."""

    result: int
    left: int
    right: int

    @property
    def variables(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys((self.result, self.left, self.right)))

    def holds(self, values: Values) -> bool:
        return values[self.result] == values[self.left] * values[self.right]


Basic: TypeAlias = Linear | Reified | Clause | Table | Product


@_constraint
class AllDifferent(_Propagated):
    """The values of variables[i] + offsets[i] all differ."""

    variables: tuple[int, ...]
    offsets: tuple[int, ...]

    def takers(self, domains: Sequence[Iterable[int]]) -> dict[int, list[tuple[int, int]]]:
        """For each value that some term can have within `domains`, the (variable, value) pairs that give it.

        If there are only as many such values as variables, each of them must be used.
        """
        takers: dict[int, list[tuple[int, int]]] = {}
        for variable, offset in zip(self.variables, self.offsets, strict=True):
            for value in domains[variable]:
                takers.setdefault(value + offset, []).append((variable, value))
        return takers


@_constraint
class ForbiddenTable(_Propagated):
    """The values of the `variables`, in order, are none of the `rows`. Every row lies within the domains."""

    variables: tuple[int, ...]
    rows: tuple[tuple[int, ...], ...]

    @cached_property
    def _forbidden(self) -> frozenset[tuple[int, ...]]:
        return frozenset(self.rows)

    def holds(self, values: Values) -> bool:
        return tuple([values[variable] for variable in self.variables]) not in self._forbidden


@_constraint
class Circuit(_Propagated):
    """variables[i] is the node after node i, and they make one cycle. Domains hold only other nodes."""

    variables: tuple[int, ...]

    def all_different(self) -> AllDifferent:
        """The constraint, which a circuit implies, that no two nodes have the same successor."""
        return AllDifferent(self.variables, (0,) * len(self.variables))


@_constraint
class Absolute(_Propagated):
    """result == abs(operand)."""

    result: int
    operand: int


@_constraint
class Maximum(_Propagated):
    """`result` is the greatest of the operands."""

    result: int
    operands: tuple[int, ...]


@_constraint
class Minimum(_Propagated):
    """`result` is the least of the operands."""

    result: int
    operands: tuple[int, ...]


@_constraint
class Element(_Propagated):
    """result == entries[index]. The index's domain is within range."""

    result: int
    index: int
    entries: tuple[int, ...]


@_constraint
class Inverse(_Propagated):
    """forward[i] == j exactly when backward[j] == i. Domains hold only indexes."""

    forward: tuple[int, ...]
    backward: tuple[int, ...]


@_constraint
class LexLess(_Propagated):
    """`first` comes before `second`, which is as long; or with `or_equal`, is the same."""

    first: tuple[int, ...]
    second: tuple[int, ...]
    or_equal: bool


@_constraint
class Regular(_Propagated):
    """A deterministic automaton reads the values of the `variables`, from state 0 to one of the `accepting` states.

    None of the three tuples is empty.
    """

    variables: tuple[int, ...]
    transitions: tuple[tuple[int, int, int], ...]  # (state, value, next state)
    accepting: tuple[int, ...]

    def numbered_from_one(self) -> tuple[list[int], list[list[int]], list[int]]:
        """The alphabet, the moves and the accepting states, as MiniZinc and Gecode want them.

        States count from 1. The moves have a row for each state and a column for each value, and 0 is no move.
        """
        alphabet = sorted({value for _, value, _ in self.transitions})
        moves = {(state, value): following + 1 for state, value, following in self.transitions}
        rows = [[moves.get((state, value), 0) for value in alphabet] for state in range(max(moves.values()))]
        return alphabet, rows, [state + 1 for state in self.accepting]


@_constraint
class NoOverlap(_Propagated):
    """No two tasks run at once. Task i runs from starts[i] for durations[i], which are both variables.

    No duration is negative, and a task whose duration is 0 overlaps nothing. An optional task has that duration when
    it is absent, here and in Cumulative.
    """

    starts: tuple[int, ...]
    durations: tuple[int, ...]


@_constraint
class Cumulative(_Propagated):
    """The tasks that run at any one time demand at most `capacity` between them.

    Task i runs from starts[i] for durations[i], and uses demands[i]. All of those are variables, and so is the
    capacity. Only the starts can be negative.
    """

    starts: tuple[int, ...]
    durations: tuple[int, ...]
    demands: tuple[int, ...]
    capacity: int


@_constraint
class NoOverlap2D(_Propagated):
    """No two rectangles share any area. Rectangle i reaches from (xs[i], ys[i]) for widths[i] and heights[i].

    All of those are variables. There are at least two rectangles, and every side is at least 1.
    """

    xs: tuple[int, ...]
    ys: tuple[int, ...]
    widths: tuple[int, ...]
    heights: tuple[int, ...]


@_constraint
class GlobalCardinality(_Propagated):
    """The variable counts[i] is how many of the `terms` take values[i]. They may take other values too.

    The values are numbers, in ascending order. No tuple is empty, and each count lies from 0 to the number of terms.
    """

    terms: tuple[int, ...]
    values: tuple[int, ...]
    counts: tuple[int, ...]


@_constraint
class Predicate:
    """The Python function `test`, called with the values of the `variables`, is true. There may be just one variable.

    Only a backend that searches in Python can take it. It is left out of Constraint, so no other needs a case for it.
    """

    variables: tuple[int, ...]
    test: Callable[..., object]


Constraint: TypeAlias = (
    Basic
    | AllDifferent
    | ForbiddenTable
    | Circuit
    | Absolute
    | Maximum
    | Minimum
    | Element
    | Inverse
    | LexLess
    | Regular
    | NoOverlap
    | Cumulative
    | NoOverlap2D
    | GlobalCardinality
)

"""Tasks in time, and rectangles in the plane.

A task occupies the times from its start up to, but not including, its start plus its duration. A rectangle does the
same along each of two axes.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, pairwise
from typing import Any, TypeVar

from solvers.modelling.constraints.base import Auxiliaries, Global, require_equal_lengths
from solvers.modelling.expression import (
    And,
    Condition,
    Constant,
    Expression,
    Operand,
    Or,
    Sum,
    as_condition,
    as_expression,
    is_plain_truth,
)
from solvers.modelling.variables import as_expressions

Item = TypeVar("Item")


def in_parts(items: Sequence[Item], parts: int) -> list[Sequence[Item]]:
    """The lists of one length that were joined to make `items`."""
    length = len(items) // parts
    return [items[part * length : (part + 1) * length] for part in range(parts)]


class Tasks(Global):
    """What NoOverlap and Cumulative share. If the tasks are optional, the last operands say which are present."""

    optional = 0  # how many operands are such flags: one for each task, or none

    def _flags_for(self, constraint: str, starts: Sequence[Expression], present: Iterable[Any] | None) -> list[Any]:
        """Check `present`, and return it as conditions."""
        if present is None:
            return []
        if isinstance(present, Iterable):
            present = [int(flag) if is_plain_truth(flag) else flag for flag in present]
        flags = as_expressions(present, "present")
        require_equal_lengths(constraint, starts=starts, flags=flags)
        self.optional = len(flags)
        return list(map(_as_flag, flags))

    @property
    def details(self) -> tuple[Any, ...]:
        return ("optional",) if self.optional else ()

    def split(self, items: Sequence[Item]) -> tuple[Sequence[Item], Sequence[Item]]:
        """From an item for each operand: those before the flags, and those of the flags."""
        first_flag = len(items) - self.optional
        return items[:first_flag], items[first_flag:]

    def __repr__(self) -> str:
        operands, flags = self.split(self.operands)
        present = f", present={list(flags)}" if flags else ""
        return f"{type(self).__name__}({list(operands)}{present})"


def _as_flag(flag: Expression) -> Condition:
    if isinstance(flag, Constant) and flag.number in (0, 1):
        return And([]) if flag.number else Or([])
    return as_condition(flag)


def _if_present(amounts: Sequence[Any], flags: Sequence[Any]) -> Sequence[Any]:
    """The amounts, with 0 for each task that is absent. They are numbers or expressions."""
    if not flags:
        return amounts
    return [amount * flag for amount, flag in zip(amounts, flags, strict=True)]


class NoOverlap(Tasks):
    """No two tasks run at once, and no duration is negative. Task i runs from `starts[i]` for `durations[i]`.

    With `present`, a task whose flag is false is left out. The operands are the arguments, in order. Raises InputError
    if the lists' lengths differ, or if a flag is not a condition.
    """

    def __init__(
        self, starts: Iterable[Operand], durations: Iterable[Operand], present: Iterable[Operand] | None = None
    ) -> None:
        begins = as_expressions(starts, "the starts")
        lengths = as_expressions(durations, "the durations")
        require_equal_lengths("no_overlap", starts=begins, durations=lengths)
        super().__init__(*begins, *lengths, *self._flags_for("no_overlap", begins, present))

    def allows(self, values: Sequence[int]) -> bool:
        tasks, flags = self.split(values)
        starts, durations = in_parts(tasks, 2)
        durations = _if_present(durations, flags)
        busy = sorted((start, start + duration) for start, duration in zip(starts, durations, strict=True) if duration)
        return min(durations, default=0) >= 0 and all(end <= start for (_, end), (start, _) in pairwise(busy))

    def decompose(self, terms: Sequence[Expression], auxiliaries: Auxiliaries) -> Iterator[Condition]:
        """Of each two tasks, one takes no time or one ends before the other starts."""
        tasks, flags = self.split(terms)
        starts, durations = in_parts(tasks, 2)
        busy_for = _if_present(durations, flags)
        for time in busy_for:
            yield time >= 0
        for i, j in combinations(range(len(starts)), 2):
            yield Or([busy_for[i] == 0, busy_for[j] == 0, *_one_ends_first(starts, durations, i, j)])


def _one_ends_first(starts: Sequence[Any], lengths: Sequence[Any], i: int, j: int) -> list[Any]:
    """The two ways for i and j to lie apart: as truths for numbers, and as conditions for expressions."""
    return [starts[i] + lengths[i] <= starts[j], starts[j] + lengths[j] <= starts[i]]


class Cumulative(Tasks):
    """At every time, the running tasks demand at most `capacity`. No duration, demand or capacity is negative.

    Task i runs from `starts[i]` for `durations[i]`, and uses `demands[i]`. With `present`, a task whose flag is false
    is left out. The operands are the arguments, in order. Raises InputError if the lists' lengths differ, or if a flag
    is not a condition. The constraint is from Aggoun and Beldiceanu (Mathematical and Computer Modelling, 1993).
    """

    def __init__(
        self,
        starts: Iterable[Operand],
        durations: Iterable[Operand],
        demands: Iterable[Operand],
        capacity: Operand,
        present: Iterable[Operand] | None = None,
    ) -> None:
        begins = as_expressions(starts, "the starts")
        lengths = as_expressions(durations, "the durations")
        heights = as_expressions(demands, "the demands")
        require_equal_lengths("cumulative", starts=begins, durations=lengths, demands=heights)
        flags = self._flags_for("cumulative", begins, present)
        super().__init__(*begins, *lengths, *heights, as_expression(capacity), *flags)

    def allows(self, values: Sequence[int]) -> bool:
        (*tasks, capacity), flags = self.split(values)
        starts, durations, demands = in_parts(tasks, 3)
        durations = _if_present(durations, flags)
        demands = _if_present(demands, flags)
        if min([*durations, *demands, capacity]) < 0:
            return False
        changes = []
        for start, duration, demand in zip(starts, durations, demands, strict=True):
            changes += [(start, demand), (start + duration, -demand)]
        load = 0
        for _, change in sorted(changes):  # at one time, what ends comes first
            load += change
            if load > capacity:
                return False
        return True

    def decompose(self, terms: Sequence[Expression], auxiliaries: Auxiliaries) -> Iterator[Condition]:
        """The load rises only when a task starts, so those are the times to test."""
        (*columns, capacity), flags = self.split(terms)
        starts, durations, demands = in_parts(columns, 3)
        demands = _if_present(demands, flags)
        for amount in [*_if_present(durations, flags), *demands, capacity]:
            yield amount >= 0
        tasks = list(zip(starts, durations, demands, strict=True))
        for time in starts:
            loads = [demand * ((start <= time) & (time < start + duration)) for start, duration, demand in tasks]
            yield Sum((1, load) for load in loads) <= capacity


class NoOverlap2D(Global):
    """No two rectangles share any area, and no side is negative. One with a side of 0 overlaps nothing.

    Rectangle i reaches from (`xs[i]`, `ys[i]`) for `widths[i]` and `heights[i]`. The operands are the four arguments,
    in order. Raises InputError if the lists' lengths differ. The constraint is the diffn of Beldiceanu and Contejean
    (Mathematical and Computer Modelling, 1994).
    """

    def __init__(
        self, xs: Iterable[Operand], ys: Iterable[Operand], widths: Iterable[Operand], heights: Iterable[Operand]
    ) -> None:
        given = {"xs": xs, "ys": ys, "widths": widths, "heights": heights}
        lists = {name: as_expressions(terms, f"the {name}") for name, terms in given.items()}
        require_equal_lengths("no_overlap_2d", **lists)
        super().__init__(*(term for terms in lists.values() for term in terms))

    def allows(self, values: Sequence[int]) -> bool:
        xs, ys, widths, heights = in_parts(values, 4)
        if min([*widths, *heights], default=0) < 0:
            return False
        solid = [i for i in range(len(xs)) if widths[i] and heights[i]]
        return all(
            any(_one_ends_first(xs, widths, i, j)) or any(_one_ends_first(ys, heights, i, j))
            for i, j in combinations(solid, 2)
        )

    def decompose(self, terms: Sequence[Expression], auxiliaries: Auxiliaries) -> Iterator[Condition]:
        """Of each two rectangles, one has no area, or one ends before the other starts along some axis."""
        xs, ys, widths, heights = in_parts(terms, 4)
        for side in [*widths, *heights]:
            yield side >= 0
        is_empty = [(width == 0) | (height == 0) for width, height in zip(widths, heights, strict=True)]
        for i, j in combinations(range(len(xs)), 2):
            apart = [*_one_ends_first(xs, widths, i, j), *_one_ends_first(ys, heights, i, j)]
            yield Or([is_empty[i], is_empty[j], *apart])

"""Tasks in time. A task occupies the times from its start up to, but not including, its start plus its duration."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, pairwise
from typing import TypeVar

from solvers.modelling.constraints.base import Auxiliaries, Global, require_equal_lengths
from solvers.modelling.expression import Condition, Expression, Operand, Or, Sum, as_expression
from solvers.modelling.variables import as_expressions

Item = TypeVar("Item")


def in_parts(items: Sequence[Item], parts: int) -> list[Sequence[Item]]:
    """The lists of one length that were joined to make `items`."""
    length = len(items) // parts
    return [items[part * length : (part + 1) * length] for part in range(parts)]


class NoOverlap(Global):
    """No two tasks run at once, and no duration is negative. Task i runs from `starts[i]` for `durations[i]`.

    The operands are the starts, and then the durations. Raises InputError if the lists' lengths differ.
    """

    def __init__(self, starts: Iterable[Operand], durations: Iterable[Operand]) -> None:
        begins = as_expressions(starts, "the starts")
        lengths = as_expressions(durations, "the durations")
        require_equal_lengths("no_overlap", starts=begins, durations=lengths)
        super().__init__(*begins, *lengths)

    def allows(self, values: Sequence[int]) -> bool:
        starts, durations = in_parts(values, 2)
        busy = sorted((start, start + duration) for start, duration in zip(starts, durations, strict=True) if duration)
        return min(durations, default=0) >= 0 and all(end <= start for (_, end), (start, _) in pairwise(busy))

    def decompose(self, terms: Sequence[Expression], auxiliaries: Auxiliaries) -> Iterator[Condition]:
        """Of each two tasks, one takes no time or one ends before the other starts."""
        starts, durations = in_parts(terms, 2)
        for duration in durations:
            yield duration >= 0
        for (start, duration), (other, other_duration) in combinations(zip(starts, durations, strict=True), 2):
            yield Or([duration == 0, other_duration == 0, start + duration <= other, other + other_duration <= start])


class Cumulative(Global):
    """At every time, the running tasks demand at most `capacity`. No duration, demand or capacity is negative.

    Task i runs from `starts[i]` for `durations[i]`, and uses `demands[i]`. The operands are the four arguments, in
    order. Raises InputError if the lists' lengths differ. The constraint is from Aggoun and Beldiceanu
    (Mathematical and Computer Modelling, 1993).
    """

    def __init__(
        self, starts: Iterable[Operand], durations: Iterable[Operand], demands: Iterable[Operand], capacity: Operand
    ) -> None:
        begins = as_expressions(starts, "the starts")
        lengths = as_expressions(durations, "the durations")
        heights = as_expressions(demands, "the demands")
        require_equal_lengths("cumulative", starts=begins, durations=lengths, demands=heights)
        super().__init__(*begins, *lengths, *heights, as_expression(capacity))

    def allows(self, values: Sequence[int]) -> bool:
        starts, durations, demands = in_parts(values[:-1], 3)
        capacity = values[-1]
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
        starts, durations, demands = in_parts(terms[:-1], 3)
        capacity = terms[-1]
        for amount in [*durations, *demands, capacity]:
            yield amount >= 0
        tasks = list(zip(starts, durations, demands, strict=True))
        for time in starts:
            loads = [demand * ((start <= time) & (time < start + duration)) for start, duration, demand in tasks]
            yield Sum((1, load) for load in loads) <= capacity

"""Sets of integers, kept as intervals so that a wide one costs no more than a narrow one."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, total_ordering
from itertools import accumulate, chain
from math import inf
from typing import Any, TypeAlias

Span: TypeAlias = tuple[int, int]  # the least value and the greatest

_MOST_SHOWN = 20  # values in a repr


@total_ordering
class Domain(Sequence[int]):
    """Immutable. It reads like the ascending tuple of its values, and compares equal to that."""

    low: int  # its least value; an empty domain has no such attribute
    high: int  # its greatest

    def __init__(self, intervals: Iterable[Span] = ()) -> None:
        """The intervals are ascending and not empty, with a gap after each."""
        self.intervals = intervals = tuple(intervals)
        size = 0
        for low, high in intervals:
            size += high - low + 1
        self._size = size
        if intervals:
            self.low = intervals[0][0]
            self.high = intervals[-1][1]

    @classmethod
    def between(cls, low: int, high: int) -> "Domain":
        return cls(((low, high),) if low <= high else ())

    @classmethod
    def of(cls, values: Iterable[int]) -> "Domain":
        distinct = set(values)
        if distinct and (high := max(distinct)) - (low := min(distinct)) < len(distinct):
            return cls.between(low, high)
        lows = sorted([value for value in distinct if value - 1 not in distinct])
        highs = sorted([value for value in distinct if value + 1 not in distinct])
        return cls(zip(lows, highs, strict=True))

    @classmethod
    def covering(cls, spans: Iterable[Span]) -> "Domain":
        """The union of intervals in any order."""
        merged: list[Span] = []
        for low, high in sorted(span for span in spans if span[0] <= span[1]):
            if merged and low <= merged[-1][1] + 1:
                merged[-1] = merged[-1][0], max(high, merged[-1][1])
            else:
                merged.append((low, high))
        return cls(merged)

    def shifted(self, offset: int) -> "Domain":
        return Domain([(low + offset, high + offset) for low, high in self.intervals]) if offset else self

    def within(self, low: int, high: int) -> "Domain":
        """Its part from `low` to `high`."""
        if not self.intervals or (low <= self.low and self.high <= high):
            return self
        if len(self.intervals) == 1:
            return Domain.between(max(low, self.low), min(high, self.high))
        return self & Domain.between(low, high)

    def without(self, value: int) -> "Domain":
        if value not in self:
            return self
        place = self._interval_before(value)
        low, high = self.intervals[place]
        sides = [span for span in ((low, value - 1), (value + 1, high)) if span[0] <= span[1]]
        return Domain([*self.intervals[:place], *sides, *self.intervals[place + 1 :]])

    def __sub__(self, other: "Domain") -> "Domain":
        if not self:
            return self
        gap_ends = [*(low - 1 for low, _ in other.intervals), self.high]
        gap_starts = [self.low, *(high + 1 for _, high in other.intervals)]
        return self & Domain.covering(zip(gap_starts, gap_ends, strict=True))

    def __and__(self, other: "Domain") -> "Domain":
        if len(other.intervals) == 1 and self.intervals and other.low <= self.low and self.high <= other.high:
            return self
        shared = []
        mine = theirs = 0
        while mine < len(self.intervals) and theirs < len(other.intervals):
            my_low, my_high = self.intervals[mine]
            their_low, their_high = other.intervals[theirs]
            if max(my_low, their_low) <= min(my_high, their_high):
                shared.append((max(my_low, their_low), min(my_high, their_high)))
            if my_high < their_high:
                mine += 1
            else:
                theirs += 1
        return Domain(shared)

    # What a tuple does

    def __len__(self) -> int:
        return self._size

    def __bool__(self) -> bool:
        return bool(self.intervals)  # len() raises past 2**63

    def __iter__(self) -> Iterator[int]:
        return chain.from_iterable([range(low, high + 1) for low, high in self.intervals])

    def __contains__(self, value: Any) -> bool:
        if type(value) is int and len(self.intervals) == 1:
            return self.low <= value <= self.high
        try:
            place = self._interval_before(value)
        except TypeError:
            return False
        return place >= 0 and bool(value <= self.intervals[place][1] and value == int(value))

    def __getitem__(self, position: Any) -> Any:
        positions = range(self._size)[position]
        if isinstance(positions, range):
            return tuple(self[each] for each in positions)
        place = bisect_right(self._first_positions, positions) - 1
        return self.intervals[place][0] + positions - self._first_positions[place]

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        if value in self:
            place = self._interval_before(value)
            position = self._first_positions[place] + int(value) - self.intervals[place][0]
            if position in range(self._size)[start:stop]:
                return position
        raise ValueError(f"{value!r} is not in the domain")

    def count(self, value: Any) -> int:
        return int(value in self)

    def __add__(self, other: Iterable[int]) -> tuple[int, ...]:
        return (*self, *other)

    def __radd__(self, other: Iterable[int]) -> tuple[int, ...]:
        return (*other, *self)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Domain):
            return self.intervals == other.intervals
        return isinstance(other, tuple) and len(other) == self._size and other == tuple(self)

    def __lt__(self, other: Iterable[int]) -> bool:
        return tuple(self) < tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self)) if self._size <= 1_000_000 else hash(self.intervals)

    def __repr__(self) -> str:
        if self._size <= _MOST_SHOWN:
            return repr(tuple(self))
        return "(" + ", ".join(f"{low}..{high}" if low < high else str(low) for low, high in self.intervals) + ")"

    def _interval_before(self, value: int) -> int:
        """The last interval that starts no later than `value`, or -1."""
        return bisect_right(self.intervals, (value, inf)) - 1

    @cached_property
    def _first_positions(self) -> list[int]:
        return list(accumulate((high - low + 1 for low, high in self.intervals), initial=0))

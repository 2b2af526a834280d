"""Merges the binary constraints on narrow variables into the rows that core/propagation.py applies.

Each is first written as its supports: for each value of either variable, the values of the other that go with it.
"""

from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple, TypeAlias

import numpy as np

from solvers.backends.bitset.core.domains import FULL, WORD
from solvers.backends.bitset.core.layout import Layout
from solvers.flat import Absolute, Clause, ForbiddenTable, Linear, Table
from solvers.flat.constraints import Relation
from solvers.kernels.compiling import Array
from solvers.kernels.records import aligned_zeros
from solvers.kernels.vectors import LANES
from solvers.modelling.domain import Domain

Binary: TypeAlias = Absolute | Clause | ForbiddenTable | Linear | Table
Supports: TypeAlias = tuple[int, ...]  # for each bit of one variable, the bits of another that go with it

MOST_ROW_WORDS = 2**24  # 128 MB. Constraints that would pass it get propagators instead

# The supports of "differs", for each distance between the two variables' bits from -WORD to WORD
_DIFFERENCES = np.array(
    [[FULL & ~((1 << (WORD + bit + distance)) >> WORD) for bit in range(WORD)] for distance in range(-WORD, WORD + 1)]
)


class Rows(NamedTuple):
    """The fields of an Engine that have these names."""

    first_link: Array
    link_blocks: Array
    link_lanes: Array
    first_row: Array
    rows: Array


class Pairs:
    """An arc says what each value of one variable leaves of another."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._widths = [bits.bit_length() for bits in layout.state[: len(layout.base)]]
        self._known: dict[Hashable, tuple[tuple[int, bool], ...]] = {}  # see add
        self._arcs: list[int] = []  # in threes: from, to, and the number of its supports
        self._supports: dict[Supports, int] = {}
        self._linked: list[set[int]] = [set() for _ in layout.base]  # blocks
        self._words = 0
        self.revising: set[int] = set()  # the variables whose rows are applied at any change

    def make_room(self, variables: Iterable[int]) -> bool:
        """Whether rows can take a constraint on each pair of these. If so, their room is set aside."""
        numbers = [self._layout.number[x] for x in variables]
        if any(self._layout.place[number] for number in numbers):
            return False
        blocks = {number // LANES for number in numbers}
        words = LANES * sum([self._widths[number] * len(blocks - self._linked[number]) for number in numbers])
        if self._words + words > MOST_ROW_WORDS:
            return False
        self._words += words
        for number in numbers:
            self._linked[number] |= blocks
        return True

    def add_all_different(self, variables: Sequence[int], offsets: Sequence[int]) -> None:
        """A variable may come twice, with different offsets."""
        layout = self._layout
        terms = [(layout.number[x], layout.domains[x].low + k) for x, k in zip(variables, offsets, strict=True)]
        for (one, first), (other, other_first) in permutations(terms, 2):
            if one != other and -WORD < first - other_first < WORD:
                self._arcs += (one, other, WORD + first - other_first)

    def add(self, constraint: Binary, x: int, y: int) -> bool:
        """A constraint on two different variables, in its own order. False if rows cannot take it."""
        layout = self._layout
        one = layout.number[x]
        other = layout.number[y]
        block = one // LANES
        other_block = other // LANES
        words = self._widths[one] * (other_block not in self._linked[one])
        words += self._widths[other] * (block not in self._linked[other])
        if layout.place[one] or layout.place[other] or self._words + LANES * words > MOST_ROW_WORDS:
            return False
        self._words += LANES * words
        self._linked[one].add(other_block)
        self._linked[other].add(block)

        # A model tends to repeat a few relations on a few domains.
        key = _relation_of(constraint), layout.base[one], layout.state[one], layout.base[other], layout.state[other]
        if key not in self._known:
            forward, backward = supports_of(constraint, layout.domains[x], layout.domains[y])
            self._known[key] = self._arc(forward, y), self._arc(backward, x)
        (forward_index, revises_forward), (backward_index, revises_backward) = self._known[key]
        self._arcs += (one, other, forward_index, other, one, backward_index)
        if revises_forward:
            self.revising.add(one)
        if revises_backward:
            self.revising.add(other)
        return True

    def _arc(self, supports: Supports, target: int) -> tuple[int, bool]:
        """The number of these supports, and whether they are worth applying at any change."""
        index = self._supports.setdefault(supports, len(_DIFFERENCES) + len(self._supports))
        return index, len(supports) > 2 and self._can_prune_early(supports, target)

    def _can_prune_early(self, supports: Supports, target: int) -> bool:
        """Whether two values can both rule out one of the target's. If not, the rows matter only once it is fixed."""
        ruled_out = 0
        for allowed in supports:
            missing = self._layout.state[self._layout.number[target]] & ~allowed
            if missing & ruled_out:
                return True
            ruled_out |= missing
        return False

    def merged(self) -> Rows:
        """Each variable's rows, value after value, each with eight words for each of its links."""
        variables = len(self._widths)
        sources, targets, patterns = np.array(self._arcs, np.int64).reshape(-1, 3).T
        keys, link_of_arc = np.unique(sources * variables + targets // LANES, return_inverse=True)
        first_link = np.searchsorted(keys, np.arange(variables + 1) * variables)
        link_lanes = np.zeros(len(keys), np.int64)
        np.bitwise_or.at(link_lanes, link_of_arc, 1 << (targets % LANES))

        widths = np.array(self._widths)
        row_length = np.diff(first_link) * LANES
        first_row = np.concatenate([[0], np.cumsum(widths * row_length)])
        rows = aligned_zeros(first_row[-1])
        rows[:] = FULL
        supports = np.concatenate([_DIFFERENCES, *([(*each, *[0] * (WORD - len(each)))] for each in self._supports)])
        columns = first_row[sources] + (link_of_arc - first_link[sources]) * LANES + targets % LANES
        for bit in range(widths.max()):
            has_bit = widths[sources] > bit
            places = columns[has_bit] + bit * row_length[sources[has_bit]]
            np.bitwise_and.at(rows, places, supports[patterns[has_bit], bit])
        return Rows(first_link, keys % variables, link_lanes, first_row, rows)


def _relation_of(constraint: Binary) -> Hashable:
    """All of it but its variables."""
    match constraint:
        case Clause():
            return constraint.wanted
        case Linear():
            return constraint.coefficients, constraint.relation, constraint.bound
        case Absolute():
            return Absolute
    return isinstance(constraint, Table), constraint.rows


def supports_of(constraint: Binary, first: Domain, second: Domain) -> tuple[Supports, Supports]:
    """The domains are those of its two variables, in its own order."""
    match constraint:
        case Table():
            return _of_rows(constraint.rows, first, second)
        case Absolute():
            return _of_rows([(abs(value), value) for value in second], first, second)
        case ForbiddenTable():
            return _negated(_of_rows(constraint.rows, first, second))
        case Clause():
            return _negated(_of_rows([tuple(1 - wanted for wanted in constraint.wanted)], first, second))
        case Linear(_, (one, other), relation, bound):
            rest = bound - one * first.low - other * second.low
            forward = [_bits_where(other, relation, rest - one * bit, _width(second)) for bit in range(_width(first))]
            backward = [_bits_where(one, relation, rest - other * bit, _width(first)) for bit in range(_width(second))]
            return tuple(forward), tuple(backward)
    raise AssertionError(f"{constraint} is not binary")


@lru_cache(maxsize=4096)
def _bits_where(coefficient: int, relation: Relation, bound: int, width: int) -> int:
    """The bits i, below `width`, for which coefficient * i stands in the relation to the bound."""
    everything = (1 << width) - 1
    quotient, remainder = divmod(bound, coefficient)
    if relation != "<=":
        equal = 1 << quotient if remainder == 0 and 0 <= quotient < width else 0
        return equal if relation == "==" else everything - equal
    if coefficient > 0:
        return (1 << min(max(quotient + 1, 0), width)) - 1
    least = quotient + (remainder != 0)
    return everything & (-1 << min(max(least, 0), width))


def _width(domain: Domain) -> int:
    return domain.high - domain.low + 1


def _of_rows(rows: Iterable[tuple[int, ...]], first: Domain, second: Domain) -> tuple[Supports, Supports]:
    forward = [0] * _width(first)
    backward = [0] * _width(second)
    first_base = first.low
    second_base = second.low
    for one, other in rows:
        one -= first_base
        other -= second_base
        if 0 <= one < len(forward) and 0 <= other < len(backward):
            forward[one] |= 1 << other
            backward[other] |= 1 << one
    return tuple(forward), tuple(backward)


def _negated(both: tuple[Supports, Supports]) -> tuple[Supports, Supports]:
    forward, backward = both
    return tuple([~bits for bits in forward]), tuple([~bits for bits in backward])

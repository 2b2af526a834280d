"""Gathers binary constraints on narrow variables, and merges them into the rows of propagators/rows.py."""

from collections.abc import Iterable, Sequence
from itertools import permutations
from typing import NamedTuple, TypeAlias

import numpy as np

from solvers.backends.bitset.building.layout import Layout
from solvers.backends.bitset.core.masks import FULL, WORD
from solvers.kernels.compiling import Array
from solvers.kernels.records import aligned_zeros
from solvers.kernels.vectors import LANES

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

    def add(self, x: int, y: int, forward: Supports, backward: Supports) -> None:
        """A constraint on two different variables."""
        for source, target, supports in ((x, y, forward), (y, x, backward)):
            number = self._layout.number[source]
            index = self._supports.setdefault(supports, len(_DIFFERENCES) + len(self._supports))
            self._arcs += (number, self._layout.number[target], index)
            if self._widths[number] > 2 and self._can_prune_early(supports, target):
                self.revising.add(number)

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

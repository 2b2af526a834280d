"""Weighted sums: a totalizer where that is affordable, and a network of adders where it is not.

A totalizer is a tree whose nodes are ladders of partial sums (Bailleux and Boufkhad, CP 2003; with weights, Joshi,
Martins and Manquinho, CP 2015). Its root is never built, because a bound on left + right takes only one clause for
each value of one side.

Adders work in binary (Warners, Information Processing Letters, 1998; Eén and Sörensson, JSAT, 2006). They take few
clauses, but propagate weakly.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

from solvers.backends.sat.cnf import Cnf
from solvers.backends.sat.numbers import Binary, Direct, Ladder, Number, Weighted
from solvers.modelling.expression import weighted_span

# The pairs of partial sums that one totalizer may cost. Once the formula is large, the allowance is the smaller one.
_MOST_PAIRS = 120_000
_MOST_PAIRS_LATER = 2000
_LARGE_FORMULA = 2_000_000  # clauses


class Total(NamedTuple):
    """left + right, where `left` has a literal for each of its values."""

    left: Ladder
    right: Number

    def require_at_most(self, bound: int, when: int) -> None:
        for value in self.left.values:
            self.left.cnf.add(-when, -self.left.at_least(value), self.right.at_most(bound - value))
            if value + self.right.low > bound:
                break

    def require_at_least(self, bound: int, when: int) -> None:
        for value in reversed(self.left.values):
            self.left.cnf.add(-when, -self.left.at_most(value), self.right.at_least(bound - value))
            if value + self.right.high < bound:
                break

    def define_at_most(self, bound: int, literal: int) -> None:
        self.require_at_most(bound, literal)
        self.require_at_least(bound + 1, -literal)

    def at_most(self, bound: int) -> int:
        """A literal that is true exactly when the total is at most `bound`."""
        if len(self.left.values) == 1:
            return self.right.at_most(bound - self.left.low)
        literal = self.left.cnf.new_variable()
        self.define_at_most(bound, literal)
        return literal

    def equals(self, value: int) -> int:
        if len(self.left.values) == 1:
            return self.right.equals(value - self.left.low)
        return self.left.cnf.all_of([self.at_most(value), -self.at_most(value - 1)])


def total_of(cnf: Cnf, parts: Sequence[tuple[Number, int]], near: int | None = None) -> Total:
    """The sum of each number times its coefficient. With `near`, it is right only in how it compares with that."""
    if all(isinstance(number, Direct | Ladder) for number, _ in parts):
        allowance = _MOST_PAIRS if len(cnf.clauses) < _LARGE_FORMULA else _MOST_PAIRS_LATER
        if total := _Totalizer(cnf, parts, near, allowance).build():
            return total
    return Total(Ladder(cnf, [0]), weighted_sum(cnf, parts))


class _TooLarge(Exception):
    pass


class _Node(NamedTuple):
    """The plan of a partial sum."""

    values: list[int]
    parts: Sequence[tuple[Number, int]]
    children: tuple["_Node", ...] = ()


class _Totalizer:
    """It plans the whole tree first, so that a tree that is too large costs no clause."""

    def __init__(self, cnf: Cnf, parts: Sequence[tuple[Number, int]], near: int | None, allowance: int) -> None:
        self._cnf = cnf
        self._parts = sorted(parts, key=lambda part: abs(part[1]))  # like weights give fewer different sums
        self._near = near
        self._allowance = allowance
        self._least, self._most = _span(parts)

    def build(self) -> Total | None:
        try:
            left, right = map(self._plan, _halves(self._parts))
        except _TooLarge:
            return None
        shorter, longer = sorted(map(self._ladder, (left, right)), key=lambda ladder: len(ladder.values))
        return Total(shorter, longer)

    def _plan(self, parts: Sequence[tuple[Number, int]]) -> _Node:
        if len(parts) < 2:
            return _Node([c * value for number, c in parts for value in number.values] or [0], parts)
        left, right = map(self._plan, _halves(parts))
        self._allowance -= len(left.values) * len(right.values)
        if self._allowance < 0:
            raise _TooLarge
        sums = {one + other for one in left.values for other in right.values}
        if self._near is not None:
            # Past these, the whole sum is above or below `near` whatever the rest adds, so all such values are one.
            least, most = _span(parts)
            ceiling = max(least, self._near + 1 - (self._least - least))
            floor = min(most, self._near - 1 - (self._most - most))
            sums = {max(floor, min(total, ceiling)) for total in sums}
        return _Node(sorted(sums), parts, (left, right))

    def _ladder(self, node: _Node) -> Ladder:
        cnf = self._cnf
        if not node.children:
            for number, coefficient in node.parts:
                ladder = number.ladder if isinstance(number, Direct) else number
                assert isinstance(ladder, Ladder)
                return ladder.times(coefficient)
            return Ladder(cnf, [0])
        left, right = map(self._ladder, node.children)
        total = Ladder(cnf, node.values)
        rights = [(value, right.at_least(value), right.at_most(value)) for value in right.values]
        for one in left.values:
            left_at_least = left.at_least(one)
            left_at_most = left.at_most(one)
            for other, right_at_least, right_at_most in rights:
                both = max(total.low, min(one + other, total.high))
                cnf.add(-left_at_least, -right_at_least, total.at_least(both))
                cnf.add(-left_at_most, -right_at_most, total.at_most(both))
        return total


def _halves(parts: Sequence[tuple[Number, int]]) -> list[Sequence[tuple[Number, int]]]:
    return [parts[: len(parts) // 2], parts[len(parts) // 2 :]]


def _span(parts: Sequence[tuple[Number, int]]) -> tuple[int, int]:
    return weighted_span((coefficient, (number.low, number.high)) for number, coefficient in parts)


def add_up(cnf: Cnf, weighted: Weighted, constant: int = 0) -> Binary:
    """The constant, plus the weight of each literal that is true."""
    columns: defaultdict[int, deque[int]] = defaultdict(deque)  # the literals that are worth each power of two
    for weight, literal in weighted:
        if weight < 0:  # -w * x is w * (not x) - w
            constant += weight
            weight = -weight
            literal = -literal
        for place in range(weight.bit_length()):
            if (weight >> place) & 1:
                columns[place].append(literal)
    bits: list[int] = []
    while columns:
        column = columns.pop(len(bits), deque())
        while len(column) > 1:
            one = column.popleft()
            other = column.popleft()
            total = cnf.odd(one, other)
            if column:
                third = column.popleft()
                total = cnf.odd(total, third)
                carry = cnf.majority(one, other, third)
            else:
                carry = cnf.all_of([one, other])
            column.append(total)
            columns[len(bits) + 1].append(carry)
        bits.append(column[0] if column else -cnf.true)
    return Binary(cnf, constant, bits)


def weighted_sum(cnf: Cnf, parts: Iterable[tuple[Number, int]]) -> Binary:
    """The sum of each number times its coefficient."""
    weighted: Weighted = []
    constant = 0
    for number, coefficient in parts:
        weighted += [(coefficient * weight, literal) for weight, literal in number.weighted()]
        constant += coefficient * number.low
    return add_up(cnf, weighted, constant)


def multiply(cnf: Cnf, left: Number, right: Number, less: Number) -> Binary:
    """left * right - less, by long multiplication."""
    lefts = [(left.low, cnf.true), *left.weighted()]
    rights = [(right.low, cnf.true), *right.weighted()]
    weighted = [(a * b, cnf.all_of([one, other])) for (a, one), (b, other) in product(lefts, rights) if a * b]
    weighted += [(-weight, literal) for weight, literal in less.weighted()]
    return add_up(cnf, weighted, -less.low)


def bits_from(cnf: Cnf, number: Number, base: int) -> list[int]:
    """How far the number is above `base`, which is no more than its least value."""
    if base == number.low:
        return number.bits
    return add_up(cnf, [*number.weighted(), (number.low - base, cnf.true)]).bits

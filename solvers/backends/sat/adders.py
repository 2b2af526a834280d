"""Sums in binary, by a network of adders (Warners; Eén and Sörensson). They are small, and propagate weakly."""

from collections import defaultdict, deque
from collections.abc import Iterable
from itertools import product

from solvers.backends.sat.cnf import Cnf
from solvers.backends.sat.numbers import Binary, Number, Weighted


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

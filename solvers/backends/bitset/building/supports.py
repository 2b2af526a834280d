"""A binary constraint as masks: for each value of either variable, the values of the other that go with it."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias

from solvers.backends.bitset.building.pairs import Supports
from solvers.flat import Absolute, Clause, ForbiddenTable, Linear, Table
from solvers.flat.constraints import Relation
from solvers.modelling.domain import Domain

Binary: TypeAlias = Absolute | Clause | ForbiddenTable | Linear | Table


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
            forward = [bits_where(other, relation, rest - one * bit, _width(second)) for bit in range(_width(first))]
            backward = [bits_where(one, relation, rest - other * bit, _width(first)) for bit in range(_width(second))]
            return tuple(forward), tuple(backward)
    raise AssertionError(f"{constraint} is not binary")


@lru_cache(maxsize=4096)
def bits_where(coefficient: int, relation: Relation, bound: int, width: int) -> int:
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

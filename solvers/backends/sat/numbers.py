"""Three ways to write a whole number in literals.

Direct   one literal for each value. It suits all-different and tables, and needs an at-most-one.
Ladder   one for each "at least this value": the order encoding. It suits sums, since a bound is one literal.
Binary   one for each bit: the log encoding. It suits domains too wide for a literal for each value.

A Bit is the ladder of a variable that is 0 or 1: a single literal, so clauses reach the engine as they are.
Each can stand in for the others, by defining the literals that are asked of it.

The functions at the end choose one for each variable, and refuse a formula that would be too large to build.
"""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from math import comb
from typing import TypeAlias

import solvers.flat as flat
from solvers.backends.sat.cnf import AtMostOne, Cnf
from solvers.errors import Unsupported
from solvers.modelling.domain import Domain

Truths: TypeAlias = Sequence[int]  # an engine's answer: at index v - 1, either v or -v
Weighted: TypeAlias = list[tuple[int, int]]  # pairs of a weight and a literal

ALWAYS_DIRECT = 32  # A declared variable with at most this many values is direct, whatever it is used for.
WIDEST_DIRECT = 1024
WIDEST_LADDER = 4096
# If the ladders would have more rungs than MOST_RUNGS in all, only variables this narrow get one for their sums.
WIDEST_LADDER_OF_MANY = 64
MOST_RUNGS = 4_000_000
MOST_CLAUSES = 50_000_000  # about 6 GB, as Python's lists
_MOST_PAIRED = 64  # literals in an at-most-one

_ON_VALUES = (flat.AllDifferent, flat.Circuit, flat.Table, flat.ForbiddenTable)
_ON_SUMS = (flat.Linear, flat.Reified, flat.Product)


def is_true(truths: Truths, literal: int) -> bool:
    return truths[abs(literal) - 1] == literal


class Number(ABC):
    """One of `values`, which are ascending."""

    def __init__(self, cnf: Cnf, values: Sequence[int]) -> None:
        self.cnf = cnf
        self.values = values
        self.low = values[0]
        self.high = values[-1]
        self._equal: dict[int, int] = {}

    @abstractmethod
    def at_least(self, value: int) -> int:
        """A literal that is true exactly when the number is at least `value`."""

    @abstractmethod
    def read(self, truths: Truths) -> int: ...

    @abstractmethod
    def spelling(self, value: int) -> list[int]:
        """Literals that exist already, and are all true exactly when the number is `value`."""

    def at_most(self, value: int) -> int:
        return -self.at_least(value + 1)

    def excluding(self, low: int, high: int) -> list[list[int]]:
        """Clauses that rule out the values from `low` to `high`."""
        return [[self.at_most(low - 1), self.at_least(high + 1)]]

    def equals(self, value: int) -> int:
        if value not in self._equal:
            self._equal[value] = self.cnf.all_of(self.spelling(value)) if value in self.values else -self.cnf.true
        return self._equal[value]

    @cached_property
    def bits(self) -> list[int]:
        """How far it is above `low`, from the lowest bit."""
        return [
            self.cnf.any_of([self.equals(value) for value in self.values if ((value - self.low) >> bit) & 1])
            for bit in range((self.high - self.low).bit_length())
        ]

    def weighted(self) -> Weighted:
        """The number is `low`, plus the weight of each of these literals that is true."""
        if len(self.values) <= 3:
            return [(value - before, self.at_least(value)) for before, value in pairwise(self.values)]
        return [(1 << place, bit) for place, bit in enumerate(self.bits)]

    def legend(self) -> Iterator[tuple[int, str]]:
        """Literals that fix the number, each with what it says of the number's name, which is {}."""
        for value in self.values:
            yield self.equals(value), f"means {{}} = {value}"


class Ladder(Number):
    """rungs[i] is true if the number is at least values[i + 1]."""

    def __init__(self, cnf: Cnf, values: Sequence[int], rungs: Sequence[int] | None = None) -> None:
        super().__init__(cnf, tuple(values))
        if rungs is None:
            new = cnf.new_free_variable if len(values) == 2 else cnf.new_variable
            rungs = [new() for _ in values[1:]]
            cnf.clauses += [[-higher, lower] for lower, higher in pairwise(rungs)]
        self.rungs = rungs

    def at_least(self, value: int) -> int:
        place = bisect_left(self.values, value)
        if 0 < place < len(self.values):
            return self.rungs[place - 1]
        return self.cnf.true if place == 0 else -self.cnf.true

    def read(self, truths: Truths) -> int:
        return self.values[bisect_left(self.rungs, True, key=lambda rung: not is_true(truths, rung))]

    def spelling(self, value: int) -> list[int]:
        place = bisect_left(self.values, value)
        return [*self.rungs[max(0, place - 1) : place], *(-rung for rung in self.rungs[place : place + 1])]

    def legend(self) -> Iterator[tuple[int, str]]:
        for value, rung in zip(self.values[1:], self.rungs, strict=True):
            yield rung, f"means {{}} >= {value}"

    def times(self, factor: int) -> "Ladder":
        """The same literals, read as the number times `factor`."""
        values = [factor * value for value in self.values]
        if factor > 0:
            return Ladder(self.cnf, values, self.rungs)
        return Ladder(self.cnf, values[::-1], [-rung for rung in reversed(self.rungs)])


class Bit(Ladder):
    """It has its literal even if it is fixed. Its maker must see that the literal is in some clause."""

    def __init__(self, cnf: Cnf, domain: Domain) -> None:
        self.literal = cnf.new_variable()
        super().__init__(cnf, (0, 1), [self.literal])
        self._equal = {0: -self.literal, 1: self.literal}
        if len(domain) == 1:
            cnf.add(self.equals(domain.low))

    def read(self, truths: Truths) -> int:
        return int(truths[self.literal - 1] > 0)

    def legend(self) -> Iterator[tuple[int, str]]:
        yield self.literal, "means {} = 1"


class Direct(Number):
    """Its maker must also say that exactly one of `literals` is true."""

    def __init__(self, cnf: Cnf, values: Sequence[int]) -> None:
        super().__init__(cnf, tuple(values))
        self.literals = self._equal = {value: cnf.new_variable() for value in self.values}

    def equals(self, value: int) -> int:
        return self.literals.get(value) or -self.cnf.true

    def at_least(self, value: int) -> int:
        return self.ladder.at_least(value)

    def read(self, truths: Truths) -> int:
        return next(value for value, literal in self.literals.items() if truths[literal - 1] > 0)

    def spelling(self, value: int) -> list[int]:
        return [self.literals[value]]

    @cached_property
    def ladder(self) -> Ladder:
        lowest, *others = self.literals.values()
        rungs: list[int] = []
        for literal in reversed(others):
            if rungs:
                self.cnf.add(-literal, -rungs[-1])
            rungs.append(self.cnf.any_of([literal, *rungs[-1:]]))
        if rungs:
            self.cnf.add_equal(lowest, -rungs[-1])
        return Ladder(self.cnf, self.values, rungs[::-1])


class Binary(Number):
    """`low`, plus a number written in `bits`."""

    def __init__(self, cnf: Cnf, low: int, bits: Sequence[int]) -> None:
        self.cnf = cnf
        self.low = low
        self.high = low + (1 << len(bits)) - 1
        self.values = range(self.low, self.high + 1)
        self.bits = list(bits)
        self._equal = {}
        self._at_least: dict[int, int] = {}

    @classmethod
    def new(cls, cnf: Cnf, domain: Domain) -> "Binary":
        bits = [cnf.new_free_variable() for _ in range((domain.high - domain.low).bit_length())]
        number = cls(cnf, domain.low, bits)
        for gap in (Domain.between(number.low, number.high) - domain).intervals:
            cnf.clauses += number.excluding(*gap)
        return number

    def excluding(self, low: int, high: int) -> list[list[int]]:
        """One clause for each block of values that share their upper bits, and no new variable."""
        clauses = []
        value = max(low, self.low)
        last = min(high, self.high)
        while value <= last:
            free_bits = (last - value + 1).bit_length() - 1
            while (value - self.low) % (1 << free_bits):
                free_bits -= 1
            clauses.append([-literal for literal in self.spelling(value)[free_bits:]])
            value += 1 << free_bits
        return clauses

    def at_least(self, value: int) -> int:
        """From the lowest bit up: whether the bits so far are at least those of `value`."""
        if not self.low < value <= self.high:
            return self.cnf.true if value <= self.low else -self.cnf.true
        if value not in self._at_least:
            so_far = self.cnf.true
            for place, bit in enumerate(self.bits):
                gate = self.cnf.all_of if ((value - self.low) >> place) & 1 else self.cnf.any_of
                so_far = gate([bit, so_far])
            self._at_least[value] = so_far
        return self._at_least[value]

    def read(self, truths: Truths) -> int:
        return self.low + sum(1 << place for place, bit in enumerate(self.bits) if is_true(truths, bit))

    def spelling(self, value: int) -> list[int]:
        return [bit if ((value - self.low) >> place) & 1 else -bit for place, bit in enumerate(self.bits)]

    def weighted(self) -> Weighted:
        return [(1 << place, bit) for place, bit in enumerate(self.bits)]

    def legend(self) -> Iterator[tuple[int, str]]:
        for weight, bit in self.weighted():
            yield bit, f"adds {weight} to {{}}, which counts from {self.low}"


def kinds_of_number(model: flat.FlatModel) -> list[type[Number]]:
    sizes = list(map(len, model.domains))
    on_values: set[int] = set()
    in_sums: Counter[int] = Counter(model.cost.variables if model.cost else ())
    for constraint in model.constraints:
        if isinstance(constraint, _ON_VALUES):
            on_values.update(constraint.variables)
        elif isinstance(constraint, _ON_SUMS):
            in_sums.update(constraint.variables)
    rungs = sum(size * (1 + in_sums[variable]) for variable, size in enumerate(sizes) if size <= WIDEST_LADDER)
    widest_ladder = WIDEST_LADDER if rungs <= MOST_RUNGS else WIDEST_LADDER_OF_MANY

    def kind_of(variable: int) -> type[Number]:
        size = sizes[variable]
        is_declared = variable < model.declared
        domain = model.domains[variable]
        if is_declared and domain.low >= 0 and domain.high <= 1 and variable not in on_values:
            return Bit
        if is_declared and size <= ALWAYS_DIRECT:
            return Direct
        if size <= WIDEST_DIRECT and (variable in on_values or (is_declared and variable not in in_sums)):
            return Direct
        if variable in on_values and size <= WIDEST_LADDER:
            return Ladder
        if size <= 2 or (variable in in_sums and size <= widest_ladder):
            return Ladder
        return Binary

    kinds = list(map(kind_of, range(len(sizes))))
    # A sum with a binary number is made of adders, which have no use for a long ladder.
    for constraint in model.constraints:
        if isinstance(constraint, _ON_SUMS) and any(kinds[variable] is Binary for variable in constraint.variables):
            in_sums.subtract(constraint.variables)
    for variable, uses in in_sums.items():
        if not uses and variable not in on_values and sizes[variable] > WIDEST_LADDER_OF_MANY:
            kinds[variable] = Binary
    return kinds


def fitting_at_most_one(model: flat.FlatModel) -> AtMostOne:
    """For when the user has no say. Pairs solve fastest and are the plainest to read, while they are few."""
    lengths = [len(each.variables) for each in model.constraints if isinstance(each, flat.AllDifferent | flat.Circuit)]
    lengths += [len(domain) for domain in model.domains if len(domain) <= WIDEST_DIRECT]
    return "pairwise" if max(lengths, default=0) <= _MOST_PAIRED else "product"


def require_affordable(model: flat.FlatModel, kinds: list[type[Number]], amo: AtMostOne) -> None:
    """Sums keep themselves small. At-most-ones and circuits cannot, so their clauses are estimated first."""

    def at_most_one(literals: int) -> int:
        return comb(literals, 2) if amo == "pairwise" else 4 * literals

    sizes = list(map(len, model.domains))
    clauses = sum(at_most_one(size) for size, kind in zip(sizes, kinds, strict=True) if kind is Direct)
    for constraint in model.constraints:
        if not isinstance(constraint, flat.AllDifferent | flat.Circuit):
            continue
        variables = constraint.variables
        literals = sum(sizes[variable] for variable in variables)
        if any(kinds[variable] is Binary for variable in variables):
            clauses += 100 * comb(len(variables), 2)
        else:
            different = constraint if isinstance(constraint, flat.AllDifferent) else constraint.all_different()
            clauses += _by_value(model, different, at_most_one)
        if isinstance(constraint, flat.Circuit):
            clauses += len(variables) * (at_most_one(len(variables)) + 2 * literals)
    if clauses > MOST_CLAUSES:
        advice = "; amo=product needs fewer" if amo == "pairwise" else ""
        raise Unsupported(f"needs about {clauses:,} clauses for this model, and takes {MOST_CLAUSES:,}{advice}")


def _by_value(model: flat.FlatModel, constraint: flat.AllDifferent, cost: Callable[[int], int]) -> int:
    """The cost of an at-most-one for each value, from how many of the terms' intervals lie over it."""
    changes: Counter[int] = Counter()
    for variable, offset in zip(constraint.variables, constraint.offsets, strict=True):
        for low, high in model.domains[variable].intervals:
            changes[low + offset] += 1
            changes[high + offset + 1] -= 1
    total = terms = 0
    for start, stop in pairwise(sorted(changes)):
        terms += changes[start]
        total += (stop - start) * cost(terms)
    return total

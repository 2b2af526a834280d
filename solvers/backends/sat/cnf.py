"""A formula under construction, and five ways to say that at most one of some literals is true.

Literals are non-zero integers, as in DIMACS. The gates are those of Tseitin's transformation (1968).
"""

from collections.abc import Callable, Sequence
from itertools import combinations
from math import isqrt
from typing import Literal, TypeAlias

AtMostOne: TypeAlias = Literal["pairwise", "sequential", "commander", "product", "binary"]


class Cnf:
    """Every auxiliary variable must be defined in both directions, as the gates here are.

    The primary variables then fix all the others, so the formula has one model for each solution.
    """

    def __init__(self) -> None:
        self.variables = 0
        self.clauses: list[list[int]] = []
        self._true = 0  # no literal, until one is asked for

    @property
    def true(self) -> int:
        """A literal that always holds."""
        if not self._true:
            self._true = self.new_variable()
            self.clauses.append([self._true])
        return self._true

    def new_variable(self) -> int:
        self.variables += 1
        return self.variables

    def new_free_variable(self) -> int:
        """One that may end up in no other clause. An engine would not know of it, and so halve the count."""
        variable = self.new_variable()
        self.clauses.append([variable, -variable])
        return variable

    def add(self, *literals: int) -> None:
        """At least one of the literals is true."""
        if -self._true in literals:
            literals = tuple([literal for literal in literals if literal != -self._true])
        if self._true not in literals:
            self.clauses.append(list(literals))

    def add_equal(self, one: int, other: int) -> None:
        self.add(-one, other)
        self.add(one, -other)

    def any_of(self, literals: Sequence[int]) -> int:
        """A literal that is true exactly when one of `literals` is."""
        if self._true in literals:
            return self._true
        literals = [literal for literal in literals if literal != -self._true]
        if len(literals) < 2:
            return literals[0] if literals else -self.true
        result = self.new_variable()
        self.clauses.append([-result, *literals])
        self.clauses += [[-literal, result] for literal in literals]
        return result

    def all_of(self, literals: Sequence[int]) -> int:
        return -self.any_of([-literal for literal in literals])

    def odd(self, one: int, other: int) -> int:
        """A literal that is true when exactly one of the two is."""
        if abs(one) == self._true:
            return other if one < 0 else -other
        if abs(other) == self._true:
            return self.odd(other, one)
        result = self.new_variable()
        for sign in (1, -1):
            self.add(-result, sign * one, sign * other)
            self.add(result, sign * one, -sign * other)
        return result

    def majority(self, one: int, other: int, third: int) -> int:
        """A literal that is true when at least two of the three are."""
        result = self.new_variable()
        for first, second in ((one, other), (one, third), (other, third)):
            self.add(-first, -second, result)
            self.add(first, second, -result)
        return result


def pairwise(cnf: Cnf, literals: Sequence[int]) -> None:
    """No two are true together."""
    cnf.clauses += [[-one, -other] for one, other in combinations(literals, 2)]


def sequential(cnf: Cnf, literals: Sequence[int]) -> None:
    """None is true if an earlier one is (Sinz, CP 2005)."""
    earlier: list[int] = []
    for literal in literals:
        if earlier:
            earlier = [cnf.any_of(earlier)]
            cnf.add(-earlier[0], -literal)
        earlier.append(literal)


def commander(cnf: Cnf, literals: Sequence[int]) -> None:
    """At most one in each group of three, and at most one group (Klieber and Kwon, CFV 2007)."""
    while len(literals) > 3:
        groups = [literals[start : start + 3] for start in range(0, len(literals), 3)]
        for group in groups:
            pairwise(cnf, group)
        literals = [cnf.any_of(group) for group in groups]
    pairwise(cnf, literals)


def product(cnf: Cnf, literals: Sequence[int]) -> None:
    """Laid out in a grid, the true ones use at most one row and at most one column (Chen, ModRef 2010)."""
    if len(literals) <= 3:
        pairwise(cnf, literals)
        return
    width = isqrt(len(literals) - 1) + 1
    product(cnf, [cnf.any_of(literals[start : start + width]) for start in range(0, len(literals), width)])
    product(cnf, [cnf.any_of(literals[column::width]) for column in range(width)])


def binary(cnf: Cnf, literals: Sequence[int]) -> None:
    """A true literal spells out its own index on shared bits (Frisch and others, J. Automated Reasoning, 2005)."""
    for bit in range(max(0, len(literals) - 1).bit_length()):
        is_set = cnf.any_of([literal for index, literal in enumerate(literals) if index >> bit & 1])
        cnf.clauses += [[-literal, -is_set] for index, literal in enumerate(literals) if not index >> bit & 1]


ENCODINGS: dict[str, Callable[[Cnf, Sequence[int]], None]] = {
    encoding.__name__: encoding for encoding in (pairwise, sequential, commander, product, binary)
}

"""A formula under construction. Literals are non-zero integers, as in DIMACS."""

from collections.abc import Sequence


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

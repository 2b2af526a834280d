"""A formula under construction. Literals are non-zero integers, as in DIMACS."""

from collections.abc import Sequence


class Cnf:
    """Every auxiliary variable must be defined in both directions, as `any_of` and `all_of` do.

    The primary variables then fix all the others, so the formula has one model for each solution.
    """

    def __init__(self) -> None:
        self.variables = 0
        self.clauses: list[list[int]] = []

    def new_variable(self) -> int:
        self.variables += 1
        return self.variables

    def add(self, *literals: int) -> None:
        self.clauses.append(list(literals))

    def any_of(self, literals: Sequence[int]) -> int:
        """A literal that is true exactly when one of `literals` is."""
        if len(literals) == 1:
            return literals[0]
        result = self.new_variable()
        self.add(-result, *literals)
        self.clauses += [[-literal, result] for literal in literals]
        return result

    def all_of(self, literals: Sequence[int]) -> int:
        return -self.any_of([-literal for literal in literals])

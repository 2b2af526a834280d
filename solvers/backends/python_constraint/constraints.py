"""Global constraints that python-constraint lacks, written to its Constraint protocol.

The solver calls one after assigning any of its variables, so that variable is the last in `assigned`.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from constraint import Constraint

from solvers.modelling.flat import Linear

Assigned: TypeAlias = dict[int, int]
Domains: TypeAlias = Mapping[int, Any]


class OffsetsDiffer(Constraint):  # type: ignore[misc]
    """All-different with offsets. Forward checking has already removed the values that would clash."""

    def __init__(self, offsets: Mapping[int, int]) -> None:
        self.offsets = offsets

    def __call__(self, _: Sequence[int], domains: Domains, assigned: Assigned, __: Any = None) -> bool:
        latest = next(reversed(assigned))
        taken = assigned[latest] + self.offsets[latest]
        for variable, offset in self.offsets.items():
            if variable not in assigned and taken - offset in (domain := domains[variable]):
                domain.hideValue(taken - offset)
                if not domain:
                    return False
        return True


class SumWithin(Constraint):  # type: ignore[misc]
    """A linear constraint with any signs, which fails as soon as the bound is out of reach."""

    def __init__(self, linear: Linear, domains: Sequence[Sequence[int]]) -> None:
        self.linear = linear
        self.terms = [
            (variable, weight, *sorted((weight * domains[variable][0], weight * domains[variable][-1])))
            for variable, weight in zip(linear.variables, linear.coefficients, strict=True)
        ]

    def __call__(self, variables: Sequence[int], domains: Domains, assigned: Assigned, prune: Any = None) -> bool:
        lowest = highest = 0
        for variable, weight, least, most in self.terms:
            if variable in assigned:
                least = most = weight * assigned[variable]
            lowest, highest = lowest + least, highest + most
        if lowest > self.linear.bound or (self.linear.exact and highest < self.linear.bound):
            return False
        return not prune or bool(self.forwardCheck(variables, domains, assigned))


class NoSubtour(Constraint):  # type: ignore[misc]
    """Rejects a cycle that leaves a node out, as soon as it closes."""

    def __init__(self, successors: Sequence[int]) -> None:
        self.successors = successors

    def __call__(self, _: Sequence[int], __: Domains, assigned: Assigned, ___: Any = None) -> bool:
        latest = variable = next(reversed(assigned))
        for _step in range(len(self.successors) - 1):
            if variable not in assigned:
                break
            variable = self.successors[assigned[variable]]
            if variable == latest:
                return False
        return True

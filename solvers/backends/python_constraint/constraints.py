"""Constraints that python-constraint lacks, written to its Constraint protocol.

The solver calls one after assigning any of its variables, so that variable is the last in `assigned`.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

from constraint import Constraint

from solvers.flat import Clause, Linear, Reified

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


def _sum_bounds(linear: Linear, domains: Domains, assigned: Assigned) -> tuple[int, int]:
    """The least and the most that a sum can still come to."""
    lowest = highest = 0
    for variable, weight in linear.parts:
        if variable in assigned:
            one = other = weight * assigned[variable]
        else:
            one = weight * min(domains[variable])
            other = weight * max(domains[variable])
        lowest += min(one, other)
        highest += max(one, other)
    return lowest, highest


def _may_hold(linear: Linear, lowest: int, highest: int) -> bool:
    if linear.relation == "<=":
        return lowest <= linear.bound
    if linear.relation == "==":
        return lowest <= linear.bound <= highest
    return not lowest == linear.bound == highest


def _keep(domain: Any, wanted: Callable[[int], bool]) -> bool:
    """Hide the other values until the solver backtracks. False if none is left."""
    for value in [value for value in domain if not wanted(value)]:
        domain.hideValue(value)
    return bool(domain)


class SumWithin(Constraint):  # type: ignore[misc]
    """A linear constraint with any signs, which hides the values that would put its bound out of reach."""

    def __init__(self, linear: Linear) -> None:
        self.linear = linear

    def __call__(self, _: Sequence[int], domains: Domains, assigned: Assigned, prune: Any = None) -> bool:
        lowest, highest = _sum_bounds(self.linear, domains, assigned)
        if not _may_hold(self.linear, lowest, highest):
            return False
        for variable, weight in self.linear.parts:
            if prune and variable not in assigned:
                least, most = sorted((weight * min(domains[variable]), weight * max(domains[variable])))
                fits = partial(self._fits, weight, lowest - least, highest - most)
                if not _keep(domains[variable], fits):
                    return False
        return True

    def _fits(self, weight: int, others_lowest: int, others_highest: int, value: int) -> bool:
        return _may_hold(self.linear, others_lowest + weight * value, others_highest + weight * value)


class SumFlagged(Constraint):  # type: ignore[misc]
    """A known flag puts the sum or its opposite in force. An open flag loses a value whose side cannot hold."""

    def __init__(self, reified: Reified) -> None:
        self.flag = reified.flag
        self.sides = [SumWithin(reified.linear.negated()), SumWithin(reified.linear)]  # by the flag's value

    def __call__(self, variables: Sequence[int], domains: Domains, assigned: Assigned, prune: Any = None) -> bool:
        flags = [assigned[self.flag]] if self.flag in assigned else domains[self.flag]
        if len(flags) == 1:
            return self.sides[flags[0]](variables, domains, assigned, prune)
        return not prune or _keep(flags, lambda flag: self.sides[flag](variables, domains, assigned))


class AnyWanted(Constraint):  # type: ignore[misc]
    """A clause. If only one variable can still have its wanted value, it must."""

    def __init__(self, clause: Clause) -> None:
        self.clause = clause

    def __call__(self, _: Sequence[int], domains: Domains, assigned: Assigned, prune: Any = None) -> bool:
        hopeful = []
        for variable, wanted in self.clause.parts:
            if assigned.get(variable) == wanted:
                return True
            if variable not in assigned and wanted in domains[variable]:
                hopeful.append((variable, wanted))
        if prune and len(hopeful) == 1:
            [(variable, wanted)] = hopeful
            return _keep(domains[variable], wanted.__eq__)
        return bool(hopeful)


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

"""A model as a python-constraint Problem. The library makes every choice and does the backtracking.

The constraints that the library lacks are written here, to its Constraint protocol. It calls one after assigning any
of its variables, so that variable is the last in `assigned`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import Any, TypeAlias, cast

import constraint as library
from constraint import Constraint

from solvers.errors import unknown_kind
from solvers.flat import AllDifferent, Circuit, Clause, FlatModel, ForbiddenTable, Linear, Product, Reified, Table
from solvers.flat.constraints import Basic, Predicate
from solvers.interface import Search
from solvers.problem import Solution

Taken: TypeAlias = Basic | AllDifferent | Circuit | ForbiddenTable | Predicate

Assigned: TypeAlias = dict[int, int]
Domains: TypeAlias = Mapping[int, Any]


class LibrarySearch(Search):
    """The library's own enumeration."""

    def __init__(self, model: FlatModel, tuned: bool) -> None:
        # The default solver fixes its variable order once; BacktrackingSolver chooses afresh at each step.
        self._problem = library.Problem(library.BacktrackingSolver() if tuned else None)
        self._variables = range(len(model.domains))
        for variable, domain in enumerate(model.domains):
            self._problem.addVariable(variable, list(domain))
        sources = {variable: {variable} for variable in range(model.declared)}  # what each variable follows from
        for constraint in cast("list[Taken]", model.constraints):
            for translated, variables in _translate(constraint, tuned):
                behind = {source for variable in variables for source in sources.get(variable, ())}
                sources |= {variable: behind for variable in variables if variable not in sources}
                scope = list(variables)
                # The library calls a constraint only when one of its variables is assigned, and it assigns
                # auxiliary ones last. So a part of an expression also listens to the variables behind those.
                if isinstance(translated, SumWithin | SumFlagged | AnyWanted):
                    scope += sorted(behind.difference(variables))
                self._problem.addConstraint(translated, scope)

    def solutions(self) -> Iterator[Solution]:
        for assignment in self._problem.getSolutionIter():
            yield tuple([assignment[variable] for variable in self._variables])


def _translate(constraint: Taken, tuned: bool) -> Iterator[tuple[Any, Sequence[int]]]:
    match constraint:
        case AllDifferent(variables, offsets) if tuned:
            yield OffsetsDiffer(dict(zip(variables, offsets, strict=True))), variables
        case AllDifferent(variables, offsets) if not any(offsets):
            yield library.AllDifferentConstraint(), variables
        case AllDifferent(variables, offsets):
            for (one, offset), (other, other_offset) in combinations(zip(variables, offsets, strict=True), 2):
                yield _not_apart_by(other_offset - offset), (one, other)
        case Table(variables, rows):
            allowed = frozenset(rows)
            yield (lambda *values: values in allowed), variables
        case Predicate(variables, test):
            yield test, variables
        case Linear(variables):
            yield SumWithin(constraint), variables
        case Reified():
            yield SumFlagged(constraint), constraint.variables
        case Clause(variables):
            yield AnyWanted(constraint), variables
        case Product() | ForbiddenTable():
            yield _as_function(constraint), constraint.variables
        case Circuit(variables):
            yield from _translate(constraint.all_different(), tuned)
            yield NoSubtour(variables), variables
        case _:
            raise unknown_kind(constraint)


def _as_function(constraint: Product | ForbiddenTable) -> Callable[..., bool]:
    variables = constraint.variables
    return lambda *values: constraint.holds(dict(zip(variables, values, strict=True)))


def _not_apart_by(gap: int) -> Callable[[int, int], bool]:
    return lambda one, other: one - other != gap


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
    """Once the flag is known, the sum or its negation is enforced. Until then, the sum's bounds prune the flag."""

    def __init__(self, reified: Reified) -> None:
        self.flag = reified.flag
        self.sides = [SumWithin(reified.linear.negated()), SumWithin(reified.linear)]  # by the flag's value

    def __call__(self, variables: Sequence[int], domains: Domains, assigned: Assigned, prune: Any = None) -> bool:
        flags = [assigned[self.flag]] if self.flag in assigned else domains[self.flag]
        if len(flags) == 1:
            return self.sides[flags[0]](variables, domains, assigned, prune)
        return not prune or _keep(flags, lambda flag: self.sides[flag](variables, domains, assigned))


class AnyWanted(Constraint):  # type: ignore[misc]
    """A clause, with unit propagation: if only one variable can still have its wanted value, it gets that value."""

    def __init__(self, clause: Clause) -> None:
        self.clause = clause

    def __call__(self, _: Sequence[int], domains: Domains, assigned: Assigned, prune: Any = None) -> bool:
        candidates = []
        for variable, wanted in self.clause.parts:
            if assigned.get(variable) == wanted:
                return True
            if variable not in assigned and wanted in domains[variable]:
                candidates.append((variable, wanted))
        if prune and len(candidates) == 1:
            [(variable, wanted)] = candidates
            return _keep(domains[variable], wanted.__eq__)
        return bool(candidates)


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

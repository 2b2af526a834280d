"""A model as a python-constraint Problem. The library makes every choice and does the backtracking."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any, TypeAlias, cast

import constraint as library

from solvers.backends.python_constraint.constraints import AnyWanted, NoSubtour, OffsetsDiffer, SumFlagged, SumWithin
from solvers.errors import unknown_kind
from solvers.flat import AllDifferent, Circuit, Clause, FlatModel, ForbiddenTable, Linear, Product, Reified, Table
from solvers.flat.constraints import Basic, Tested
from solvers.interface import Search
from solvers.problem import Solution

Taken: TypeAlias = Basic | AllDifferent | Circuit | ForbiddenTable | Tested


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
        case Tested(variables, test):
            yield test, variables
        case Linear(variables):
            yield SumWithin(constraint), variables
        case Reified():
            yield SumFlagged(constraint), constraint.variables
        case Clause(variables):
            yield AnyWanted(constraint), variables
        case Product() | ForbiddenTable():
            yield _tested(constraint), constraint.variables
        case Circuit(variables):
            yield from _translate(constraint.all_different(), tuned)
            yield NoSubtour(variables), variables
        case _:
            raise unknown_kind(constraint)


def _tested(constraint: Product | ForbiddenTable) -> Callable[..., bool]:
    variables = constraint.variables
    return lambda *values: constraint.holds(dict(zip(variables, values, strict=True)))


def _not_apart_by(gap: int) -> Callable[[int, int], bool]:
    return lambda one, other: one - other != gap

"""A model as a python-constraint Problem. The library makes every choice and does the backtracking."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any

import constraint as library

from solvers.backends.python_constraint.constraints import NoSubtour, OffsetsDiffer, SumWithin
from solvers.errors import unknown_kind
from solvers.interface import Search
from solvers.modelling.flat import AllDifferent, Circuit, Constraint, FlatModel, Linear, Table
from solvers.problem import Solution


class LibrarySearch(Search):
    def __init__(self, model: FlatModel, tuned: bool) -> None:
        # The default solver fixes its variable order once; BacktrackingSolver chooses afresh at each step.
        self._problem = library.Problem(library.BacktrackingSolver() if tuned else None)
        self._variables = range(len(model.domains))
        for variable, domain in enumerate(model.domains):
            self._problem.addVariable(variable, list(domain))
        for constraint in model.constraints:
            for translated, variables in _translate(constraint, model, tuned):
                self._problem.addConstraint(translated, list(variables))

    def solutions(self) -> Iterator[Solution]:
        for assignment in self._problem.getSolutionIter():
            yield tuple([assignment[variable] for variable in self._variables])


def _translate(constraint: Constraint, model: FlatModel, tuned: bool) -> Iterator[tuple[Any, Sequence[int]]]:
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
        case Linear(variables):
            yield SumWithin(constraint, model.domains), variables
        case Circuit(variables):
            yield from _translate(constraint.all_different(), model, tuned)
            yield NoSubtour(variables), variables
        case _:
            raise unknown_kind(constraint)


def _not_apart_by(gap: int) -> Callable[[int, int], bool]:
    return lambda one, other: one - other != gap

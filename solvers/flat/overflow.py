"""The overflow guard: how large the numbers of a flat model can grow in a solver with machine integers."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import TypeAlias

import solvers.flat as flat
from solvers.errors import Unsupported, unknown_kind
from solvers.flat.constraints import Constraint
from solvers.flat.model import FlatModel

Reach: TypeAlias = tuple[str, int]  # a part of a model in words, and the greatest absolute value that it can have


class MustFit(Enum):
    """What a solver keeps in its own integers. Each choice includes those before it."""

    TERMS = auto()  # values, coefficients, bounds, the ends of tasks and the objective; it adds in wider integers
    SUMS = auto()  # the total of each linear constraint
    PARTIAL_RESULTS = auto()  # each product and each partial sum, in whatever order it adds


def largest_reach(model: FlatModel, must_fit: MustFit) -> Reach:
    """The part of the model whose numbers can be the largest. Raises Unsupported for an unknown kind of constraint."""
    return max(_Reaches(model, must_fit).of_model(), key=lambda reach: reach[1], default=("nothing", 0))


def require_within(limit: int, reach: Reach) -> None:
    """Raise Unsupported if that part of a model can pass `limit`, the largest integer that a solver takes."""
    part, size = reach
    if size > limit:
        raise Unsupported(f"takes integers up to ±{limit:,}, but {part} can reach {size:,}")


class _Reaches:
    def __init__(self, model: FlatModel, must_fit: MustFit) -> None:
        self._model = model
        self._must_fit = must_fit
        self._sizes = [max(-domain.low, domain.high, 1) for domain in model.domains]

    def of_model(self) -> Iterator[Reach]:
        if self._sizes:
            size = max(self._sizes)
            yield self._model.name(self._sizes.index(size)), size
        if cost := self._model.cost:
            yield "the objective", _largest([*cost.coefficients, self._total(cost.variables, cost.coefficients)])
        largest_sum = -1
        for constraint in self._model.constraints:
            if isinstance(constraint, flat.Reified):
                constraint = constraint.linear
            if isinstance(constraint, flat.Linear):  # These and the clauses are most of a large model.
                if (size := self._of_sum(constraint)) > largest_sum:
                    largest_sum = size
                    yield "a sum", size
            elif not isinstance(constraint, flat.Clause):
                yield from self._of_constraint(constraint)

    def _of_sum(self, linear: flat.Linear) -> int:
        if self._must_fit is MustFit.PARTIAL_RESULTS:  # no coefficient is then more than the total
            return max(abs(linear.bound), self._total(linear.variables, linear.coefficients))
        size = _largest((linear.bound, *linear.coefficients))
        if self._must_fit is MustFit.TERMS:
            return size
        return max(size, self._total(linear.variables, linear.coefficients))

    def _of_constraint(self, constraint: Constraint) -> Iterator[Reach]:
        """Its numbers, other than the values of its variables."""
        sizes = self._sizes
        has_partial_results = self._must_fit is MustFit.PARTIAL_RESULTS
        match constraint:
            case flat.Linear() | flat.Reified() | flat.Clause():
                pass  # `of_model` has seen to them
            case flat.Product(_, left, right):
                if has_partial_results:
                    yield "a product", sizes[left] * sizes[right]
            case flat.AllDifferent(variables, offsets):
                yield "a term of an all-different", self._largest_term(variables, offsets)
            case flat.NoOverlap(starts, durations):
                yield "a task's end", self._latest_end(starts, durations)
            case flat.Cumulative(starts, durations, demands):
                yield "a task's end", self._latest_end(starts, durations)
                if has_partial_results:
                    yield "the demand on a resource", sum(sizes[demand] for demand in demands)
            case flat.NoOverlap2D(xs, ys, widths, heights):
                extents = self._extent(xs, widths), self._extent(ys, heights)
                yield "the room for the rectangles", max(extents)
                if has_partial_results:  # a propagator may add up their areas, and compare that with the room
                    areas = sum(sizes[width] * sizes[height] for width, height in zip(widths, heights, strict=True))
                    yield "the area of the rectangles", max(areas, extents[0] * extents[1])
            case flat.GlobalCardinality(_, values):
                yield "a counted value", _largest(values)
            case flat.Regular(_, transitions):
                yield "a value in an automaton", _largest(value for _, value, _ in transitions)
            case flat.Table() | flat.ForbiddenTable() | flat.Circuit() | flat.Inverse():
                pass  # all their numbers lie within the domains
            case flat.Absolute() | flat.Maximum() | flat.Minimum() | flat.Element() | flat.LexLess():
                pass  # they only compare values or choose among them
            case _:
                raise unknown_kind(constraint)

    def _total(self, variables: tuple[int, ...], coefficients: tuple[int, ...]) -> int:
        if self._must_fit is not MustFit.PARTIAL_RESULTS:
            return _largest(self._model.span(variables, coefficients))
        total = 0
        for variable, coefficient in zip(variables, coefficients, strict=True):
            total += abs(coefficient) * self._sizes[variable]
        return total

    def _largest_term(self, variables: tuple[int, ...], offsets: tuple[int, ...]) -> int:
        if self._must_fit is MustFit.PARTIAL_RESULTS:
            return max(self._sizes[variable] for variable in variables) + _largest(offsets)
        numbers = []
        for variable, offset in zip(variables, offsets, strict=True):
            domain = self._model.domains[variable]
            numbers += [offset, domain.low + offset, domain.high + offset]
        return _largest(numbers)

    def _latest_end(self, starts: tuple[int, ...], durations: tuple[int, ...]) -> int:
        if self._must_fit is MustFit.PARTIAL_RESULTS:  # a propagator may put all the tasks end to end
            return max(self._sizes[start] for start in starts) + sum(self._sizes[each] for each in durations)
        return _largest(self._total(task, (1, 1)) for task in zip(starts, durations, strict=True))

    def _extent(self, starts: tuple[int, ...], lengths: tuple[int, ...]) -> int:
        """A bound on every end along one axis, and on its distance from any start."""
        earliest = min(self._model.domains[start].low for start in starts)
        return self._latest_end(starts, lengths) + max(0, -earliest)


def _largest(numbers: Iterable[int]) -> int:
    return max(map(abs, numbers), default=0)

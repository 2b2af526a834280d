"""A model in pywrapcp's terms. The model's own variables fix every one that is added here, so no count changes."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, pairwise
from typing import Any

from ortools.constraint_solver import pywrapcp

import solvers.flat as flat
from solvers.errors import Unsupported, unknown_kind
from solvers.flat.constraints import Constraint
from solvers.modelling.domain import Domain
from solvers.modelling.expression import RELATIONS
from solvers.search.propagating import is_wide


class Encoding:
    """`variables` has the library's variable for each of the model's."""

    def __init__(self, model: flat.FlatModel, bounds: bool, hinted: bool = False) -> None:
        self.solver = pywrapcp.Solver("cpbench")
        self._domains = model.domains
        self._bounds = bounds
        self._hinted = hinted
        self.variables = list(map(self._declare, model.domains))
        for constraint in model.constraints:
            for translated in self._translated(constraint):
                self.solver.Add(translated)

    def each(self, variables: Iterable[int]) -> list[Any]:
        return [self.variables[variable] for variable in variables]

    def total(self, variables: Sequence[int], coefficients: Sequence[int]) -> Any:
        """ScalProd cuts some coefficients to 32 bits, so with larger ones each term gets a variable of its own."""
        if all(abs(coefficient) < 2**31 for coefficient in coefficients):
            return self.solver.ScalProd(self.each(variables), list(coefficients))
        return self.solver.Sum(list(map(self._multiple, variables, coefficients)))

    def _multiple(self, variable: int, coefficient: int) -> Any:
        """A new variable. Given the product itself, Sum would see through it and call ScalProd."""
        domain = self._domains[variable]
        multiple = self.solver.IntVar(*sorted([domain.low * coefficient, domain.high * coefficient]))
        self.solver.Add(multiple == self.variables[variable] * coefficient)
        return multiple

    def _declare(self, domain: Domain) -> Any:
        if len(domain.intervals) > 1 and not is_wide(domain):
            return self.solver.IntVar(list(domain))
        variable = self.solver.IntVar(domain.low, domain.high)
        for (_, last_before), (first_after, _) in pairwise(domain.intervals):
            self.solver.Add((variable <= last_before) + (variable >= first_after) == 1)
        return variable

    def _translated(self, constraint: Constraint) -> Iterable[Any]:
        solver = self.solver
        own = self.variables
        each = self.each
        match constraint:
            case flat.Linear():
                yield self._linear(constraint)
            case flat.Reified(flag, linear):
                is_true = solver.IsLessOrEqualCstCt if linear.relation == "<=" else solver.IsEqualCstCt
                yield is_true(self.total(linear.variables, linear.coefficients), linear.bound, own[flag])
            case flat.Clause():
                literals = [own[v] if wanted else (1 - own[v]).Var() for v, wanted in constraint.parts]
                yield solver.SumGreaterOrEqual(literals, 1)
            case flat.Table(variables, rows):
                yield from self._table(variables, rows)
            case flat.Product(result, left, right):
                yield own[result] == own[left] * own[right]
            case flat.Absolute(result, operand):
                yield solver.AbsEquality(own[operand], own[result])
            case flat.Maximum(result, operands):
                yield solver.MaxEquality(each(operands), own[result])
            case flat.Minimum(result, operands):
                yield solver.MinEquality(each(operands), own[result])
            case flat.Element(result, index, entries):
                yield solver.ElementEquality(each(entries), own[index], own[result])
            case flat.AllDifferent():
                yield self._all_different(constraint)
            case flat.Circuit(variables):
                yield solver.Circuit(each(variables))
            case flat.Inverse(forward, backward):
                yield solver.InversePermutationConstraint(each(forward), each(backward))
            case flat.LexLess(first, second, or_equal):
                precedes = solver.LexicalLessOrEqual if or_equal else solver.LexicalLess
                yield precedes(each(first), each(second))
            case flat.Regular():
                yield from self._regular(constraint)
            case flat.NoOverlap(starts, durations):
                yield from _no_overlap(solver, each(starts), each(durations))
            case flat.Cumulative(starts, durations, demands, capacity):
                yield from _cumulative(solver, each(starts), each(durations), each(demands), own[capacity])
            case flat.NoOverlap2D(xs, ys, widths, heights):
                yield solver.NonOverlappingBoxesConstraint(each(xs), each(ys), each(widths), each(heights))
            case flat.GlobalCardinality(terms, values, counts):
                yield solver.Distribute(each(terms), list(values), each(counts))
            case flat.ForbiddenTable():
                raise Unsupported("has no constraint for forbidden rows, which must be decomposed")
            case _:
                raise unknown_kind(constraint)

    def _linear(self, linear: flat.Linear) -> Any:
        """Not by ScalProdEquality, which loses a solution of x + y == -1 where both are -1 or 0."""
        return RELATIONS[linear.relation](self.total(linear.variables, linear.coefficients), linear.bound)

    def _all_different(self, constraint: flat.AllDifferent) -> Any:
        pairs = zip(self.each(constraint.variables), constraint.offsets, strict=True)
        terms = [(variable + offset).Var() for variable, offset in pairs]
        if self._hinted and constraint.propagation:
            return self.solver.AllDifferent(terms, constraint.propagation != "value")
        return self.solver.AllDifferent(terms, self._bounds)

    def _table(self, variables: Sequence[int], rows: Sequence[Sequence[int]]) -> Iterable[Any]:
        """The library's table keeps a mask for each value between the bounds, so wide columns are looked up by row."""
        if not any(is_wide(self._domains[variable]) for variable in variables):
            yield self.solver.AllowedAssignments(self.each(variables), list(rows))
            return
        row = self.solver.IntVar(0, len(rows) - 1)
        for variable, column in zip(self.each(variables), zip(*rows, strict=True), strict=True):
            yield self.solver.ElementEquality(list(column), row, variable)

    def _regular(self, regular: flat.Regular) -> Iterable[Any]:
        """It is a table for each step. If the values are wide, the automaton reads their ranks."""
        letters = self.each(regular.variables)
        transitions = list(regular.transitions)
        alphabet = Domain.of(value for _, value, _ in transitions)
        if is_wide(alphabet) or any(is_wide(self._domains[variable]) for variable in regular.variables):
            ranks = [self.solver.IntVar(0, len(alphabet) - 1) for _ in letters]
            for letter, rank in zip(letters, ranks, strict=True):
                yield self.solver.ElementEquality(list(alphabet), rank, letter)
            letters = ranks
            transitions = [(state, alphabet.index(value), following) for state, value, following in transitions]
        yield self.solver.TransitionConstraint(letters, transitions, 0, list(regular.accepting))


def _no_overlap(solver: Any, starts: Sequence[Any], durations: Sequence[Any]) -> Iterator[Any]:
    """The library's own constraint needs fixed durations. With others, each pair of tasks is kept apart."""
    tasks = [(start, duration) for start, duration in zip(starts, durations, strict=True) if duration.Max() > 0]
    if len(tasks) > 1 and all(_has_one_length(duration) for _, duration in tasks):
        yield solver.DisjunctiveConstraint([_interval(solver, *task) for task in tasks], "")
        return
    for (start, duration), (other_start, other_duration) in combinations(tasks, 2):
        ways = [start + duration <= other_start, other_start + other_duration <= start]
        ways += [duration == 0, other_duration == 0]
        yield solver.SumGreaterOrEqual([way.Var() for way in ways], 1)


def _cumulative(
    solver: Any, starts: Sequence[Any], durations: Sequence[Any], demands: Sequence[Any], capacity: Any
) -> Iterator[Any]:
    """The library's own constraint needs fixed durations. With others, the load is summed at each task's start."""
    tasks = [task for task in zip(starts, durations, demands, strict=True) if task[1].Max() > 0]
    if tasks and all(_has_one_length(duration) for _, duration, _ in tasks):
        # It loses solutions with optional intervals here, so a task that takes no time runs, and demands nothing.
        intervals = [solver.FixedDurationIntervalVar(start, duration.Max(), "") for start, duration, _ in tasks]
        needs = [demand if duration.Bound() else (demand * (duration > 0)).Var() for _, duration, demand in tasks]
        yield solver.Cumulative(intervals, needs, capacity, "")
        return
    for moment, _, _ in tasks:  # the load is greatest when some task starts
        loads = [demand * (start <= moment) * (moment < start + duration) for start, duration, demand in tasks]
        yield solver.Sum([load.Var() for load in loads]) <= capacity


def _has_one_length(duration: Any) -> bool:
    """Whether the duration is fixed, except that it may be 0."""
    return bool(duration.Bound() or (duration.Min() == 0 and duration.Size() == 2))


def _interval(solver: Any, start: Any, duration: Any) -> Any:
    """A task that takes no time is absent."""
    if duration.Bound():
        return solver.FixedDurationIntervalVar(start, duration.Max(), "")
    return solver.FixedDurationIntervalVar(start, duration.Max(), (duration > 0).Var(), "")

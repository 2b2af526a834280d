"""A model in Choco's terms. The model's variables fix every one that is added here."""

from collections.abc import Generator, Iterable, Sequence
from itertools import pairwise
from typing import Any

import pychoco

import solvers.flat as flat
from solvers.errors import unknown_kind
from solvers.flat.constraints import Constraint
from solvers.flat.repertoire import dropped_propagation
from solvers.modelling.domain import Domain
from solvers.search.propagating import is_wide

_OPERATORS = {"<=": "<=", "==": "=", "!=": "!="}
_ALGORITHMS: dict[str | None, str] = {"bounds": "BC", "domain": "AC_REGIN"}  # of all-different


class Encoding:
    """`variables` has Choco's variable for each of the model's, and `added` has the others."""

    def __init__(self, model: flat.FlatModel, hinted: bool = False) -> None:
        self._hinted = hinted
        self.losses: list[str] = []  # of the hint
        self.choco = pychoco.Model(check_constraints=False, check_views=False, check_monitors=False)
        self.domains = model.domains
        self.added: list[Any] = []
        self.variables = list(map(self._declare, model.domains))
        for constraint in model.constraints:
            for translated in self._translated(constraint):
                translated.post()

    def each(self, variables: Iterable[int]) -> list[Any]:
        return [self.variables[variable] for variable in variables]

    def new_variable(self, low: int, high: int) -> Any:
        self.added.append(self._declare(Domain.between(low, high)))
        return self.added[-1]

    def _declare(self, domain: Domain) -> Any:
        choco = self.choco
        if domain.low >= 0 and domain.high <= 1:
            return choco.boolvar() if len(domain) == 2 else choco.boolvar(bool(domain.low))
        if len(domain.intervals) > 1 and not is_wide(domain):
            return choco.intvar(list(domain))
        variable = choco.intvar(domain.low, domain.high, bounded_domain=is_wide(domain))
        for (_, last_before), (first_after, _) in pairwise(domain.intervals):
            choco.not_member(variable, lb=last_before + 1, ub=first_after - 1).post()
        return variable

    def _translated(self, constraint: Constraint) -> Iterable[Any]:
        """The constraints to post. Clauses and reifications post themselves."""
        choco = self.choco
        own = self.variables
        each = self.each
        match constraint:
            case flat.Linear():
                yield self._linear(constraint)
            case flat.Reified(flag, linear):
                self._linear(linear).reify_with(own[flag])
            case flat.Clause():
                positive = [variable for variable, wanted in constraint.parts if wanted]
                negative = [variable for variable, wanted in constraint.parts if not wanted]
                choco.add_clauses(each(positive), each(negative))
            case flat.Table(variables, rows):
                yield from self._table(variables, rows)
            case flat.ForbiddenTable(variables, rows):
                yield from self._forbidden(variables, rows)
            case flat.Product(result, left, right):
                yield choco.times(own[left], own[right], own[result])
            case flat.Absolute(result, operand):
                yield choco.absolute(own[result], own[operand])
            case flat.Maximum(result, operands):
                yield choco.max(own[result], each(operands))
            case flat.Minimum(result, operands):
                yield choco.min(own[result], each(operands))
            case flat.Element(result, index, entries):
                yield choco.element(own[result], each(entries), own[index])
            case flat.AllDifferent(variables, offsets):
                terms = list(map(choco.int_offset_view, each(variables), offsets))
                asked = constraint.propagation if self._hinted else None
                algorithm = "BC" if self._is_spread(variables, offsets) else _ALGORITHMS.get(asked, "DEFAULT")
                if asked == "domain" and algorithm == "BC":
                    self.losses.append(dropped_propagation(asked, constraint))
                yield choco.all_different(terms, algorithm)
            case flat.Circuit(variables):
                yield choco.circuit(each(variables))
            case flat.Inverse(forward, backward):
                yield choco.inverse_channeling(each(forward), each(backward))
            case flat.LexLess(first, second, or_equal):
                precedes = choco.lex_less_eq if or_equal else choco.lex_less
                yield precedes(each(first), each(second))
            case flat.Regular():
                yield from self._regular(constraint)
            case flat.NoOverlap(starts, durations):
                one = choco.intvar(1)
                yield from self._cumulative(starts, durations, [one] * len(starts), one)
            case flat.Cumulative(starts, durations, demands, capacity):
                yield from self._cumulative(starts, durations, each(demands), own[capacity])
            case flat.NoOverlap2D(xs, ys, widths, heights):
                yield choco.diff_n(each(xs), each(ys), each(widths), each(heights))
            case flat.GlobalCardinality(terms, values, counts):
                yield choco.global_cardinality(each(terms), list(values), each(counts))
            case _:
                raise unknown_kind(constraint)

    def _linear(self, linear: flat.Linear) -> Any:
        operator = _OPERATORS[linear.relation]
        return self.choco.scalar(self.each(linear.variables), list(linear.coefficients), operator, linear.bound)

    def _has_wide(self, variables: Iterable[int]) -> bool:
        return any(is_wide(self.domains[variable]) for variable in variables)

    def _is_spread(self, variables: Sequence[int], offsets: Sequence[int]) -> bool:
        """Whether the terms have too many values between them for a matching, which lists those."""
        shifted = [self.domains[variable].shifted(offset) for variable, offset in zip(variables, offsets, strict=True)]
        return is_wide(Domain.covering((domain.low, domain.high) for domain in shifted))

    def _table(self, variables: Sequence[int], rows: Sequence[Sequence[int]]) -> Iterable[Any]:
        """Choco's table keeps a mask for each value between the bounds, so wide columns are looked up by row."""
        if not self._has_wide(variables):
            yield self.choco.table(self.each(variables), rows)
            return
        row = self.new_variable(0, len(rows) - 1)
        for variable, column in zip(self.each(variables), zip(*rows, strict=True), strict=True):
            yield self.choco.element(variable, list(column), row)

    def _forbidden(self, variables: Sequence[int], rows: Sequence[Sequence[int]]) -> Iterable[Any]:
        choco = self.choco
        if rows and not self._has_wide(variables):
            yield choco.table(self.each(variables), rows, feasible=False)
            return
        for row in rows:
            pairs = zip(self.each(variables), row, strict=True)
            yield choco.or_([choco.arithm(variable, "!=", value) for variable, value in pairs])

    def _regular(self, regular: flat.Regular) -> Iterable[Any]:
        """Choco's automata read characters, so this one reads the ranks of the values."""
        alphabet = Domain.of(value for _, value, _ in regular.transitions)
        states = [state for before, _, after in regular.transitions for state in (before, after)]
        automaton = pychoco.FiniteAutomaton()
        for _ in range(max(*states, *regular.accepting) + 1):
            automaton.add_state()
        automaton.set_initial_state(0)
        automaton.set_final(*regular.accepting)
        for state, value, following in regular.transitions:
            automaton.add_transition(state, following, alphabet.index(value))
        ranks = [self.new_variable(0, len(alphabet) - 1) for _ in regular.variables]
        for variable, rank in zip(self.each(regular.variables), ranks, strict=True):
            yield self.choco.element(variable, list(alphabet), rank)
        yield self.choco.regular(ranks, automaton)

    def _cumulative(
        self, starts: Sequence[int], durations: Sequence[int], demands: Sequence[Any], capacity: Any
    ) -> Iterable[Any]:
        choco = self.choco
        tasks = []
        heights = []
        for start, variable, demand in zip(self.each(starts), durations, demands, strict=True):
            duration = self.variables[variable]
            if duration.get_lb() == 0:
                duration, demand = yield from self._never_instant(duration, self.domains[variable].without(0), demand)
            if duration.is_instantiated():
                tasks.append(choco.task(start, duration.get_lb()))
            else:
                end = self.new_variable(start.get_lb() + duration.get_lb(), start.get_ub() + duration.get_ub())
                yield choco.arithm(start, "+", duration, "=", end)  # Choco drops this with a task that demands nothing
                tasks.append(choco.task(start, duration, end))
            heights.append(demand)
        yield choco.cumulative(tasks, heights, capacity)

    def _never_instant(self, duration: Any, positive: Domain, demand: Any) -> Generator[Any, None, tuple[Any, Any]]:
        """Choco loses solutions in which a task takes no time.

        Such a task takes the least of its `positive` durations, and demands nothing.
        """
        choco = self.choco
        shortest = positive.low if positive else 1
        length = self.new_variable(shortest, max(shortest, duration.get_ub()))
        height = self.new_variable(0, demand.get_ub())
        yield choco.max(length, [duration, choco.intvar(shortest)])
        yield choco.times(demand, choco.arithm(duration, ">", 0).reify(), height)
        return length, height

"""A model in CP-SAT's terms. Every variable added here is fixed by the model's own, as counting needs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from ortools.sat.python import cp_model

import solvers.flat as flat
from solvers.errors import Unsupported, unknown_kind
from solvers.flat.components import components_of
from solvers.flat.constraints import Constraint
from solvers.flat.overflow import MustFit, largest_reach
from solvers.modelling.domain import Domain, Span
from solvers.problem import Solution

_LARGEST = 2**62 - 1
# Parts of CP-SAT's presolve add coefficients in 32 bits, and lose solutions when that overflows (google/or-tools#5293).
_TOO_LARGE_TO_PRESOLVE = 2**30  # not 2**31, since it rewrites a variable that is -n or n as 2n times a Boolean
_TOO_LARGE_TO_MULTIPLY = 2**15
_MOST_COUNTED_BY_BOOLEANS = 100  # values of a term of a global cardinality constraint
_ORDERS = {
    "input": cp_model.CHOOSE_FIRST,
    "first-fail": cp_model.CHOOSE_MIN_DOMAIN_SIZE,
    "smallest": cp_model.CHOOSE_LOWEST_MIN,
    "largest": cp_model.CHOOSE_HIGHEST_MAX,
    "anti-first-fail": cp_model.CHOOSE_MAX_DOMAIN_SIZE,
}
_VALUES = {
    "min": cp_model.SELECT_MIN_VALUE,
    "max": cp_model.SELECT_MAX_VALUE,
    "split": cp_model.SELECT_LOWER_HALF,
    "reverse-split": cp_model.SELECT_UPPER_HALF,
    "split-random": cp_model.SELECT_RANDOM_HALF,
}


class Encoding:
    """Circuits work on one Boolean for each value; with `booleans`, all-different constraints do too."""

    def __init__(self, model: flat.FlatModel, booleans: bool, hinted: bool) -> None:
        self.model = cp_model.CpModel()
        self._flat = model
        self._domains = model.domains
        _, largest_number = largest_reach(model, MustFit.PARTIAL_RESULTS)
        self.needed_parameters = _safe_parameters(largest_number)
        self._booleans = booleans
        self._open = [variable for variable in range(model.declared) if len(model.domains[variable]) > 1]
        self._integers: dict[int, cp_model.IntVar] = {}
        self._literals: dict[int, dict[int, cp_model.IntVar]] = {}
        for constraint in model.constraints:
            self._add(constraint)
        for hint in model.hints if hinted else ():
            self.model.add_decision_strategy(self._each(hint.variables), _ORDERS[hint.order], _VALUES[hint.values])
        if model.cost:
            self.model.minimize(self._sum(model.cost.variables, model.cost.coefficients))
        self._values = [self._value(variable) for variable in range(len(model.domains))][: model.declared]

    @property
    def can_exclude(self) -> bool:
        """Whether a clause can rule a solution out, which takes Booleans for every open variable."""
        return all(variable in self._literals for variable in self._open)

    def read(self, callback: cp_model.CpSolverSolutionCallback) -> Solution:
        """The values of the declared variables."""
        return tuple(map(callback.value, self._values))

    def restricted(self, spans: Mapping[int, Span], excluded: Sequence[Solution]) -> cp_model.CpModel:
        """A copy with bounds on some variables, and without some solutions."""
        if not spans and not excluded:
            return self.model
        part = self.model.clone()
        for variable, (low, high) in spans.items():
            if variable in self._literals:
                literals = self._literals[variable]
                part.add_bool_or([literals[value] for value in self._domains[variable].within(low, high)])
            else:
                part.add_linear_constraint(self._integers[variable], low, high)
        for solution in excluded:
            part.add_bool_or([~self._literals[variable][solution[variable]] for variable in self._open])
        return part

    def _value(self, variable: int) -> cp_model.LinearExprT:
        """What to read the variable's value from. If it has both an integer and Booleans, they are tied together."""
        if variable not in self._literals:
            return self._term(variable)
        literals = self._literals[variable]
        if variable not in self._integers:
            return cp_model.LinearExpr.weighted_sum(list(literals.values()), list(literals))
        for value, literal in literals.items():
            self.model.add(self._integers[variable] == value).only_enforce_if(literal)
            self.model.add(self._integers[variable] != value).only_enforce_if(~literal)
        return self._integers[variable]

    def _integer(self, variable: int) -> cp_model.IntVar:
        if variable not in self._integers:
            domain = self._domains[variable]
            _require_in_range([domain.low, domain.high])
            values = cp_model.Domain.from_intervals(domain.intervals)
            self._integers[variable] = self.model.new_int_var_from_domain(values, "")
        return self._integers[variable]

    def _each(self, variables: Iterable[int]) -> list[cp_model.IntVar]:
        return list(map(self._integer, variables))

    def _term(self, variable: int) -> cp_model.IntVar | int:
        domain = self._domains[variable]
        return domain.low if len(domain) == 1 else self._integer(variable)

    def _sum(self, variables: Sequence[int], coefficients: Sequence[int]) -> cp_model.LinearExpr:
        _require_in_range(coefficients)
        return cp_model.LinearExpr.weighted_sum(self._each(variables), coefficients)

    def _literal(self, variable: int, value: int) -> cp_model.IntVar:
        if variable not in self._literals:
            self._literals[variable] = {v: self.model.new_bool_var("") for v in self._domains[variable]}
            self.model.add_exactly_one(list(self._literals[variable].values()))
        return self._literals[variable][value]

    def _has_value(self, variable: int, value: int) -> cp_model.IntVar:
        """As `_literal`, but a large domain gets a Boolean for this value alone."""
        if len(self._domains[variable]) <= _MOST_COUNTED_BY_BOOLEANS:
            return self._literal(variable, value)
        has_value = self.model.new_bool_var("")
        self.model.add(self._integer(variable) == value).only_enforce_if(has_value)
        self.model.add(self._integer(variable) != value).only_enforce_if(~has_value)
        return has_value

    def _add(self, constraint: Constraint) -> None:
        model = self.model
        match constraint:
            case flat.Linear():
                self._linear(constraint)
            case flat.Reified(flag, linear):
                self._linear(linear).only_enforce_if(self._integer(flag))
                self._linear(linear.negated()).only_enforce_if(~self._integer(flag))
            case flat.Clause():
                model.add_bool_or([self._integer(v) if wanted else ~self._integer(v) for v, wanted in constraint.parts])
            case flat.Table(variables, rows):
                model.add_allowed_assignments(self._each(variables), rows)
            case flat.ForbiddenTable(variables, rows):
                model.add_forbidden_assignments(self._each(variables), rows)
            case flat.Product(result, left, right):
                model.add_multiplication_equality(self._integer(result), self._each([left, right]))
            case flat.Absolute(result, operand):
                model.add_abs_equality(self._integer(result), self._integer(operand))
            case flat.Maximum(result, operands):
                model.add_max_equality(self._integer(result), self._each(operands))
            case flat.Minimum(result, operands):
                model.add_min_equality(self._integer(result), self._each(operands))
            case flat.Element(result, index, entries) if self._is_tangled(constraint):
                for value in self._domains[index]:
                    is_chosen = self._literal(index, value)
                    model.add(self._integer(result) == self._integer(entries[value])).only_enforce_if(is_chosen)
            case flat.Element(result, index, entries):
                model.add_element(self._integer(index), list(map(self._term, entries)), self._integer(result))
            case flat.AllDifferent():
                self._all_different(constraint)
            case flat.Circuit(variables):
                # add_circuit would skip a node with no arcs, but no domain is empty here.
                arcs = [(i, j, self._literal(v, j)) for i, v in enumerate(variables) for j in self._domains[v]]
                model.add_circuit(arcs)
            case flat.Inverse(forward, backward):
                self._inverse(forward, backward)
            case flat.Regular(variables, transitions, accepting):
                model.add_automaton(self._each(variables), 0, accepting, transitions)
            case flat.NoOverlap(starts, durations):
                model.add_no_overlap(list(map(self._interval, starts, durations)))
            case flat.Cumulative(starts, durations, demands, capacity):
                intervals = list(map(self._interval, starts, durations))
                model.add_cumulative(intervals, list(map(self._term, demands)), self._term(capacity))
            case flat.NoOverlap2D(xs, ys, widths, heights):
                model.add_no_overlap_2d(list(map(self._interval, xs, widths)), list(map(self._interval, ys, heights)))
            case flat.GlobalCardinality(terms, values, counts):
                for value, count in zip(values, counts, strict=True):
                    takers = [self._has_value(term, value) for term in terms if value in self._domains[term]]
                    model.add(cp_model.LinearExpr.sum(takers) == self._integer(count))
            case flat.LexLess():
                raise Unsupported("has no constraint for dictionary order, which must be decomposed")
            case _:
                raise unknown_kind(constraint)

    def _is_tangled(self, element: flat.Element) -> bool:
        """Whether its result or index is tied to an entry. Presolve then gets CP-SAT's own element wrong."""
        ends = {self._ties[element.result], self._ties[element.index]}
        return len(ends) == 1 or any(self._ties[entry] in ends for entry in element.entries)

    @cached_property
    def _ties(self) -> dict[int, int]:
        """A number for each variable, which those share that equations of two terms join."""
        equations = [c for c in self._flat.constraints if isinstance(c, flat.Linear) and c.relation == "=="]
        pairs: list[Constraint] = [equation for equation in equations if len(equation.variables) == 2]
        joined = replace(self._flat, constraints=pairs, declared=len(self._domains))
        ties = {variable: variable for variable in range(len(self._domains))}
        for part in components_of(joined)[1]:
            ties.update(dict.fromkeys(part.variables, part.variables[0]))
        return ties

    def _linear(self, linear: flat.Linear) -> cp_model.Constraint:
        _require_in_range([linear.bound])
        total = self._sum(linear.variables, linear.coefficients)
        if linear.relation == "<=":
            return self.model.add(total <= linear.bound)
        return self.model.add(total == linear.bound if linear.relation == "==" else total != linear.bound)

    def _inverse(self, forward: Sequence[int], backward: Sequence[int]) -> None:
        """On Booleans. With add_inverse, CP-SAT can abort the process if variables of the two lists are equal."""
        for one_side, other_side in ((forward, backward), (backward, forward)):
            for place, variable in enumerate(one_side):
                for value in self._domains[variable]:
                    partner = other_side[value]
                    answers = [self._literal(partner, place)] if place in self._domains[partner] else []
                    self.model.add_bool_or([~self._literal(variable, value), *answers])

    def _interval(self, start: int, duration: int) -> cp_model.IntervalVar:
        """A task that takes no time is absent. CP-SAT would keep even that from lying within another."""
        begins = self._domains[start]
        lengths = self._domains[duration]
        begin = self._integer(start)
        length = self._term(duration)
        if len(lengths.without(0)) == 1:  # if it is present, its length is known
            length = lengths.high
        end = begin + length
        if not isinstance(length, int):
            end = self.model.new_int_var(begins.low + lengths.low, begins.high + lengths.high, "")
            self.model.add(end == begin + length)
        if lengths.low > 0:
            return self.model.new_interval_var(begin, length, end, "")
        present = self.model.new_bool_var("")
        self.model.add(self._integer(duration) > 0).only_enforce_if(present)
        self.model.add(self._integer(duration) == 0).only_enforce_if(~present)
        return self.model.new_optional_interval_var(begin, length, end, present, "")

    def _all_different(self, constraint: flat.AllDifferent) -> None:
        variables = constraint.variables
        if not self._booleans:
            terms = zip(variables, constraint.offsets, strict=True)
            self.model.add_all_different([self._integer(variable) + offset for variable, offset in terms])
            return
        takers = constraint.takers(self._domains)
        if len(takers) < len(variables):
            self.model.add_bool_or([])
        each_taken = len(takers) == len(variables)
        add = self.model.add_exactly_one if each_taken else self.model.add_at_most_one
        for choices in takers.values():
            if len(choices) > 1 or (each_taken and len(self._domains[choices[0][0]]) > 1):
                add([self._literal(variable, value) for variable, value in choices])


def _safe_parameters(largest_number: int) -> dict[str, int]:
    """The parameters that keep CP-SAT from overflowing on a model whose numbers can be this large."""
    if largest_number >= _TOO_LARGE_TO_PRESOLVE:
        # The second is no part of presolve, but it too loses solutions, on conditional sums with such coefficients.
        return {"cp_model_presolve": False, "auto_detect_greater_than_at_least_one_of": False}
    if largest_number >= _TOO_LARGE_TO_MULTIPLY:
        # Putting one sum into another multiplies their coefficients, so the step that is known to overflow is left out.
        return {"presolve_inclusion_work_limit": 0}
    return {}


def _require_in_range(numbers: Iterable[int]) -> None:
    if any(abs(number) > _LARGEST for number in numbers):
        raise Unsupported("cannot take this model: a part of it can pass 2**62, and CP-SAT has 64 bits")


def without_taken_values(model: flat.FlatModel) -> flat.FlatModel:
    """Drop the values that fixed variables rule out, so that no Boolean is made for them."""
    values = [tuple(domain) for domain in model.domains]
    for constraint in model.constraints:
        if isinstance(constraint, flat.AllDifferent):
            terms = list(zip(constraint.variables, constraint.offsets, strict=True))
            taken = {values[variable][0] + offset for variable, offset in terms if len(values[variable]) == 1}
            for variable, offset in terms if taken else ():
                free = tuple([value for value in values[variable] if value + offset not in taken])
                # If nothing is left, one clashing value stays, and the constraint rejects it.
                values[variable] = free or values[variable][:1]
    return replace(model, domains=list(map(Domain.of, values)))

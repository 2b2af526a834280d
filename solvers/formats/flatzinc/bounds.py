"""Bounds for the variables that are declared with none, or with wider ones than a Model takes.

Every bound here follows from the constraints, so no solution is lost. A variable that stays past 32 bits becomes two,
and one that stays past 61 is refused.
"""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from math import inf, isqrt
from typing import Any, TypeAlias

from solvers.errors import InputError, Unreadable
from solvers.formats.flatzinc.parser import Document
from solvers.formats.flatzinc.predicates import FUNCTIONS
from solvers.formats.flatzinc.signatures import Checked, Conditions
from solvers.formats.flatzinc.syntax import INFINITY, LineError, Unknown
from solvers.modelling.domain import Domain
from solvers.modelling.expression import LARGEST_SUM, Expression
from solvers.modelling.logic import Within
from solvers.modelling.model import Model
from solvers.modelling.variables import LARGEST_NUMBER, Variable

LARGEST_WIDE = 2**61

Value: TypeAlias = Unknown | int
Parts: TypeAlias = list[tuple[int, Value]]  # of a weighted sum
Bound: TypeAlias = tuple[Value, float, float]  # whole numbers, or infinite

_MOST_STEPS = 20  # for one variable: bounds can creep by one value a step
_LARGEST_EXPONENT = 64


def bound_all(document: Document, constraints: Sequence[Checked]) -> None:
    """Give every variable a domain within its limit. Raises LineError for the first that has none."""
    wide = [unknown for unknown in document.unknowns if not unknown.is_boolean and not _fits(*_declared(unknown))]
    if not wide:
        return
    bounds = _Bounds(wide, constraints)
    bounds.propagate()
    outputs = {entry for output in document.outputs for entry in output.entries}
    objective = document.goal and document.goal.objective
    is_impossible = any(low > high for low, high in map(bounds.span, document.unknowns))
    for unknown in wide:
        low, high = bounds.span(unknown)
        limit = LARGEST_NUMBER if unknown in outputs else LARGEST_WIDE
        if is_impossible:
            unknown.domain = Domain()
        elif _fits(low, high, limit):
            inferred = Domain.between(int(low), int(high))
            unknown.domain = inferred if unknown.domain is None else inferred & unknown.domain
        elif not bounds.constraints_on[unknown] and unknown not in outputs and unknown is not objective:
            unknown.domain = Domain.between(0, 0)  # nothing depends on its value
        else:
            side = "upper" if high > limit else "lower"
            within = "" if inf in (-low, high) else f" within ±{limit:,}"
            cause = f"{unknown.name} has no {side} bound{within}, and none was found in the constraints"
            raise LineError(unknown.line, Unreadable(f"{cause}; declare its range"))


def _declared(value: Value) -> tuple[float, float]:
    if isinstance(value, int):
        return value, value
    if value.domain is None:
        return -inf, inf
    return _ends(value.domain)


def _ends(domain: Domain) -> tuple[float, float]:
    if not domain:
        return 1, 0
    low = -inf if domain.low == -INFINITY else domain.low
    high = inf if domain.high == INFINITY else domain.high
    return low, high


def _fits(low: float, high: float, limit: int = LARGEST_NUMBER) -> bool:
    return low >= -limit and high <= limit


def _unknowns_in(arguments: Sequence[Any]) -> Iterator[Unknown]:
    for argument in arguments:
        for entry in argument if isinstance(argument, list) else [argument]:
            if isinstance(entry, Unknown):
                yield entry


class _Bounds:
    def __init__(self, wide: Sequence[Unknown], constraints: Sequence[Checked]) -> None:
        self._spans: dict[Value, tuple[float, float]] = {unknown: _declared(unknown) for unknown in wide}
        self._constraints = constraints
        self.constraints_on: dict[Value, list[int]] = {unknown: [] for unknown in wide}
        for number, constraint in enumerate(constraints):
            for unknown in _unknowns_in(constraint.arguments):
                if unknown in self._spans:
                    self.constraints_on[unknown].append(number)

    def span(self, value: Value) -> tuple[float, float]:
        return self._spans.get(value) or _declared(value)

    def propagate(self) -> None:
        """Look at each constraint again when one of its variables narrows. Stop if one is left with no value."""
        waiting = {number for numbers in self.constraints_on.values() for number in numbers}
        queue = deque(sorted(waiting))
        steps: Counter[Value] = Counter()
        while queue:
            number = queue.popleft()
            waiting.remove(number)
            for value, low, high in self._implied(self._constraints[number]):
                if value not in self._spans or not self._narrow(value, low, high):
                    continue
                low, high = self._spans[value]
                if low > high:
                    return
                steps[value] += 1
                if steps[value] <= _MOST_STEPS:
                    queue.extend(sorted(set(self.constraints_on[value]) - waiting))
                    waiting.update(self.constraints_on[value])

    def _narrow(self, value: Value, low: float, high: float) -> bool:
        before = self._spans[value]
        # A bound past the limit for an expression is of no use, and squaring it again and again would be costly.
        low = max(before[0], min(low, LARGEST_SUM) if low >= -LARGEST_SUM else -inf)
        high = min(before[1], max(high, -LARGEST_SUM) if high <= LARGEST_SUM else inf)
        self._spans[value] = low, high
        return before != (low, high)

    def _implied(self, constraint: Checked) -> Iterator[Bound]:
        if constraint.link:
            return
        for parts in _never_positive(constraint):
            yield from self._from_sum(parts)
        if constraint.name in FUNCTIONS:
            yield from self._of_result(constraint)
        yield from self._of_operands(constraint)
        yield from self._of_gecode(constraint)

    def _from_sum(self, parts: Parts) -> Iterator[Bound]:
        """The sum is at most 0, so each part is at most what the least of the others leave."""
        parts = [(factor, value) for factor, value in parts if factor]
        least = [factor * self.span(value)[factor < 0] for factor, value in parts]
        unbounded = least.count(-inf)
        total = sum(amount for amount in least if amount != -inf)
        for (factor, value), own in zip(parts, least, strict=True):
            if unbounded == (own == -inf):
                room = -total if unbounded else own - total
                most = room // abs(factor)
                yield (value, -inf, most) if factor > 0 else (value, -most, inf)

    def _of_result(self, constraint: Checked) -> Iterator[Bound]:
        """Once its operands have bounds, a function's own expression knows those of its value."""
        function = FUNCTIONS[constraint.name]
        letters = list(function.signature)
        operands = list(constraint.arguments)
        letters.pop(function.result)
        result = operands.pop(function.result)
        stand_ins = {}
        for unknown in _unknowns_in(operands):
            low, high = self.span(unknown)
            if low == -inf or high == inf:
                return
            stand_ins[unknown] = Variable(0, unknown.name, Domain.between(int(low), int(high)))
        try:
            expression = function.value(*map(Conditions(stand_ins).argument, letters, operands))
        except InputError:  # too wide to be of use; if it is malformed, the reader says so later
            return
        yield result, *expression.span

    def _of_operands(self, constraint: Checked) -> Iterator[Bound]:
        match constraint.name, constraint.arguments:
            case "set_in", [value, allowed]:
                yield value, *_ends(allowed)
            case "int_times", [left, right, result]:
                for factor, other in ((left, right), (right, left)):
                    if factor is other:
                        yield result, 0, inf
                    if factor is other or self._is_never_zero(other) or self._is_never_zero(result):
                        yield factor, -self._size(result), self._size(result)
            case "int_div", [dividend, divisor, quotient]:
                yield quotient, -self._size(dividend), self._size(dividend)
                most = (self._size(quotient) + 1) * max(1, self._size(divisor))
                yield dividend, -most, most
            case "int_mod", [dividend, divisor, remainder]:
                most = min(self._size(dividend), self._size(divisor))
                yield remainder, -most, most
            case "int_pow" | "int_pow_fixed" | "gecode_int_pow", [base, exponent, result]:
                if (times := self.span(exponent)[1]) <= _LARGEST_EXPONENT:
                    most = max(1, self._size(base)) ** max(0, times)
                    yield result, 0 if self.span(base)[0] >= 0 else -most, most
            case name, [index, entries, _] if "_element" in name:
                yield index, 1, len(entries)
            case name, [terms, entries] if "table" in name:
                for place, term in enumerate(terms):
                    column = entries[place :: len(terms)]
                    yield term, min(column, default=1), max(column, default=0)
            case name, [first, successors] if name.endswith("_circuit"):
                yield from _indexes(successors, first)
            case name, [forward, forward_least, backward, backward_least] if "inverse" in name:
                yield from _indexes(forward, forward_least)
                yield from _indexes(backward, backward_least)
            case name, [terms, _, alphabet, *_] if "regular" in name and alphabet:
                low, high = (1, alphabet) if isinstance(alphabet, int) else (alphabet.low, alphabet.high)
                yield from ((term, low, high) for term in terms)

    def _of_gecode(self, constraint: Checked) -> Iterator[Bound]:
        match constraint.name.removeprefix("gecode_").removeprefix("fzn_"), constraint.arguments:
            case "int_element" | "bool_element", [index, first, entries, result]:
                yield index, first, first + len(entries) - 1
                yield result, *self._hull(entries)
            case "int_element2d" | "bool_element2d", [row, column, entries, rows, columns, result]:
                yield row, *_ends(rows)
                yield column, *_ends(columns)
                yield result, *self._hull(entries)
            case name, [terms, first, index] if name.endswith("_offset"):
                yield index, first, first + len(terms) - 1
            case "maximum_arg_int" | "minimum_arg_int", [terms, index]:
                yield index, 0, len(terms) - 1
            case "member_int", [terms, value]:
                yield value, *self._hull(terms)
            case "sort", [terms, ordered]:
                low, high = self._hull(terms)
                yield from ((term, low, high) for term in ordered)
            case ("count" | "count_eq", [terms, _, count]) | ("among" | "nvalue", [count, terms, *_]):
                yield count, 0, len(terms)
            case "global_cardinality" | "global_cardinality_closed", [terms, _, counts]:
                yield from ((count, 0, len(terms)) for count in counts)
            case "bin_packing_load", [loads, bins, weights, first]:
                most = sum(map(abs, weights))
                yield from ((load, -most, most) for load in loads)
                yield from ((chosen, first, first + len(loads) - 1) for chosen in bins)
            case "circuit_cost" | "circuit_cost_array", [costs, successors, *steps, total]:
                low, high = self._hull(costs)
                yield from _indexes(successors, 0)
                yield from ((step, low, high) for step in _unknowns_in(steps))
                yield total, low * len(successors), high * len(successors)

    def _hull(self, values: Sequence[Value]) -> tuple[float, float]:
        """The least and the greatest that any of them can be."""
        spans = list(map(self.span, values))
        return min((low for low, _ in spans), default=1), max((high for _, high in spans), default=0)

    def _size(self, value: Value) -> float:
        return max(map(abs, self.span(value)))

    def _is_never_zero(self, value: Value) -> bool:
        low, high = self.span(value)
        return low > 0 or high < 0


def _indexes(terms: Sequence[Value], first: int) -> Iterator[Bound]:
    for term in terms:
        yield term, first, first + len(terms) - 1


def _never_positive(constraint: Checked) -> list[Parts]:
    """Sums that the constraint keeps at or below 0."""
    relation = constraint.name.rpartition("_")[2]
    match constraint.name, constraint.arguments:
        case "int_plus", [left, right, total]:
            return _in_relation([(1, left), (1, right), (-1, total)], "eq")
        case "int_abs", [operand, result]:
            return [[(1, operand), (-1, result)], [(-1, operand), (-1, result)], [(-1, result)]]
        case ("int_max", [*operands, result]) | ("array_int_maximum", [result, operands]):
            return [[(1, operand), (-1, result)] for operand in operands]
        case ("int_min", [*operands, result]) | ("array_int_minimum", [result, operands]):
            return [[(-1, operand), (1, result)] for operand in operands]
        case name, [factors, terms, bound] if "_lin_" in name and len(factors) == len(terms):
            return _in_relation([*zip(factors, terms, strict=True), (-1, bound)], relation)
        case name, [left, right] if name.startswith("int_"):
            return _in_relation([(1, left), (-1, right)], relation)
    return []


def _in_relation(parts: Parts, relation: str) -> list[Parts]:
    opposite: Parts = [(-factor, value) for factor, value in parts]
    sums: dict[str, list[Parts]] = {
        "eq": [parts, opposite],
        "le": [parts],
        "lt": [[*parts, (1, 1)]],
        "ge": [opposite],
        "gt": [[*opposite, (1, 1)]],
    }
    return sums.get(relation, [])


def declare(model: Model, name: str, domain: Domain) -> Expression:
    """One variable; or if it is too wide for that, the sum of two that are its digits in a large base."""
    size = max(-domain.low, domain.high) if domain else 0
    if size <= LARGEST_NUMBER:
        return model.int_var(name, domain)
    base = isqrt(size) + 1
    upper = model.int_var(f"{name} // {base}", range(domain.low // base, domain.high // base + 1))
    lower = model.int_var(f"{name} % {base}", range(base))
    whole = base * upper + lower
    model.add(Within(whole, domain))
    return whole

"""What each kind of expression means. This is the second opinion, so it imports nothing from `solvers`."""

import operator
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import combinations
from math import trunc
from typing import Any, TypeAlias

Numbers: TypeAlias = Sequence[int]

RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


def _div(dividend: int, divisor: int) -> int:
    return trunc(Fraction(dividend, divisor))


def _linear(values: Numbers, coefficients: Numbers, relation: str, bound: int) -> bool:
    total = sum(value * coefficient for value, coefficient in zip(values, coefficients, strict=True))
    return bool(RELATIONS[relation](total, bound))


def _table(values: Numbers, rows: Iterable[Sequence[int | None]], forbidden: bool) -> bool:
    matches = [all(entry is None or entry == value for entry, value in zip(row, values, strict=True)) for row in rows]
    return any(matches) != forbidden


def _is_permutation(values: Numbers) -> bool:
    return sorted(values) == list(range(len(values)))


def _circuit(successors: Numbers) -> bool:
    if not _is_permutation(successors) or any(node == after for node, after in enumerate(successors)):
        return False
    reached = set(successors[:1])
    for _ in successors:
        reached |= {successors[node] for node in reached}
    return len(reached) == len(successors)


def _inverse(forward: Numbers, backward: Numbers) -> bool:
    return _is_permutation(forward) and list(backward) == [forward.index(place) for place in range(len(forward))]


def _regular(
    values: Numbers, transitions: Sequence[tuple[str, int, str]], start: str, accepting: Sequence[str]
) -> bool:
    states = {start}
    for value in values:
        states = {new for old, read, new in transitions if old in states and read == value}
    return not states.isdisjoint(accepting)


def _no_overlap(starts: Numbers, durations: Numbers) -> bool:
    tasks = [range(start, start + duration) for start, duration in zip(starts, durations, strict=True)]
    shared = [range(max(one.start, other.start), min(one.stop, other.stop)) for one, other in combinations(tasks, 2)]
    return all(duration >= 0 for duration in durations) and not any(shared)


def _cumulative(starts: Numbers, durations: Numbers, demands: Numbers, capacity: int) -> bool:
    if any(amount < 0 for amount in [*durations, *demands, capacity]):
        return False
    tasks = [range(start, start + duration) for start, duration in zip(starts, durations, strict=True)]
    changes = [time for task in tasks for time in (task.start, task.stop)]
    loads = [sum(demand for task, demand in zip(tasks, demands, strict=True) if time in task) for time in changes]
    return all(load <= capacity for load in loads)


# Where one of these is undefined, it raises ZeroDivisionError or KeyError.
NUMBERS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "floordiv": operator.floordiv,
    "modulo": operator.mod,
    "div": _div,
    "mod": lambda dividend, divisor: dividend - divisor * _div(dividend, divisor),
    "power": operator.pow,
    "abs": abs,
    "negate": operator.neg,
    "sum": sum,
    "element": lambda entries, index: dict(enumerate(entries))[index],
    "minimum": min,
    "maximum": max,
}

CONDITIONS: dict[str, Callable[..., Any]] = {
    "compare": lambda left, relation, right: RELATIONS[relation](left, right),
    "within": lambda value, allowed: value in allowed,
    "is_one": lambda value: value == 1,
    "not": operator.not_,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "implies": lambda premise, conclusion: conclusion or not premise,
    "all": all,
    "any": any,
    "all_different": lambda values: all(one != other for one, other in combinations(values, 2)),
    "linear": _linear,
    "table": _table,
    "circuit": _circuit,
    "inverse": _inverse,
    "lex_less": lambda first, second, or_equal: first <= second if or_equal else first < second,
    "regular": _regular,
    "no_overlap": _no_overlap,
    "cumulative": _cumulative,
}

"""A model as plain data, with its answers by brute force.

This is the second opinion on what a Model means, so it imports nothing from `solvers`.
"""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import combinations, compress, product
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

Values: TypeAlias = tuple[int, ...]


# What each kind of expression means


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


def _no_overlap(starts: Numbers, durations: Numbers, present: Numbers | None = None) -> bool:
    starts, durations = _only_present([starts, durations], present)
    tasks = [range(start, start + duration) for start, duration in zip(starts, durations, strict=True)]
    shared = [range(max(one.start, other.start), min(one.stop, other.stop)) for one, other in combinations(tasks, 2)]
    return all(duration >= 0 for duration in durations) and not any(shared)


def _cumulative(
    starts: Numbers, durations: Numbers, demands: Numbers, capacity: int, present: Numbers | None = None
) -> bool:
    starts, durations, demands = _only_present([starts, durations, demands], present)
    if any(amount < 0 for amount in [*durations, *demands, capacity]):
        return False
    tasks = [range(start, start + duration) for start, duration in zip(starts, durations, strict=True)]
    changes = [time for task in tasks for time in (task.start, task.stop)]
    loads = [sum(demand for task, demand in zip(tasks, demands, strict=True) if time in task) for time in changes]
    return all(load <= capacity for load in loads)


def _only_present(columns: Sequence[Numbers], present: Numbers | None) -> list[Numbers]:
    return [column if present is None else list(compress(column, present)) for column in columns]


def _no_overlap_2d(xs: Numbers, ys: Numbers, widths: Numbers, heights: Numbers) -> bool:
    """Two rectangles overlap if they do along both axes."""
    if any(side < 0 for side in [*widths, *heights]):
        return False
    return all(
        _no_overlap([xs[i], xs[j]], [widths[i], widths[j]]) or _no_overlap([ys[i], ys[j]], [heights[i], heights[j]])
        for i, j in combinations(range(len(xs)), 2)
    )


def _global_cardinality(terms: Numbers, values: Numbers, counts: Numbers, ranges: Iterable[tuple[int, range]]) -> bool:
    are_exact = [terms.count(value) for value in values] == list(counts)
    return are_exact and all(terms.count(value) in allowed for value, allowed in ranges)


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
    "no_overlap_2d": _no_overlap_2d,
    "global_cardinality": _global_cardinality,
}


# The model


class Node:
    """An expression or a condition. An argument is a Node, a list of Nodes, or plain data that is no list."""

    def __init__(self, kind: str, *arguments: Any) -> None:
        self.kind = kind
        self.arguments = arguments

    def value(self, assignment: Sequence[int]) -> int | None:
        """Its value under an assignment. An undefined number is None, and a condition on one is false."""
        if self.kind == "variable":
            return int(assignment[self.arguments[0]])
        if self.kind == "constant":
            return int(self.arguments[0])
        undefined = 0 if self.kind in CONDITIONS else None
        values = []
        for argument in self.arguments:
            value = argument
            if isinstance(argument, Node):
                value = argument.value(assignment)
            elif isinstance(argument, list):
                value = [item.value(assignment) for item in argument]
            if value is None or (isinstance(value, list) and None in value):
                return undefined
            values.append(value)
        meaning = CONDITIONS.get(self.kind) or NUMBERS[self.kind]
        try:
            return int(meaning(*values))
        except (ZeroDivisionError, KeyError):
            return undefined

    def __repr__(self) -> str:
        if self.kind == "variable":
            return f"x{self.arguments[0]}"
        if self.kind == "constant":
            return str(self.arguments[0])
        return f"{self.kind}({', '.join(map(repr, self.arguments))})"


@dataclass
class Mirror:
    """The plain twin of a Model. A variable is its index in `domains`."""

    domains: list[Sequence[int]]
    candidates: list[Sequence[int]]  # the values to try: the domain, or what a constraint pins a wide one down to
    constraints: list[Node] = field(default_factory=list)
    outputs: list[int] | None = None
    hints: list[tuple[list[int], str, str]] = field(default_factory=list)
    restart: tuple[str, int] | None = None
    propagation: dict[int, str] = field(default_factory=dict)  # by the constraint's index
    sense: str | None = None
    objective: Node | None = None
    is_wide: bool = False  # it has large domains or coefficients, which some solvers must refuse

    def shown(self, assignment: Values) -> Values:
        """The values of the outputs."""
        return assignment if self.outputs is None else tuple(assignment[output] for output in self.outputs)

    @cached_property
    def assignments(self) -> list[Values]:
        """The values of all the variables, in each way that meets the constraints."""
        tried = product(*self.candidates)
        return [values for values in tried if all(constraint.value(values) for constraint in self.constraints)]

    @cached_property
    def solutions(self) -> set[Values]:
        return set(map(self.shown, self.assignments))

    @cached_property
    def scores(self) -> dict[Values, int]:
        """The best objective of each solution that has one."""
        scores: dict[Values, int] = {}
        for assignment in self.assignments:
            score = self.objective.value(assignment) if self.objective else None
            if score is not None:
                solution = self.shown(assignment)
                scores[solution] = self._best([score, scores.get(solution, score)])
        return scores

    @property
    def optimum(self) -> int | None:
        return self._best(list(self.scores.values())) if self.scores else None

    def _best(self, scores: Sequence[int]) -> int:
        return min(scores) if self.sense == "minimize" else max(scores)

    def __str__(self) -> str:
        lines = [f"x{variable} in {domain}" for variable, domain in enumerate(self.domains)]
        lines += map(repr, self.constraints)
        if self.outputs is not None:
            lines.append(f"output {self.outputs}")
        lines += [f"search {hint}" for hint in self.hints]
        if self.restart:
            lines.append(f"restart {self.restart}")
        if self.propagation:
            lines.append(f"propagation {self.propagation}")
        if self.objective:
            lines.append(f"{self.sense} {self.objective}")
        return "\n".join(lines)

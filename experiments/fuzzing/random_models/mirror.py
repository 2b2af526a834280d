"""A model as plain data, with its answers by brute force. It shares no code with the Model that it mirrors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any, TypeAlias

from experiments.fuzzing.random_models.meaning import CONDITIONS, NUMBERS

Values: TypeAlias = tuple[int, ...]


class Node:
    """An expression or a condition. An argument is a Node, a list of Nodes, or plain data that is no list."""

    def __init__(self, kind: str, *arguments: Any) -> None:
        self.kind = kind
        self.arguments = arguments

    def value(self, assignment: Sequence[int]) -> int | None:
        """None where it is undefined. A condition is then false instead."""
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
    """Variables are indexes."""

    domains: list[Sequence[int]]
    candidates: list[Sequence[int]]  # the values to try: the domain, or what a constraint pins a wide one down to
    constraints: list[Node] = field(default_factory=list)
    outputs: list[int] | None = None
    hints: list[tuple[list[int], str, str]] = field(default_factory=list)
    sense: str | None = None
    objective: Node | None = None
    is_wide: bool = False  # if so, a solver that lists every value may have to refuse it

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
        if self.objective:
            lines.append(f"{self.sense} {self.objective}")
        return "\n".join(lines)

"""Backtracking search: choose a variable, try a value, infer what follows, and undo.

order      which variable is next: as declared, or the one with the minimum remaining values
values     which value is first: the smallest, or the least constraining value
inference  what follows a placement: nothing, forward checking, or maintained arc consistency
"""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, TypeAlias

from solvers.backends.backtracking.rules import Rule, rules_for
from solvers.backends.backtracking.state import State
from solvers.interface import Search
from solvers.modelling.flat import FlatModel
from solvers.problem import Solution

Order: TypeAlias = Literal["static", "mrv"]
Values: TypeAlias = Literal["static", "lcv"]
Inference: TypeAlias = Literal["none", "forward", "mac"]


class Choice(NamedTuple):
    variable: int
    untried: list[int]  # the next value to try is last
    width: int


class BacktrackingSearch(Search):
    def __init__(self, model: FlatModel, order: Order, values: Values, inference: Inference) -> None:
        self.order, self.values, self.inference = order, values, inference
        self.state = State(model.domains)
        self.rules_on: list[list[Rule]] = [[] for _ in model.domains]
        for constraint in model.constraints:
            for rule in rules_for(constraint):
                for variable in rule.variables:
                    self.rules_on[variable].append(rule)
        # Givens go first in every order, so that each later value is checked against them.
        self.variables = sorted(range(len(model.domains)), key=lambda v: len(model.domains[v]) > 1)
        self.choices: list[Choice] = []  # the stack that recursion would keep, with no limit on its depth
        self.nodes = self.backtracks = 0

    def solutions(self) -> Iterator[Solution]:
        try:
            yield from self.search()
        finally:
            self.statistics.update(nodes=self.nodes, checks=self.state.checks, backtracks=self.backtracks)

    def search(self) -> Iterator[Solution]:
        assigned = self.state.assigned
        if self.inference == "mac" and not self.propagate(self.variables):
            return
        self.choices.append(self.choose())
        while self.choices:
            variable, untried, _ = self.choices[-1]
            if variable in assigned:
                self.remove(variable)
            if not untried:
                self.choices.pop()
            elif self.objection(variable, value := untried.pop()) is None:
                self.place(variable, value)
                if not self.infer(variable):
                    continue
                if len(assigned) == len(self.variables):
                    yield tuple([assigned[variable] for variable in range(len(assigned))])
                else:
                    self.choices.append(self.choose())

    def choose(self) -> Choice:
        domains, assigned = self.state.domains, self.state.assigned
        if self.order == "static":
            variable = self.variables[len(assigned)]
        else:
            variable = min([(len(domains[v]), v) for v in self.variables if v not in assigned])[1]
        values = sorted(domains[variable])
        if self.values == "lcv" and len(values) > 1:
            values.sort(key=lambda value: -self.values_left_after(variable, value))
        return Choice(variable, values[::-1], len(values))

    def values_left_after(self, variable: int, value: int) -> int:
        if not all(rule.allows(self.state, variable, value) for rule in self.rules_on[variable]):
            return 0
        self.state.assign(variable, value)
        left = sum(map(len, self.state.domains)) if self.forward_check(variable) else 0
        self.state.undo()
        return left

    def objection(self, variable: int, value: int) -> Rule | None:
        """A rule that forbids this value. With inference there is none: such values are already gone."""
        if self.inference == "none":
            for rule in self.rules_on[variable]:
                if not rule.allows(self.state, variable, value):
                    return rule
        return None

    def place(self, variable: int, value: int) -> None:
        self.nodes += 1
        self.state.assign(variable, value)

    def remove(self, variable: int) -> None:
        self.backtracks += 1
        self.state.undo()

    def infer(self, variable: int) -> bool:
        """Prune after a placement. False means that it leads to a dead end."""
        if self.inference == "forward":
            return self.forward_check(variable)
        return self.inference == "none" or self.propagate([variable])

    def forward_check(self, variable: int) -> bool:
        return all(rule.prune(self.state, variable) for rule in self.rules_on[variable])

    def propagate(self, changed: Iterable[int]) -> bool:
        """AC-3: forward check from every variable whose domain shrinks, until none does."""
        queue, trail = deque(changed), self.state.trail
        while queue:
            mark = len(trail)
            if not self.forward_check(queue.popleft()):
                return False
            for variable, _ in trail[mark:]:
                if variable not in queue:
                    queue.append(variable)
        return True

    def progress(self) -> float:
        done, share = 0.0, 1.0
        for _, untried, width in self.choices[:]:
            share /= width
            done += share * max(0, width - len(untried) - 1)
        return done

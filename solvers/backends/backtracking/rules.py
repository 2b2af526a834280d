"""One rule for each kind of constraint: how to check a value, and how to prune the other domains."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from solvers.backends.backtracking.state import State
from solvers.flat import AllDifferent, Circuit, Clause, ForbiddenTable, Linear, Product, Table


class Rule(ABC):
    """A constraint as the search uses it."""

    variables: tuple[int, ...]

    @abstractmethod
    def allows(self, state: State, variable: int, value: int) -> bool:
        """Whether `variable` can take `value`, given what is assigned. Exact for the last variable."""

    @abstractmethod
    def prune(self, state: State, changed: int) -> bool:
        """Remove the values that the domain of `changed` now rules out. False at a dead end.

        Once all variables but one are assigned, only values that satisfy the rule are left for that one.
        """


class AllDifferentRule(Rule):
    """A value that one term has taken is gone from the others."""

    def __init__(self, constraint: AllDifferent) -> None:
        self.variables = constraint.variables
        self.offsets = dict(zip(constraint.variables, constraint.offsets, strict=True))

    def allows(self, state: State, variable: int, value: int) -> bool:
        rival, checks = self.rival(state.assigned, variable, value)
        state.checks += checks
        return rival is None

    def rival(self, assigned: Mapping[int, int], variable: int, value: int) -> tuple[int | None, int]:
        """The assigned variable whose term already has this term's value, and how many were looked at."""
        taken = value + self.offsets[variable]
        checks = 0
        for other, offset in self.offsets.items():
            if other in assigned:
                checks += 1
                if assigned[other] + offset == taken:
                    return other, checks
        return None, checks

    def prune(self, state: State, changed: int) -> bool:
        domains = state.domains
        if len(domains[changed]) > 1:
            return True
        taken = min(domains[changed]) + self.offsets[changed]
        state.checks += len(self.offsets) - 1
        for other, offset in self.offsets.items():
            clashes = taken - offset in domains[other] and other != changed
            if clashes and not state.narrow(other, domains[other] - {taken - offset}):
                return False
        return True


class TableRule(Rule):
    """A value stays only if it is in a row whose other values are all still possible."""

    def __init__(self, constraint: Table) -> None:
        self.variables = constraint.variables
        self.rows_with: dict[tuple[int, int], list[tuple[int, ...]]] = {}
        for row in constraint.rows:
            for choice in zip(self.variables, row, strict=True):
                self.rows_with.setdefault(choice, []).append(row)

    def live_rows(self, state: State, variable: int, value: int) -> list[tuple[int, ...]]:
        rows = self.rows_with.get((variable, value), [])
        domains = [state.domains[other] for other in self.variables]
        state.checks += len(rows)
        return [row for row in rows if all(map(frozenset.__contains__, domains, row))]

    def allows(self, state: State, variable: int, value: int) -> bool:
        return bool(self.live_rows(state, variable, value))

    def prune(self, state: State, changed: int) -> bool:
        rows = [row for value in state.domains[changed] for row in self.live_rows(state, changed, value)]
        return all(
            state.narrow(variable, frozenset(row[place] for row in rows))
            for place, variable in enumerate(self.variables)
        )


class ClauseRule(Rule):
    """If only one variable can still have its wanted value, it must."""

    def __init__(self, constraint: Clause) -> None:
        self.variables = constraint.variables
        self.wanted = dict(constraint.parts)

    def hopeful(self, state: State) -> list[int]:
        state.checks += 1
        return [variable for variable, value in self.wanted.items() if value in state.domains[variable]]

    def allows(self, state: State, variable: int, value: int) -> bool:
        return value == self.wanted[variable] or any(other != variable for other in self.hopeful(state))

    def prune(self, state: State, changed: int) -> bool:
        hopeful = self.hopeful(state)
        if len(hopeful) == 1:
            return state.narrow(hopeful[0], frozenset([self.wanted[hopeful[0]]]))
        return bool(hopeful)


class LastVariableRule(Rule):
    """For any constraint that can be tested: wait until one variable is open, then try each of its values."""

    def __init__(self, constraint: Linear | Product | ForbiddenTable) -> None:
        self.variables = constraint.variables
        self.holds = constraint.holds

    def fixed_values(self, state: State) -> dict[int, int]:
        return {variable: min(state.domains[variable]) for variable in self.variables if state.is_fixed(variable)}

    def allows(self, state: State, variable: int, value: int) -> bool:
        values = self.fixed_values(state) | {variable: value}
        state.checks += 1
        return len(values) < len(self.variables) or self.holds(values)

    def prune(self, state: State, changed: int) -> bool:
        values = self.fixed_values(state)
        if len(values) < len(self.variables) - 1:
            return True
        last = next((variable for variable in self.variables if variable not in values), self.variables[0])
        state.checks += len(state.domains[last])
        return state.narrow(last, self.values_for(last, state.domains[last], values))

    def values_for(self, last: int, domain: frozenset[int], values: dict[int, int]) -> frozenset[int]:
        return frozenset([value for value in domain if self.holds(values | {last: value})])


class NoSubtourRule(Rule):
    """Following the successors never closes a cycle that leaves a node out."""

    def __init__(self, constraint: Circuit) -> None:
        self.variables = constraint.variables
        self.node_of = {variable: node for node, variable in enumerate(self.variables)}

    def follow(self, state: State, node: int) -> tuple[int, int]:
        """Where the assigned successors lead from `node`, and how many nodes that chain has."""
        length = 1
        while self.variables[node] in state.assigned and length <= len(self.variables):
            node = state.assigned[self.variables[node]]
            length += 1
        return node, length

    def allows(self, state: State, variable: int, value: int) -> bool:
        state.checks += 1
        end, length = self.follow(state, value)
        return end != self.node_of[variable] or length == len(self.variables)

    def prune(self, state: State, changed: int) -> bool:
        if changed not in state.assigned:
            return True
        last = self.variables[self.follow(state, self.node_of[changed])[0]]
        if last in state.assigned:  # the whole circuit is closed
            return True
        return state.narrow(last, frozenset([v for v in state.domains[last] if self.allows(state, last, v)]))

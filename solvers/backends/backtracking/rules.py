"""One rule for each kind of constraint: how to check a value, and how to prune the other domains."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from solvers.backends.backtracking.state import State
from solvers.errors import unknown_kind
from solvers.modelling.flat import AllDifferent, Circuit, Constraint, Linear, Table


class Rule(ABC):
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
    def __init__(self, constraint: AllDifferent) -> None:
        self.variables = constraint.variables
        self.offsets = dict(zip(constraint.variables, constraint.offsets, strict=True))

    def allows(self, state: State, variable: int, value: int) -> bool:
        rival, checks = self.rival(state.assigned, variable, value)
        state.checks += checks
        return rival is None

    def rival(self, assigned: Mapping[int, int], variable: int, value: int) -> tuple[int | None, int]:
        """The assigned variable whose term already has this term's value, and how many were looked at."""
        taken, checks = value + self.offsets[variable], 0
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


class AtMostRule(Rule):
    """A weighted sum is at most a bound. An equation is two of these."""

    def __init__(self, constraint: Linear, sign: int) -> None:
        self.variables, self.bound = constraint.variables, sign * constraint.bound
        self.weights = {v: sign * c for v, c in zip(self.variables, constraint.coefficients, strict=True)}

    def least(self, state: State, variable: int) -> int:
        """The least that `variable` can add to the sum."""
        weight = self.weights[variable]
        return weight * (min if weight > 0 else max)(state.domains[variable])

    def allows(self, state: State, variable: int, value: int) -> bool:
        state.checks += 1
        others = sum(self.least(state, other) for other in self.variables if other != variable)
        return others + self.weights[variable] * value <= self.bound

    def prune(self, state: State, changed: int) -> bool:
        least = {variable: self.least(state, variable) for variable in self.variables}
        slack = self.bound - sum(least.values())
        for variable, weight in self.weights.items():
            if variable not in state.assigned:
                domain, most = state.domains[variable], least[variable] + slack
                state.checks += len(domain)
                if not state.narrow(variable, frozenset([value for value in domain if weight * value <= most])):
                    return False
        return slack >= 0


class NoSubtourRule(Rule):
    """Following the successors never closes a cycle that leaves a node out."""

    def __init__(self, constraint: Circuit) -> None:
        self.variables = constraint.variables
        self.node_of = {variable: node for node, variable in enumerate(self.variables)}

    def follow(self, state: State, node: int) -> tuple[int, int]:
        """Where the assigned successors lead from `node`, and how many nodes that chain has."""
        length = 1
        while self.variables[node] in state.assigned and length <= len(self.variables):
            node, length = state.assigned[self.variables[node]], length + 1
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


def rules_for(constraint: Constraint) -> list[Rule]:
    match constraint:
        case AllDifferent():
            return [AllDifferentRule(constraint)]
        case Table():
            return [TableRule(constraint)]
        case Linear():
            return [AtMostRule(constraint, sign) for sign in ((1, -1) if constraint.exact else (1,))]
        case Circuit():
            return [AllDifferentRule(constraint.all_different()), NoSubtourRule(constraint)]
        case _:
            raise unknown_kind(constraint)

"""The rules for sums and products."""

from collections.abc import Iterable

from solvers.backends.backtracking.rules import LastVariableRule, Rule
from solvers.backends.backtracking.state import State
from solvers.flat import Linear, Product, Reified


class AtMostRule(Rule):
    """A weighted sum is at most a bound. An equation is two of these."""

    def __init__(self, parts: Iterable[tuple[int, int]], bound: int) -> None:
        self.weights = dict(parts)
        self.variables = tuple(self.weights)
        self.bound = bound

    def least(self, state: State, variable: int) -> int:
        """The least that `variable` can add to the sum."""
        weight = self.weights[variable]
        best_end = min if weight > 0 else max
        return weight * best_end(state.domains[variable])

    def is_within_reach(self, state: State) -> bool:
        state.checks += 1
        return sum(self.least(state, variable) for variable in self.variables) <= self.bound

    def allows(self, state: State, variable: int, value: int) -> bool:
        state.checks += 1
        others = sum(self.least(state, other) for other in self.variables if other != variable)
        return others + self.weights[variable] * value <= self.bound

    def prune(self, state: State, changed: int) -> bool:
        least = {variable: self.least(state, variable) for variable in self.variables}
        slack = self.bound - sum(least.values())
        for variable, weight in self.weights.items():
            if variable not in state.assigned:
                domain = state.domains[variable]
                most = least[variable] + slack
                state.checks += len(domain)
                if not state.narrow(variable, frozenset([value for value in domain if weight * value <= most])):
                    return False
        return slack >= 0


def rules_for_sum(linear: Linear) -> list[Rule]:
    if linear.relation == "!=":
        return [LastVariableRule(linear)]
    at_most = AtMostRule(linear.parts, linear.bound)
    if linear.relation == "<=":
        return [at_most]
    return [at_most, AtMostRule([(variable, -weight) for variable, weight in linear.parts], -linear.bound)]


class ReifiedRule(Rule):
    """A fixed flag puts the sum or its opposite in force. An open flag loses a value whose side cannot hold."""

    def __init__(self, constraint: Reified) -> None:
        self.variables = constraint.variables
        self.flag = constraint.flag
        self.linear = constraint.linear
        self.sides = [rules_for_sum(self.linear.negated()), rules_for_sum(self.linear)]  # by the flag's value

    def possible(self, state: State) -> frozenset[int]:
        """The values of the flag that the sum's bounds leave."""
        state.checks += 1
        ends = [sorted(weight * end(state.domains[v]) for end in (min, max)) for v, weight in self.linear.parts]
        low = sum(least for least, _ in ends)
        high = sum(most for _, most in ends)
        bound = self.linear.bound
        if self.linear.relation == "<=":
            return frozenset([int(high <= bound), int(low <= bound)])
        if self.linear.coefficients == (1,) and bound not in state.domains[self.linear.variables[0]]:
            return frozenset([0])
        return frozenset([int(low == bound == high), int(low <= bound <= high)])

    def allows(self, state: State, variable: int, value: int) -> bool:
        if variable == self.flag:
            return value in self.possible(state)
        sides = [self.sides[flag] for flag in state.domains[self.flag]]
        return any(all(rule.allows(state, variable, value) for rule in side) for side in sides)

    def prune(self, state: State, changed: int) -> bool:
        flags = state.domains[self.flag]
        if len(flags) > 1:
            return state.narrow(self.flag, flags & self.possible(state))
        return all(rule.prune(state, changed) for rule in self.sides[min(flags)])


class ProductRule(LastVariableRule):
    """Once both factors are known, the result is worked out and not searched for."""

    def __init__(self, constraint: Product) -> None:
        super().__init__(constraint)
        self.product = constraint

    def values_for(self, last: int, domain: frozenset[int], values: dict[int, int]) -> frozenset[int]:
        if last == self.product.result:
            return domain & {values[self.product.left] * values[self.product.right]}
        return super().values_for(last, domain, values)

"""The state of the search, and one rule for each kind of constraint.

A rule does two things: it checks one value against what is assigned, and it prunes the other variables' domains.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence

from solvers.flat import AllDifferent, Circuit, Clause, ForbiddenTable, Linear, Product, Reified, Table


class State:
    """The domains, the assignments, and a trail of their changes."""

    def __init__(self, domains: Iterable[Iterable[int]]) -> None:
        self.domains = [frozenset(domain) for domain in domains]  # the values each variable may still take
        self.assigned: dict[int, int] = {}
        self.trail: list[tuple[int, frozenset[int]]] = []  # (variable, its domain before a change)
        self.marks: list[int] = []  # the trail's length before each assignment
        self.checks = 0  # values and rows tested against a constraint

    def is_fixed(self, variable: int) -> bool:
        """Whether it has one value left, assigned or not."""
        return len(self.domains[variable]) == 1

    def narrow(self, variable: int, kept: frozenset[int]) -> bool:
        """Shrink a domain to its subset `kept`. False means that nothing is left."""
        if len(kept) < len(self.domains[variable]):
            self.trail.append((variable, self.domains[variable]))
            self.domains[variable] = kept
        return bool(kept)

    def narrowed_since(self, mark: int) -> list[int]:
        """The variables whose domains have shrunk since the trail was this long."""
        return [variable for variable, _ in self.trail[mark:]]

    def assign(self, variable: int, value: int) -> None:
        self.marks.append(len(self.trail))
        self.assigned[variable] = value
        self.narrow(variable, frozenset((value,)))

    def undo(self) -> None:
        """Take back the latest assignment, and all the narrowing since."""
        self.assigned.popitem()
        for _ in range(len(self.trail) - self.marks.pop()):
            variable, domain = self.trail.pop()
            self.domains[variable] = domain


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


class ArcRule(Rule):
    """The arcs into one variable: a value of another is removed if it clashes with every value that this one has left.

    A textbook gives two rows of N-Queens one constraint, "no attack", where a model has three all-differents. A square
    can lose its last support to the three together, although each of them alone would leave it one.
    """

    def __init__(self, variable: int, all_differents: Sequence[AllDifferentRule]) -> None:
        self.variables = (variable,)
        self.all_differents = all_differents

    def allows(self, state: State, variable: int, value: int) -> bool:
        return True  # The all-differents check a value themselves.

    def clashes(self, state: State, variable: int, value: int) -> set[tuple[int, int]]:
        """The other variables' values that this one would rule out."""
        pairs = {
            (other, value + rule.offsets[variable] - offset)
            for rule in self.all_differents
            for other, offset in rule.offsets.items()
            if other != variable
        }
        state.checks += len(pairs)
        return pairs

    def prune(self, state: State, changed: int) -> bool:
        domain = state.domains[changed]
        # A value clashes with at most one of these for each all-different, so among more it always has a support.
        if not 1 < len(domain) <= len(self.all_differents):
            return True
        unsupported = set.intersection(*(self.clashes(state, changed, value) for value in domain))
        return all(state.narrow(other, state.domains[other] - {value}) for other, value in sorted(unsupported))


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
    """Unit propagation: if only one variable can still have its wanted value, it gets that value."""

    def __init__(self, constraint: Clause) -> None:
        self.variables = constraint.variables
        self.wanted = dict(constraint.parts)

    def candidates(self, state: State) -> list[int]:
        """The variables that can still have their wanted values."""
        state.checks += 1
        return [variable for variable, value in self.wanted.items() if value in state.domains[variable]]

    def allows(self, state: State, variable: int, value: int) -> bool:
        return value == self.wanted[variable] or any(other != variable for other in self.candidates(state))

    def prune(self, state: State, changed: int) -> bool:
        candidates = self.candidates(state)
        if len(candidates) == 1:
            return state.narrow(candidates[0], frozenset([self.wanted[candidates[0]]]))
        return bool(candidates)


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
    """A flag says whether a linear constraint holds.

    Once the flag is fixed, the constraint or its negation is enforced. Until then, the flag loses any value that the
    sum's bounds rule out.
    """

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

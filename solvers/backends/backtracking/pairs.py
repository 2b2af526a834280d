"""Joins all that a model says of two variables into one constraint between them, as a textbook has it.

`abs(x - y) != 2` reaches the search as several rules, tied together by helper variables. They look at bounds, so they
miss values that plainly break it. And a value may have a support in each of two constraints, but none in both at once.
"""

from collections.abc import Iterator, Sequence

from solvers.backends.backtracking.rules import AllDifferentRule, AtMostRule, ClauseRule, Rule, State, TableRule
from solvers.flat import FlatModel

_MOST_HELPERS = 8  # in one expression
_MOST_PAIRS = 2500  # of values. Past that, looking for supports costs more than it saves.


class PairRule(Rule):
    """A value stays only if the other variable has one with which all the `parts` can hold."""

    def __init__(self, pair: tuple[int, ...], parts: Sequence[Rule], helpers: Sequence[int], trial: State) -> None:
        self.variables = pair
        self.parts = parts
        self.helpers = helpers
        self._trial = trial  # has the domains as they were stated, so that an answer holds for the whole search
        self._known: dict[tuple[int, int], bool] = {}

    def fits(self, state: State, variable: int, value: int, other_value: int) -> bool:
        """Whether `variable` can take `value` while the other takes `other_value`."""
        state.checks += 1
        values = (value, other_value) if variable == self.variables[0] else (other_value, value)
        if values not in self._known:
            for each, its_value in zip(self.variables, values, strict=True):
                self._trial.assign(each, its_value)
            self._known[values] = self._can_hold()
            self._trial.undo()
            self._trial.undo()
        return self._known[values]

    def _can_hold(self) -> bool:
        """Work the helpers out from the two values, until nothing changes or a part fails."""
        trial = self._trial
        first, second = self.variables
        changes = -1
        while changes < len(trial.trail):
            changes = len(trial.trail)
            for part in self.parts:
                if isinstance(part, AllDifferentRule) and first in part.offsets and second in part.offsets:
                    if part.rival({first: trial.assigned[first]}, second, trial.assigned[second])[0] is not None:
                        return False
                elif not all(part.prune(trial, variable) for variable in part.variables):
                    return False
        return True

    def other_than(self, variable: int) -> int:
        return self.variables[variable == self.variables[0]]

    def allows(self, state: State, variable: int, value: int) -> bool:
        other = self.other_than(variable)
        return other not in state.assigned or self.fits(state, variable, value, state.assigned[other])

    def prune(self, state: State, changed: int) -> bool:
        other = self.other_than(changed)
        supports = state.domains[changed]
        kept = [value for value in state.domains[other] if any(self.fits(state, other, value, s) for s in supports)]
        return state.narrow(other, frozenset(kept))


def pair_rules(model: FlatModel, rules_on: Sequence[Sequence[Rule]], joins: bool) -> Iterator[PairRule]:
    """One rule for each two outputs that an expression relates; and if it `joins`, that several constraints do."""
    outputs = set(model.outputs)
    parts_of: dict[tuple[int, ...], list[Rule]] = {}
    for scope, parts in _expressions(rules_on, outputs):
        if len(scope) == 2 and len(model.domains[scope[0]]) * len(model.domains[scope[1]]) <= _MOST_PAIRS:
            parts_of.setdefault(scope, []).extend(parts)
    trial = State(model.domains if parts_of else ())
    for (first, second), parts in parts_of.items():
        helpers = sorted({variable for part in parts for variable in part.variables} - outputs)
        if joins:
            parts += [rule for rule in rules_on[first] if _keeps_apart(rule, second) and rule not in parts]
        # ArcRule joins all-differents at less cost, and these three kinds are arc consistent on their own.
        is_covered = all(isinstance(part, AllDifferentRule) for part in parts)
        is_covered |= len(parts) == 1 and isinstance(parts[0], TableRule | AtMostRule | ClauseRule)
        if helpers or (joins and not is_covered):
            yield PairRule((first, second), parts, helpers, trial)


def _keeps_apart(rule: Rule, variable: int) -> bool:
    return isinstance(rule, AllDifferentRule) and variable in rule.offsets


def _expressions(rules_on: Sequence[Sequence[Rule]], outputs: set[int]) -> Iterator[tuple[tuple[int, ...], list[Rule]]]:
    """Each group of rules that a few helpers tie together, after the outputs that it is about."""
    seen: set[Rule] = set()
    for start in (rule for rules in rules_on for rule in rules if rule not in seen):
        seen.add(start)
        group = [start]
        variables: set[int] = set()
        for rule in group:
            for helper in sorted(set(rule.variables) - variables - outputs):
                group += [other for other in rules_on[helper] if other not in seen]
                seen.update(rules_on[helper])
            variables.update(rule.variables)
        if len(variables - outputs) <= _MOST_HELPERS:
            yield tuple(sorted(variables & outputs)), group

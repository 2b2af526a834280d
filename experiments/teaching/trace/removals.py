"""What inference removes, by which rule, and which removals explain a dead end."""

from collections.abc import Collection, Iterable, Sequence
from itertools import groupby
from typing import cast

from experiments.teaching.trace.narrator import Narrator
from experiments.teaching.trace.steps import DeadEnd, Pair, Removal, Standing
from solvers.backends.backtracking.rules import AllDifferentRule, Rule
from solvers.backends.backtracking.search import BacktrackingSearch, Taken, rules_for
from solvers.backends.backtracking.state import State


class RemovalLog:
    """Wraps the `prune` of each of a search's rules."""

    def __init__(self, search: BacktrackingSearch, narrator: Narrator, givens: Collection[int]) -> None:
        self._narrator = narrator
        self._givens = givens
        self.removals: list[Removal] = []
        self.dead_end: DeadEnd | None = None
        # The search lists each variable's rules in the order of their constraints.
        rules_on = [iter(rules) for rules in search.rules_on]
        for number, constraint in enumerate(narrator.model.constraints):
            for twin in rules_for(cast("Taken", constraint)):
                [rule] = {next(rules_on[variable]) for variable in twin.variables}
                narrator.constraint_of[rule] = number
                self._wrap(rule)

    def clear(self) -> None:
        self.removals = []
        self.dead_end = None

    def _wrap(self, rule: Rule) -> None:
        prune = rule.prune

        def logged(state: State, changed: int) -> bool:
            mark = len(state.trail)
            domain = state.domains[changed]
            alive = prune(state, changed)
            # Read backwards, the trail leaves each variable with its domain from before the rule ran.
            before = dict(reversed(state.trail[mark:]))
            unplaced = [variable for variable in before if variable not in state.assigned]
            pairs = tuple((v, value) for v in unplaced for value in sorted(before[v] - state.domains[v]))
            if pairs:
                value = min(domain) if len(domain) == 1 else None
                removal = Removal(rule, changed, self._standing(state, changed), value, pairs)
                self.removals[-1:] = merged([*self.removals[-1:], removal], self._narrator)
            if not alive:
                self.dead_end = DeadEnd(rule, next((v for v in unplaced if not state.domains[v]), None))
            return alive

        vars(rule)["prune"] = logged

    def _standing(self, state: State, variable: int) -> Standing:
        if variable in self._givens:
            return "given"
        return "placed" if variable in state.assigned else "open"


def merged(removals: Iterable[Removal], narrator: Narrator) -> list[Removal]:
    """Neighbours that have the same cause in words, as one."""
    runs = [list(run) for _, run in groupby(removals, narrator.cause)]
    return [run[0]._replace(pairs=tuple(pair for removal in run for pair in removal.pairs)) for run in runs]


def explained(
    dead_end: DeadEnd, narrator: Narrator, latest: Sequence[Removal], earlier: Iterable[Removal] = ()
) -> DeadEnd:
    """With its chain: all that the emptied variable lost, and whichever of the `latest` removals led to that."""
    failed = set(dead_end.rule.variables) if dead_end.emptied is None else {dead_end.emptied}
    needed = set(failed)
    chain: list[Removal] = []
    for removal in reversed(latest):
        if kept := _only(removal, needed):
            chain[:0] = kept
            # An all-different acts on its source alone. Any other rule looks at all its variables.
            needed.update([removal.source] if isinstance(removal.rule, AllDifferentRule) else removal.rule.variables)
    if dead_end.emptied is not None:
        chain[:0] = [kept._replace(is_old=True) for removal in earlier for kept in _only(removal, failed)]
    return dead_end._replace(chain=tuple(merged(chain, narrator)))


def _only(removal: Removal, variables: set[int]) -> list[Removal]:
    pairs = tuple(pair for pair in removal.pairs if pair[0] in variables)
    return [removal._replace(pairs=pairs)] if pairs else []


def not_yet(removals: Iterable[Removal], gone: set[Pair]) -> tuple[Removal, ...]:
    """What the removals add to `gone`, which is brought up to date."""
    fresh = []
    for removal in removals:
        if pairs := tuple(pair for pair in removal.pairs if pair not in gone):
            fresh.append(removal._replace(pairs=pairs))
            gone.update(pairs)
    return tuple(fresh)

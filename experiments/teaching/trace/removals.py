"""What inference removes and why, and which of those removals explain a dead end."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from experiments.teaching.trace.narrator import Narrator
from experiments.teaching.trace.steps import DeadEnd, Pair, Removal, Standing, Trace
from solvers.backends.backtracking.pairs import PairRule
from solvers.backends.backtracking.rules import AllDifferentRule, ArcRule, Rule, State
from solvers.backends.backtracking.search import BacktrackingSearch

_MOST_SUPPORTS = 8  # values that a reason lists as left


class RemovalLog:
    """Records what inference removes, by wrapping the `prune` of each of a search's rules.

    What the trace's helpers lose is not recorded. Its cause is passed on to whatever they then rule out.
    """

    def __init__(self, search: BacktrackingSearch, narrator: Narrator, trace: Trace) -> None:
        self._narrator = narrator
        self._state = search.state
        self._givens = trace.givens
        self._helpers = trace.helpers
        self._causes: dict[tuple[int, frozenset[int]], Removal] = {}  # why a helper came to have a domain
        self.removals: list[Removal] = []
        self.dead_end: DeadEnd | None = None
        narrator.constraint_of |= search.constraint_of
        for rule in {rule for rules in search.rules_on for rule in rules}:
            self._wrap(rule)

    def clear(self) -> None:
        self.removals = []
        self.dead_end = None

    def _wrap(self, rule: Rule) -> None:
        prune = rule.prune

        def logged(state: State, changed: int) -> bool:
            mark = len(state.trail)
            alive = prune(state, changed)
            # A PairRule also runs its parts, on a state of its own.
            if state is self._state and (len(state.trail) > mark or not alive):
                # Read backwards, the trail leaves each variable with its domain from before the rule ran.
                self._log(rule, changed, dict(reversed(state.trail[mark:])), alive)
            return alive

        vars(rule)["prune"] = logged

    def _log(self, rule: Rule, changed: int, before: dict[int, frozenset[int]], alive: bool) -> None:
        state = self._state
        cause = self._cause(rule, changed, before)
        unplaced = [variable for variable in before if variable not in state.assigned]
        for helper in self._helpers.intersection(unplaced):
            # Its domain is the work of this cause, and of all that narrowed it before.
            earlier = self._causes.get((helper, before[helper]), cause)
            at_first = self._narrator.stated.narrowed_by.get(helper, ())
            constraints = tuple(sorted({*cause.constraints, *earlier.constraints, *at_first}))
            self._causes[helper, state.domains[helper]] = cause._replace(constraints=constraints)
        shown = [variable for variable in unplaced if variable not in self._helpers]
        pairs = [
            (variable, value) for variable in shown for value in sorted(before[variable] - state.domains[variable])
        ]
        for constraints, run in groupby(pairs, lambda pair: self._fewest(cause.constraints, pair, before)):
            removal = cause._replace(pairs=tuple(run), constraints=constraints)
            self.removals[-1:] = merged([*self.removals[-1:], removal], self._narrator)
        if not alive:
            emptied = next((variable for variable in shown if not state.domains[variable]), None)
            causes = [
                self._causes[helper, frozenset()]
                for helper in unplaced
                if helper not in shown and not state.domains[helper]
            ]
            self.dead_end = DeadEnd(rule, emptied, (causes or [cause])[0].constraints)

    def _cause(self, rule: Rule, changed: int, before: dict[int, frozenset[int]]) -> Removal:
        """A removal with no values yet, which says what set the rule off and which stated constraints are behind it."""
        domains = self._state.domains
        domain = before.get(changed, domains[changed])
        parts = [rule]
        if isinstance(rule, ArcRule):
            parts = [part for part in rule.all_differents if not before.keys().isdisjoint(part.variables)]
        constraints = {number for part in parts for number in self._narrator.statements_of(part)}
        for helper in self._helpers.intersection(_looked_at(rule, changed)):
            constraints.update(self._narrator.stated.narrowed_by.get(helper, ()))
            if earlier := self._causes.get((helper, before.get(helper, domains[helper]))):
                constraints.update(earlier.constraints)
        cause = Removal(rule, changed, "open", None, (), tuple(sorted(constraints)))
        if changed in self._helpers:
            first = self._causes.get((changed, domain), cause)
            return cause._replace(source=first.source, standing=first.standing, value=first.value)
        if len(domain) == 1:
            return cause._replace(standing=self._standing(changed), value=min(domain))
        is_arc = isinstance(rule, ArcRule | PairRule) and len(domain) <= _MOST_SUPPORTS
        return cause._replace(left=tuple(sorted(domain))) if is_arc else cause

    def _fewest(self, constraints: tuple[int, ...], pair: Pair, before: dict[int, frozenset[int]]) -> tuple[int, ...]:
        """Constraints that share variables may act together, but often one of them is enough to rule a value out."""
        if len(constraints) == 1 or self._narrator.view != "model":
            return constraints
        variable, value = pair
        before = before | {variable: frozenset([value])}
        domains = [before.get(each, domain) for each, domain in enumerate(self._state.domains)]
        fixed = {each: min(domain) for each, domain in enumerate(domains) if len(domain) == 1}
        stated = self._narrator.stated
        return stated.broken_by(fixed, constraints) or stated.hopeless(domains, constraints) or constraints

    def _standing(self, variable: int) -> Standing:
        if variable in self._givens:
            return "given"
        return "placed" if variable in self._state.assigned else "open"


def _looked_at(rule: Rule, changed: int) -> tuple[int, ...]:
    """An all-different, or a pair, acts on the changed variable alone. Any other rule looks at all its variables."""
    return (changed,) if isinstance(rule, AllDifferentRule | PairRule) else rule.variables


def merged(removals: Iterable[Removal], narrator: Narrator) -> list[Removal]:
    """The removals, with each run of those whose causes read the same joined into one."""
    runs = [list(run) for _, run in groupby(removals, narrator.cause)]
    return [run[0]._replace(pairs=tuple(pair for removal in run for pair in removal.pairs)) for run in runs]


def explained(
    dead_end: DeadEnd, narrator: Narrator, latest: Sequence[Removal], earlier: Iterable[Removal] = ()
) -> DeadEnd:
    """The dead end with its chain: all that the emptied variable lost, and the `latest` removals that led to that."""

    def scope(cause: Removal | DeadEnd, variables: Iterable[int]) -> set[int]:
        """Through a helper, a rule may depend on any variable of its constraints."""
        stated = narrator.stated
        if stated.helpers.isdisjoint(cause.rule.variables):
            return set(variables)
        return set().union(*(stated.statements[number].variables for number in cause.constraints))

    failed = scope(dead_end, dead_end.rule.variables) if dead_end.emptied is None else {dead_end.emptied}
    needed = set(failed)
    chain: list[Removal] = []
    for removal in reversed(latest):
        if kept := _only(removal, needed):
            chain[:0] = kept
            needed |= scope(removal, _looked_at(removal.rule, removal.source))
    if dead_end.emptied is not None:
        chain[:0] = [kept._replace(is_old=True) for removal in earlier for kept in _only(removal, failed)]
    return dead_end._replace(chain=tuple(merged(chain, narrator)))


def _only(removal: Removal, variables: set[int]) -> list[Removal]:
    pairs = tuple(pair for pair in removal.pairs if pair[0] in variables)
    return [removal._replace(pairs=pairs)] if pairs else []


def not_yet(removals: Iterable[Removal], gone: set[Pair]) -> tuple[Removal, ...]:
    """The removals without the values that are already `gone`. The rest are added to `gone`."""
    fresh = []
    for removal in removals:
        if pairs := tuple(pair for pair in removal.pairs if pair not in gone):
            fresh.append(removal._replace(pairs=pairs))
            gone.update(pairs)
    return tuple(fresh)

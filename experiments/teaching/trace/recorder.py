"""Turns what a search does into steps, and works out why each value is ruled out or taken back."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import cast

from experiments.teaching.trace.narrator import Narrator
from experiments.teaching.trace.steps import DeadEnd, Pair, Removal, Standing, Step, Trace
from solvers.backends.backtracking.rules import AllDifferentRule, Rule, State
from solvers.backends.backtracking.search import BacktrackingSearch, Taken, rules_for
from solvers.problem import Solution


@dataclass
class _Level:
    """One variable's turn."""

    variable: int
    width: int  # how many values there are to try
    why: str  # the reason for choosing this variable, and this order of values
    rejected: int = 0
    placed: int = 0
    fruitful: int = 0  # placements that led to a solution
    solutions_before: int = 0  # how many had been found at the latest placement


class Recorder:
    """Is told what a search does, and adds the steps to a trace. Placing or removing a given is no step."""

    def __init__(self, trace: Trace, narrator: Narrator) -> None:
        self.trace = trace
        self.narrator = narrator
        self.assigned: dict[int, int] = {}
        self.solutions = 0
        self._depth = 0
        self._held: list[Step] | None = None
        self._levels: list[_Level] = []
        self._why_back = ""  # empty while the latest placement has come to nothing yet

    def hold(self) -> None:
        """Keep the steps out of the trace, until `release`."""
        self._held = []

    def release(self) -> list[Step]:
        held = self._held or []
        self._held = None
        return held

    def _add(self, step: Step) -> None:
        if self._held is None:
            self.trace.add(step)
        else:
            self._held.append(step)

    def chose(self, variable: int, width: int, why: str = "") -> None:
        self._levels.append(_Level(variable, width, why))

    def tried(self, variable: int, value: int) -> None:
        level = self._levels[-1]
        if variable not in self.trace.givens:
            self._add(Step("try", self._depth, variable, value, level.why))
        level.why = ""

    def rejected(self, step: Step) -> None:
        """A value has failed a check, before it was placed."""
        self._levels[-1].rejected += 1
        if step.variable in self.trace.givens:
            self._why_back = f"the given at {self.narrator.choice(step.variable, step.value)} {step.reason}"
            step = step._replace(reason=f"this given is checked only now, and {step.reason}")
        self._add(step._replace(depth=self._depth))

    def placed(self, step: Step) -> None:
        level = self._levels[-1]
        level.placed += 1
        level.solutions_before = self.solutions
        self._why_back = ""
        self.assigned[step.variable] = step.value
        if step.variable not in self.trace.givens:
            self._add(step._replace(depth=self._depth))
            self._depth += 1

    def failed(self, step: Step) -> None:
        """Inference has shown the latest placement to be a dead end."""
        self._why_back = f"it {step.reason}"
        self._add(step._replace(depth=self._depth - 1))

    def solved(self, solution: Solution) -> None:
        self.solutions += 1
        self._why_back = f"it completed solution {self.solutions:,}, and the search goes on for more"
        self._add(Step("solution", self._depth, solution=solution))

    def removed(self, variable: int) -> None:
        if self._levels[-1].variable != variable:
            self._leave_level()
        if not self._why_back:
            self._why_back = self.narrator.dropped(tuple(value for _, value in sorted(self.assigned.items())))
        level = self._levels[-1]
        level.fruitful += self.solutions > level.solutions_before
        value = self.assigned.pop(variable)
        if variable not in self.trace.givens:
            self._depth -= 1
            self._add(Step("remove", self._depth, variable, value, self._why_back))

    def why_over(self) -> str:
        """Why the search has nothing left to try, once it has run to its end."""
        if not self._levels:
            return "there is nothing to place"
        self._leave_level()
        if any(step.kind != "solution" for step in self.trace.steps):
            return f"{self._why_back}, and there is no earlier choice to change"
        return "the givens leave nothing to choose" if self.solutions else self._why_back

    def _leave_level(self) -> None:
        level = self._levels.pop()
        name = self.narrator.name(level.variable)
        if level.width == 0:
            self._why_back = self.narrator.no_values(level.variable)
        elif level.rejected + level.placed < level.width:
            self._why_back = f"{name} is not an output, so its other values could only repeat a solution"
        elif level.variable not in self.trace.givens:
            self._why_back = f"{name} has no {self.narrator.noun} left to try ({self._fates(level)})"

    def _fates(self, level: _Level) -> str:
        problem = self.narrator.problem
        new = "new " if problem.drops_solutions or problem.has_hidden_variables else ""
        fates = {
            "ruled out": len(self.trace.domains[level.variable]) - level.width,
            "rejected": level.rejected,
            f"led to no {new}solution": level.placed - level.fruitful,
            "led to a solution": level.fruitful,
        }
        return ", ".join(f"{count:,} {fate}" for fate, count in fates.items() if count)


# What inference removes, and which removals explain a dead end


class RemovalLog:
    """Records what inference removes, by wrapping the `prune` of each of a search's rules."""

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
                self.removals[-1:] = _merged([*self.removals[-1:], removal], self._narrator)
            if not alive:
                self.dead_end = DeadEnd(rule, next((v for v in unplaced if not state.domains[v]), None))
            return alive

        vars(rule)["prune"] = logged

    def _standing(self, state: State, variable: int) -> Standing:
        if variable in self._givens:
            return "given"
        return "placed" if variable in state.assigned else "open"


def _merged(removals: Iterable[Removal], narrator: Narrator) -> list[Removal]:
    """The removals, with each run of those whose causes read the same joined into one."""
    runs = [list(run) for _, run in groupby(removals, narrator.cause)]
    return [run[0]._replace(pairs=tuple(pair for removal in run for pair in removal.pairs)) for run in runs]


def explained(
    dead_end: DeadEnd, narrator: Narrator, latest: Sequence[Removal], earlier: Iterable[Removal] = ()
) -> DeadEnd:
    """The dead end with its chain: all that the emptied variable lost, and the `latest` removals that led to that."""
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
    return dead_end._replace(chain=tuple(_merged(chain, narrator)))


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

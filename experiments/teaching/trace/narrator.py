"""A search's variables, values and reasons in words, for any model."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from functools import cached_property

from experiments.teaching.trace.formulas import formula, names_in, shortened
from experiments.teaching.trace.steps import DeadEnd, Pair, Removal
from solvers import Model, Problem
from solvers.backends.backtracking import Backtracking
from solvers.backends.backtracking.rules import NoSubtourRule, Rule
from solvers.flat import FlatModel
from solvers.flat.flatten import flatten
from solvers.modelling.logic import Condition

MOST_LISTED = 24  # variables, or values of one, in a sentence


class Narrator:
    """Each puzzle has a subclass with words of its own."""

    view = "model"  # the drawing that the page uses
    noun = "value"

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.constraint_of: dict[Rule, int] = {}  # its place in the flat model, for each rule that is watched

    @cached_property
    def model(self) -> FlatModel:
        """What `backtracking` searches."""
        return flatten(self.problem.to_model(), Backtracking.takes)

    @cached_property
    def _names(self) -> list[str]:
        return names_in(self.model)

    @cached_property
    def formulas(self) -> list[str]:
        """The flat model's constraints."""
        return [formula(constraint, self._names) for constraint in self.model.constraints]

    def givens(self) -> dict[int, int]:
        """The values that the problem itself fixes."""
        return {variable: domain.low for variable, domain in enumerate(self.model.domains) if len(domain) == 1}

    def name(self, variable: int) -> str:
        return self._names[variable]

    def choice(self, variable: int, value: int) -> str:
        """Giving a variable a value."""
        return f"{self.name(variable)} = {value}"

    def value(self, value: int) -> str:
        return str(value)

    def constraint(self, rule: Rule) -> str:
        return self.formulas[self.constraint_of[rule]]

    # A value that fails a check

    def taken(self, rule: Rule, refused: Pair, rival: Pair) -> str:
        """The objection of an all-different, in which `rival` has the value already."""
        return f"breaks {self.constraint(rule)}, with {self.choice(*rival)}"

    def objection(self, rule: Rule, assigned: Mapping[int, int]) -> str:
        """The objection of any other rule."""
        if isinstance(rule, NoSubtourRule):
            return f"closes a loop that leaves part of {self.constraint(rule)} out"
        known = shortened(self.choice(other, assigned[other]) for other in rule.variables if other in assigned)
        return f"leaves {self.constraint(rule)} no way to hold{known and ', with '}{known}"

    # Inference

    def removal(self, removal: Removal) -> str:
        return f"{self.cause(removal)} {self.listing(removal.pairs)}"

    def cause(self, removal: Removal) -> str:
        """The start of a sentence that ends with what was removed."""
        if removal.value is None:
            return f"{self.constraint(removal.rule)} {'has already ruled' if removal.is_old else 'rules'} out"
        return f"{self.premise(removal)}, so {self.constraint(removal.rule)} rules out"

    def premise(self, removal: Removal) -> str:
        """What was known of the source, which had one value."""
        assert removal.value is not None
        if removal.standing == "open":
            if removal.is_old:
                return f"at an earlier step {self.name(removal.source)} had only {self.value(removal.value)} left"
            return f"{self.name(removal.source)} has only {self.value(removal.value)} left"
        return f"{self.choice(removal.source, removal.value)} is {removal.standing}"

    def listing(self, pairs: Iterable[Pair]) -> str:
        values: dict[int, list[int]] = {}
        for variable, value in sorted(pairs):
            values.setdefault(variable, []).append(value)
        return shortened((self.choices(*item) for item in values.items()), "; ", MOST_LISTED)

    def choices(self, variable: int, values: list[int]) -> str:
        """Several values of one variable."""
        return f"{self.name(variable)} = {shortened(values, most=MOST_LISTED)}"

    def dead_end(self, dead_end: DeadEnd) -> str:
        """What a placement leaves, when inference fails."""
        if dead_end.emptied is None:
            return f"{self.constraint(dead_end.rule)} no way to hold"
        return f"no choice for {self.name(dead_end.emptied)}"

    # Ends

    def dropped(self, values: tuple[int, ...]) -> str:
        """Why a full assignment is not listed as a solution."""
        return "it completed a solution whose outputs were listed before"

    def no_values(self, variable: int) -> str:
        """For a variable that has none from the start."""
        return f"{self.name(variable)} has no value to take"

    def cannot_hold(self, constraint: Condition) -> str:
        return f"{constraint.briefly()} cannot hold, given the domains and any constraints stated before it"

    def impossibility(self) -> str:
        """Why flattening the model showed that it has no solution."""
        stated = self.problem.to_model()
        for variable in stated.variables:
            if not variable.values:
                return self.no_values(variable.index)

        def fails_by(last: int) -> bool:
            return flatten(_FirstConstraints(stated, last + 1), Backtracking.takes).impossible

        constraints = stated.constraints
        return self.cannot_hold(constraints[bisect_left(range(len(constraints)), True, key=fails_by)])


class _FirstConstraints(Model):
    """A model without its later constraints."""

    def __init__(self, whole: Model, count: int) -> None:
        vars(self).update(vars(whole))
        self._constraints = self._constraints[:count]

"""Puts a search's variables, values, constraints and reasons into words, for any model."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from experiments.teaching.trace.stated import Stated
from experiments.teaching.trace.steps import DeadEnd, Pair, Removal
from experiments.units import in_words
from solvers import Problem
from solvers.backends.backtracking.pairs import PairRule
from solvers.backends.backtracking.rules import AllDifferentRule, NoSubtourRule, Rule
from solvers.flat import FlatModel
from solvers.modelling.expression import Condition

MOST_LISTED = 24  # variables, or values of one, in a sentence

_MOST_TERMS = 8
_LONGEST_QUOTED = 120  # characters. A longer constraint is written out once, and then known by its number.


class Narrator:
    """The words for a search on one problem. Each puzzle has a subclass with words of its own."""

    view = "model"  # the drawing that the page uses
    noun = "value"

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.constraint_of: dict[Rule, int] = {}  # its place in the flat model, for each rule that is watched

    @cached_property
    def stated(self) -> Stated:
        return Stated(self.problem.to_model())

    @property
    def model(self) -> FlatModel:
        """What `backtracking` searches."""
        return self.stated.flat

    def givens(self) -> dict[int, int]:
        """The values that the problem itself fixes."""
        fixed = {variable: domain.low for variable, domain in enumerate(self.model.domains) if len(domain) == 1}
        return {variable: value for variable, value in fixed.items() if variable not in self.stated.helpers}

    def name(self, variable: int) -> str:
        return self.stated.names[variable]

    def choice(self, variable: int, value: int) -> str:
        """The words for giving a variable a value."""
        return self.choices(variable, [value])

    def value(self, variable: int, value: int) -> str:
        return self.stated.spelt(variable, value)

    def statements_of(self, rule: Rule) -> tuple[int, ...]:
        """The numbers of the stated constraints behind a rule. Mostly there is one."""
        if not isinstance(rule, PairRule):
            number = self.stated.statement_of(self.constraint_of[rule])
            # An all-different of two may be what is left of some other constraint.
            is_as_stated = isinstance(rule, AllDifferentRule | NoSubtourRule) and len(rule.variables) > 2
            return (number,) if is_as_stated else tuple(sorted(self.stated.simplified_by.get(number, [number])))
        numbers = {number for part in rule.parts for number in self.statements_of(part)}
        for helper in self.stated.helpers.intersection(rule.helpers):
            numbers.update(self.stated.narrowed_by.get(helper, ()))
        return tuple(sorted(numbers))

    def constraints(self, numbers: Iterable[int]) -> str:
        texts = {number: self.stated.statements[number].text for number in numbers}
        quoted = [
            text if len(text) <= _LONGEST_QUOTED else f"constraint {number + 1}" for number, text in texts.items()
        ]
        return shortened(quoted, " and ", most=3)

    def constraint(self, rule: Rule) -> str:
        return self.constraints(self.statements_of(rule))

    def long_constraints(self) -> list[str]:
        """Those that a reason calls by number, written out."""
        statements = self.stated.statements if self.view == "model" else []
        texts = [statement.text for statement in statements]
        return [f"Constraint {number} is {text}" for number, text in enumerate(texts, 1) if len(text) > _LONGEST_QUOTED]

    # A value that fails a check

    def taken(self, rule: Rule, refused: Pair, rival: Pair) -> str:
        """The objection of an all-different, in which `rival` has the value already."""
        return f"breaks {self.constraint(rule)}, with {self.choice(*rival)}"

    def objection(self, rule: Rule, assigned: Mapping[int, int]) -> str:
        """The objection of any other rule."""
        if isinstance(rule, NoSubtourRule):
            return f"closes a loop that leaves part of {self.constraint(rule)} out"
        others = [other for other in rule.variables if other in assigned and other not in self.stated.helpers]
        known = shortened(self.choice(other, assigned[other]) for other in others)
        objection = f"leaves {self.constraint(rule)} no way to hold"
        return f"{objection}, with {known}" if known else objection

    # Inference

    def removal(self, removal: Removal) -> str:
        return f"{self.cause(removal)} {self.listing(removal.pairs)}"

    def cause(self, removal: Removal) -> str:
        """The start of a sentence that ends with what was removed."""
        constraints = self.constraints(removal.constraints)
        is_one = len(removal.constraints) == 1
        if removal.value is not None or removal.left:
            return f"{self.premise(removal)}, so {constraints} {'rules' if is_one else 'rule'} out"
        if removal.is_old:
            return f"{constraints} {'has' if is_one else 'have'} already ruled out"
        return f"{constraints} {'rules' if is_one else 'rule'} out"

    def premise(self, removal: Removal) -> str:
        """What was known of the source, which had one value or a few."""
        source = removal.source
        if removal.is_direct:
            assert removal.value is not None
            return f"{self.choice(source, removal.value)} is {removal.standing}"
        values = removal.left if removal.value is None else [removal.value]
        left = in_words([self.value(source, value) for value in values])
        if removal.is_old:
            return f"at an earlier step {self.name(source)} had only {left} left"
        return f"{self.name(source)} has only {left} left"

    def listing(self, pairs: Iterable[Pair]) -> str:
        values: dict[int, list[int]] = {}
        for variable, value in sorted(pairs):
            values.setdefault(variable, []).append(value)
        return shortened((self.choices(*item) for item in values.items()), "; ", MOST_LISTED)

    def choices(self, variable: int, values: list[int]) -> str:
        """Several values of one variable."""
        return f"{self.name(variable)} = {shortened((self.value(variable, each) for each in values), most=MOST_LISTED)}"

    def dead_end(self, dead_end: DeadEnd) -> str:
        """What a placement leaves, when inference fails."""
        if dead_end.emptied is None:
            return f"{self.constraints(dead_end.constraints)} no way to hold"
        return f"no choice for {self.name(dead_end.emptied)}"

    # Ends

    def dropped(self, values: tuple[int, ...]) -> str:
        """Why a full assignment is not listed as a solution."""
        return "it completed a solution whose outputs were listed before"

    def no_values(self, variable: int) -> str:
        """For a variable that has none from the start."""
        return f"{self.name(variable)} has no value to take"

    def cannot_hold(self, constraint: Condition, text: str) -> str:
        return f"{text} cannot hold, given the domains and any constraints stated before it"

    def impossibility(self) -> str:
        """Why flattening the model showed that it has no solution."""
        for variable in self.stated.model.variables:
            if not variable.values:
                return self.no_values(variable.index)
        return self.cannot_hold(*self.stated.first_impossible())


def shortened(items: Iterable[object], joint: str = ", ", most: int = _MOST_TERMS) -> str:
    """The items joined, with the middle of a long list left out."""
    texts = list(map(str, items))
    if len(texts) > most + 1:
        texts[most - 1 : -1] = [f"({len(texts) - most:,} more)"]
    return joint.join(texts)

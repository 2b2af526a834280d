"""Puts a search's variables, values, constraints and reasons into words, for any model."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from experiments.teaching.trace.steps import DeadEnd, Pair, Removal
from solvers import Model, Problem, flat
from solvers.backends.backtracking import Backtracking
from solvers.backends.backtracking.rules import NoSubtourRule, Rule
from solvers.flat import FlatModel
from solvers.flat.constraints import Constraint
from solvers.flat.flatten import flatten
from solvers.formats.python_writer import plus
from solvers.modelling.constraints.base import Global
from solvers.modelling.expression import Condition

MOST_LISTED = 24  # variables, or values of one, in a sentence

_MOST_TERMS = 8
_LONGEST_NAME = 60


class Narrator:
    """The words for a search on one problem. Each puzzle has a subclass with words of its own."""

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
        return _names_in(self.model)

    @cached_property
    def formulas(self) -> list[str]:
        """The flat model's constraints."""
        return [_formula(constraint, self._names) for constraint in self.model.constraints]

    def givens(self) -> dict[int, int]:
        """The values that the problem itself fixes."""
        return {variable: domain.low for variable, domain in enumerate(self.model.domains) if len(domain) == 1}

    def name(self, variable: int) -> str:
        return self._names[variable]

    def choice(self, variable: int, value: int) -> str:
        """The words for giving a variable a value."""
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
        objection = f"leaves {self.constraint(rule)} no way to hold"
        return f"{objection}, with {known}" if known else objection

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


# A flat model's variables and constraints as text


def _names_in(model: FlatModel) -> list[str]:
    """A different name for each variable. An auxiliary one is named after what it stands for."""
    names = [model.name(variable) for variable in range(len(model.domains))]
    # One that was made for a whole constraint, or as one of several, needs a better name than that.
    totals = Counter(names)
    vague = {
        variable
        for variable in range(model.declared, len(names))
        if totals[names[variable]] > 1 or isinstance(model.meanings[variable], Global) or "..." in names[variable]
    }
    for variable in vague:
        names[variable] = f"(part {variable - model.declared + 1} of {type(model.meanings[variable]).__name__})"
    for constraint in model.constraints:
        defined, meaning = _definition(constraint, names)
        if defined in vague and len(meaning) <= _LONGEST_NAME:
            names[defined] = meaning
            vague.remove(defined)
    _number_repeats(names)
    return names


def _definition(constraint: Constraint, names: Sequence[str]) -> tuple[int | None, str]:
    """The variable that a constraint gives in terms of earlier ones, and those terms."""
    match constraint:
        case flat.Reified():
            return constraint.flag, f"({_sum(constraint.linear, names)})"
        case flat.Product():
            return constraint.result, f"({names[constraint.left]} * {names[constraint.right]})"
        case flat.Linear(relation="==") if abs(max(constraint.parts)[1]) == 1:
            *others, (last, sign) = sorted(constraint.parts)
            weights = sorted(((-sign * weight, variable) for variable, weight in others), key=lambda term: term[0] < 0)
            terms = " + ".join(_times(weight, names[variable]) for weight, variable in weights)
            return last, f"({plus(terms.replace('+ -', '- '), sign * constraint.bound)})"
    return None, ""


def _number_repeats(names: list[str]) -> None:
    totals = Counter(names)
    seen: Counter[str] = Counter()
    for variable, name in enumerate(names):
        seen[name] += 1
        if totals[name] > 1:
            names[variable] = f"{name}#{seen[name]}"


def _formula(constraint: Constraint, names: Sequence[str]) -> str:
    """A constraint as text. Raises ValueError unless `backtracking` supports it natively."""
    defined, meaning = _definition(constraint, names)
    if defined is not None and names[defined] == meaning:
        return f"the meaning of {meaning}"
    match constraint:
        case flat.AllDifferent():
            parts = zip(constraint.variables, constraint.offsets, strict=True)
            terms = [plus(names[variable], offset) for variable, offset in parts]
            if len(terms) == 2:
                return " != ".join(terms)
            return f"all_different({shortened(terms, most=4)})"
        case flat.Circuit():
            return f"circuit({shortened(names[variable] for variable in constraint.variables)})"
        case flat.Table():
            return f"table({shortened(names[variable] for variable in constraint.variables)})"
        case flat.ForbiddenTable():
            return f"forbidden table({shortened(names[variable] for variable in constraint.variables)})"
        case flat.Clause():
            literals = [
                names[variable] if wanted else f"not {names[variable]}" for variable, wanted in constraint.parts
            ]
            return shortened(literals, " or ")
        case flat.Linear():
            return _sum(constraint, names)
        case flat.Reified():
            return f"{names[constraint.flag]} == {meaning}"
        case flat.Product():
            return f"{names[constraint.result]} == {names[constraint.left]} * {names[constraint.right]}"
        case _:
            raise ValueError(f"backtracking takes no {type(constraint).__name__}")


def shortened(items: Iterable[object], joint: str = ", ", most: int = _MOST_TERMS) -> str:
    """The items joined, with the middle of a long list left out."""
    texts = list(map(str, items))
    if len(texts) > most + 1:
        texts[most - 1 : -1] = [f"({len(texts) - most:,} more)"]
    return joint.join(texts)


def _sum(linear: flat.Linear, names: Sequence[str]) -> str:
    """A linear constraint as text, with its negative terms moved to the right."""
    left = [_times(weight, names[variable]) for variable, weight in linear.parts if weight > 0]
    right = [_times(-weight, names[variable]) for variable, weight in linear.parts if weight < 0]
    if not left:
        return f"{shortened(right, ' + ')} {linear.relation.replace('<', '>')} {-linear.bound}"
    if not right:
        return f"{shortened(left, ' + ')} {linear.relation} {linear.bound}"
    if linear.bound < 0:
        return f"{plus(shortened(left, ' + '), -linear.bound)} {linear.relation} {shortened(right, ' + ')}"
    return f"{shortened(left, ' + ')} {linear.relation} {plus(shortened(right, ' + '), linear.bound)}"


def _times(weight: int, name: str) -> str:
    factor = {1: "", -1: "-"}.get(weight, f"{weight}*")
    return factor + name

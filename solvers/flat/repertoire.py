"""Fitting a model's hint to what a backend can follow, and saying what that loses."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar, get_args

from solvers.flat import constraints as flat
from solvers.flat.model import FlatModel, Hint
from solvers.modelling.hints import ORDER_NAMES, VALUES_NAMES, Order, Propagation, Schedule, Values

Choice = TypeVar("Choice", Order, Values)

# What stands in for a choice that a backend lacks. Each chain ends at a basic choice, and must go on ending at the
# same one: the fingerprints of FlatZinc files, and bitset's shards, depend on it.
_NEAREST_ORDER: dict[Order, Order] = {
    "anti-first-fail": "input",
    "occurrence": "input",
    "most-constrained": "first-fail",
    "max-regret": "input",
    "dom-w-deg": "first-fail",
    "impact": "input",
}
_NEAREST_VALUES: dict[Values, Values] = {
    "ascending": "min",
    "median": "min",
    "middle": "median",
    "random": "min",
    "split": "min",
    "reverse-split": "max",
    "split-random": "random",
    "interval": "split",
    "outdomain-min": "max",
    "outdomain-max": "min",
    "outdomain-median": "min",
    "outdomain-random": "random",
}


@dataclass(frozen=True)
class Repertoire:
    """What a backend can follow, beyond the basic choices: input, first-fail, smallest and largest; min and max."""

    orders: tuple[Order, ...] = ()
    values: tuple[Values, ...] = ()
    schedules: tuple[Schedule, ...] = ()
    propagation: Mapping[type, tuple[Propagation, ...]] = field(default_factory=dict)  # by kind of constraint

    def nearest_order(self, order: Order) -> Order:
        return _nearest(order, self.orders, _NEAREST_ORDER)

    def nearest_values(self, values: Values) -> Values:
        return _nearest(values, self.values, _NEAREST_VALUES)


BASIC = Repertoire()
EVERYTHING = Repertoire(
    orders=get_args(Order),
    values=get_args(Values),
    schedules=get_args(Schedule),
    propagation=dict.fromkeys(get_args(flat.Constraint), get_args(Propagation)),
)


def _nearest(choice: Choice, known: Collection[Choice], stand_ins: Mapping[Choice, Choice]) -> Choice:
    while choice in stand_ins and choice not in known:
        choice = stand_ins[choice]
    return choice


def fit_hint(model: FlatModel, repertoire: Repertoire) -> None:
    """Leave the model only choices and restarts that are in the repertoire, and add the rest to its `hint_losses`."""
    losses = model.hint_losses
    model.hints = tuple(_fitted(hint, repertoire, losses) for hint in model.hints)
    if model.restart and model.restart.schedule not in repertoire.schedules:
        losses.append(f"{model.restart.name} was dropped")
        model.restart = None
    for constraint in model.constraints:
        strength = getattr(constraint, "propagation", None)
        if strength and strength not in repertoire.propagation.get(type(constraint), ()):
            losses.append(dropped_propagation(strength, constraint))


def _fitted(hint: Hint, repertoire: Repertoire, losses: list[str]) -> Hint:
    order = repertoire.nearest_order(hint.order)
    if order != hint.order:
        losses.append(f"{ORDER_NAMES[hint.order]} was replaced by {ORDER_NAMES[order]}")
    values = repertoire.nearest_values(hint.values)
    if values != hint.values and hint.values != "ascending":  # "min" tries the values in the same order
        losses.append(f"{VALUES_NAMES[hint.values]} was replaced by {VALUES_NAMES[values]}")
    return Hint(hint.variables, order, values)


def dropped_propagation(strength: Propagation, constraint: object) -> str:
    return f"{strength} propagation of {kind_of(constraint)} was dropped"


def kind_of(constraint: object) -> str:
    """Such as all_different, for an AllDifferent."""
    return "_".join(re.findall(r"2D|.[a-z]*", type(constraint).__name__)).lower()


def ask_for_propagation(model: FlatModel, first: int, strength: Propagation) -> None:
    """Mark the flat constraints from the index `first` on, which are what one stated constraint became.

    If there are others, the sums among them only define operands, and are left alone. Clauses have one strength.
    """
    made = model.constraints
    places = [place for place in range(first, len(made)) if not isinstance(made[place], flat.Clause | flat.Predicate)]
    main = [place for place in places if not isinstance(made[place], flat.Linear | flat.Reified)]
    for place in main or places:
        made[place] = replace(made[place], propagation=strength)  # type: ignore[arg-type]

"""A flat model's variables and constraints as text."""

from collections import Counter
from collections.abc import Iterable, Sequence

from solvers import flat
from solvers.flat import FlatModel
from solvers.flat.constraints import Constraint

_MOST_TERMS = 8


def names_in(model: FlatModel) -> list[str]:
    """A different name for each variable. An auxiliary one is named after what it stands for."""
    names = [model.name(variable) for variable in range(len(model.domains))]
    _number_repeats(names)
    for constraint in model.constraints:
        if isinstance(constraint, flat.Reified) and constraint.flag >= model.declared:
            names[constraint.flag] = f"({_sum(constraint.linear, names)})"
    _number_repeats(names)
    return names


def _number_repeats(names: list[str]) -> None:
    totals = Counter(names)
    seen: Counter[str] = Counter()
    for variable, name in enumerate(names):
        seen[name] += 1
        if totals[name] > 1:
            names[variable] = f"{name}#{seen[name]}"


def formula(constraint: Constraint, names: Sequence[str]) -> str:
    """One of the constraints that `backtracking` takes."""
    match constraint:
        case flat.AllDifferent():
            parts = zip(constraint.variables, constraint.offsets, strict=True)
            terms = [_plus(names[variable], offset) for variable, offset in parts]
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
            condition = f"({_sum(constraint.linear, names)})"
            if names[constraint.flag] == condition:
                return f"the meaning of {condition}"
            return f"{names[constraint.flag]} == {condition}"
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
    """With the negative terms moved to the right."""
    left = [_times(weight, names[variable]) for variable, weight in linear.parts if weight > 0]
    right = [_times(-weight, names[variable]) for variable, weight in linear.parts if weight < 0]
    if not left:
        return f"{shortened(right, ' + ')} {linear.relation.replace('<', '>')} {-linear.bound}"
    if not right:
        return f"{shortened(left, ' + ')} {linear.relation} {linear.bound}"
    if linear.bound < 0:
        return f"{_plus(shortened(left, ' + '), -linear.bound)} {linear.relation} {shortened(right, ' + ')}"
    return f"{shortened(left, ' + ')} {linear.relation} {_plus(shortened(right, ' + '), linear.bound)}"


def _times(weight: int, name: str) -> str:
    return name if weight == 1 else f"{weight}*{name}"


def _plus(text: str, number: int) -> str:
    if number == 0:
        return text
    return f"{text} + {number}" if number > 0 else f"{text} - {-number}"

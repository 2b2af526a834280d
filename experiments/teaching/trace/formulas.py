"""A flat model's variables and constraints as text."""

from collections import Counter
from collections.abc import Iterable, Sequence

from solvers import flat
from solvers.flat import FlatModel
from solvers.flat.constraints import Constraint
from solvers.modelling.constraints.base import Global

_MOST_TERMS = 8
_LONGEST_NAME = 60


def names_in(model: FlatModel) -> list[str]:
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
            return last, f"({_plus(terms.replace('+ -', '- '), sign * constraint.bound)})"
    return None, ""


def _number_repeats(names: list[str]) -> None:
    totals = Counter(names)
    seen: Counter[str] = Counter()
    for variable, name in enumerate(names):
        seen[name] += 1
        if totals[name] > 1:
            names[variable] = f"{name}#{seen[name]}"


def formula(constraint: Constraint, names: Sequence[str]) -> str:
    """One of the constraints that `backtracking` takes."""
    defined, meaning = _definition(constraint, names)
    if defined is not None and names[defined] == meaning:
        return f"the meaning of {meaning}"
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
    factor = {1: "", -1: "-"}.get(weight, f"{weight}*")
    return factor + name


def _plus(text: str, number: int) -> str:
    if number == 0:
        return text
    return f"{text} + {number}" if number > 0 else f"{text} - {-number}"

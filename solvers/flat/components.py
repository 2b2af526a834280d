"""A flat model's connected components: no constraint has variables in two of them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from solvers.flat import constraints as flat
from solvers.flat.model import FlatModel

# For each kind of constraint, the fields that hold a variable or a tuple of them.
VARIABLE_FIELDS: dict[type, tuple[str, ...]] = {
    flat.Absolute: ("result", "operand"),
    flat.AllDifferent: ("variables",),
    flat.Circuit: ("variables",),
    flat.Clause: ("variables",),
    flat.Cumulative: ("starts", "durations", "demands", "capacity"),
    flat.Element: ("result", "index", "entries"),
    flat.ForbiddenTable: ("variables",),
    flat.GlobalCardinality: ("terms", "counts"),
    flat.Inverse: ("forward", "backward"),
    flat.LexLess: ("first", "second"),
    flat.Linear: ("variables",),
    flat.Maximum: ("result", "operands"),
    flat.Minimum: ("result", "operands"),
    flat.NoOverlap: ("starts", "durations"),
    flat.NoOverlap2D: ("xs", "ys", "widths", "heights"),
    flat.Product: ("result", "left", "right"),
    flat.Regular: ("variables",),
    flat.Table: ("variables",),
    flat.Predicate: ("variables",),
}


class Component(NamedTuple):
    """Some of a model's variables, with the constraints on them."""

    variables: list[int]
    constraints: list[flat.Constraint]

    def as_model(self, whole: FlatModel) -> FlatModel:
        variables = sorted(self.variables)
        numbers = {variable: number for number, variable in enumerate(variables)}
        hints = [
            hint._replace(variables=tuple(numbers[variable] for variable in hint.variables if variable in numbers))
            for hint in whole.hints
        ]
        return FlatModel(
            domains=[whole.domains[variable] for variable in variables],
            meanings=[whole.meanings[variable] for variable in variables],
            declared=sum(variable < whole.declared for variable in variables),
            outputs=tuple(numbers[variable] for variable in whole.outputs if variable in numbers),
            constraints=[_renumbered(constraint, numbers) for constraint in self.constraints],
            hints=tuple(hints),
            restart=whole.restart,
        )


def components_of(model: FlatModel) -> tuple[list[int], list[Component]]:
    """The free variables, which have several values and no constraint; and the components of all the others."""
    leaders = list(range(len(model.domains)))

    def leader_of(variable: int) -> int:
        while leaders[variable] != variable:
            leaders[variable] = leaders[leaders[variable]]
            variable = leaders[variable]
        return variable

    firsts = []
    for constraint in model.constraints:
        first, *others = scope_of(constraint)
        leader = leader_of(first)
        firsts.append(leader)
        for variable in others:
            leaders[leader_of(variable)] = leader

    components = {leader: Component([], []) for leader in dict.fromkeys(map(leader_of, firsts))}
    for first, constraint in zip(firsts, model.constraints, strict=True):
        components[leader_of(first)].constraints.append(constraint)
    free = []
    for variable, domain in enumerate(model.domains):
        if leader_of(variable) in components:
            components[leader_of(variable)].variables.append(variable)
        elif len(domain) > 1:
            free.append(variable)
    return free, _with_settled_merged(model, list(components.values()))


def _with_settled_merged(model: FlatModel, components: list[Component]) -> list[Component]:
    """A component whose declared variables are all fixed is not worth a search of its own, so it joins another."""
    open_components = []
    settled = []
    for component in components:
        if any(variable < model.declared and len(model.domains[variable]) > 1 for variable in component.variables):
            open_components.append(component)
        else:
            settled.append(component)
    if settled and not open_components:
        open_components.append(Component([], []))
    for component in settled:
        open_components[0].variables.extend(component.variables)
        open_components[0].constraints.extend(component.constraints)
    return open_components


def scope_of(constraint: flat.Constraint) -> tuple[int, ...]:
    """A constraint's variables."""
    scope: tuple[int, ...] = getattr(constraint, "variables", ())
    if not scope:
        for field in VARIABLE_FIELDS[type(constraint)]:
            held = getattr(constraint, field)
            scope += (held,) if isinstance(held, int) else held
    return scope


def _renumbered(constraint: Any, numbers: Mapping[int, int]) -> Any:
    if isinstance(constraint, flat.Reified):
        return flat.Reified(numbers[constraint.flag], _renumbered(constraint.linear, numbers))
    changes = {}
    for field in VARIABLE_FIELDS[type(constraint)]:
        held = getattr(constraint, field)
        changes[field] = numbers[held] if isinstance(held, int) else tuple([numbers[variable] for variable in held])
    return replace(constraint, **changes)

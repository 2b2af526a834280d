"""Rectangles that share no area: each two lie apart along some axis, and no line across them all is overfull.

The second follows from the first, but sees a lack of room long before the rectangles are placed.
See Simonis and O'Sullivan, "Search strategies for rectangle packing", CP 2008.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import TypeAlias

from solvers.flat import Clause, Cumulative, FlatModel, Linear, NoOverlap2D, Reified
from solvers.flat.constraints import Constraint
from solvers.modelling.domain import Domain

Axis: TypeAlias = tuple[tuple[int, ...], tuple[int, ...]]  # each rectangle's start along it, and each one's length


def expand_rectangles(model: FlatModel) -> None:
    """Replace those constraints, and add auxiliary variables."""
    constraints: list[Constraint] = []
    for constraint in model.constraints:
        if isinstance(constraint, NoOverlap2D):
            across = constraint.xs, constraint.widths
            upwards = constraint.ys, constraint.heights
            for i, j in combinations(range(len(constraint.xs)), 2):
                ways = [_ends_first(model, axis, *pair) for axis in (across, upwards) for pair in ((i, j), (j, i))]
                constraints += _one_of(model, ways)
            constraints += [*_room(model, across, upwards), *_room(model, upwards, across)]
        else:
            constraints.append(constraint)
    model.constraints = constraints


def _new(model: FlatModel, low: int, high: int, meaning: str) -> int:
    model.domains.append(Domain.between(low, high))
    model.meanings.append(meaning)
    return len(model.domains) - 1


def _ends_first(model: FlatModel, axis: Axis, first: int, second: int) -> Linear:
    starts, lengths = axis
    length = model.domains[lengths[first]]
    if length.low == length.high:
        return Linear((starts[first], starts[second]), (1, -1), "<=", -length.low)
    return Linear((starts[first], starts[second], lengths[first]), (1, -1, 1), "<=", 0)


def _one_of(model: FlatModel, ways: list[Linear]) -> list[Constraint]:
    spans = [model.span(way.variables, way.coefficients) for way in ways]
    if any(most <= way.bound for way, (_, most) in zip(ways, spans, strict=True)):
        return []
    possible = [way for way, (least, _) in zip(ways, spans, strict=True) if least <= way.bound]
    if len(possible) < 2:
        return [(possible or ways)[0]]  # if none is possible, this fails
    flags = [_new(model, 0, 1, "an order of rectangles") for _ in possible]
    return [*map(Reified, flags, possible), Clause(tuple(flags), (1,) * len(flags))]


def _room(model: FlatModel, along: Axis, other: Axis) -> Iterator[Cumulative]:
    """Along one axis the rectangles are tasks, which share the room along the other."""
    starts, lengths = ([model.domains[x] for x in variables] for variables in other)
    furthest = max(start.high + length.high for start, length in zip(starts, lengths, strict=True))
    room = furthest - min(start.low for start in starts)
    if room < sum(length.high for length in lengths):
        yield Cumulative(*along, other[1], _new(model, room, room, "the room for the rectangles"))

"""A model's solution as text, with each array of variables shown as a list."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any, NamedTuple

from solvers.modelling.variables import Variable


class Array(NamedTuple):
    """Variables that were declared together."""

    name: str
    shape: tuple[int, ...]


def nested(items: Sequence[Any], shape: Sequence[int]) -> list[Any]:
    """The items as lists within lists."""
    if len(shape) == 1:
        return list(items)
    step = prod(shape[1:])
    return [nested(items[row * step : (row + 1) * step], shape[1:]) for row in range(shape[0])]


def draw(outputs: Sequence[Variable], arrays: Mapping[int, Array], solution: Sequence[int]) -> str:
    """`arrays` has each array under the index of its first variable."""
    values = [value for _, value in zip(outputs, solution, strict=True)]
    indexes = [variable.index for variable in outputs]
    parts = []
    place = 0
    while place < len(outputs):
        first = indexes[place]
        array = arrays.get(first)
        size = prod(array.shape) if array else 1
        if array and indexes[place : place + size] == list(range(first, first + size)):
            parts.append(draw_array(array, values[place : place + size]))
            place += size
        else:
            parts.append(f"{outputs[place].name} = {values[place]}")
            place += 1
    return joined(parts)


def joined(parts: Sequence[str]) -> str:
    """On one line, unless a part takes several."""
    between = "\n" if any("\n" in part for part in parts) else ", "
    return between.join(parts) or "(no variables)"


def draw_array(array: Array, values: Sequence[int | str]) -> str:
    if len(array.shape) != 2:
        return f"{array.name} = {_in_brackets(nested(values, array.shape))}"
    width = max(len(str(value)) for value in values)
    rows = [" ".join(str(value).rjust(width) for value in row) for row in nested(values, array.shape)]
    return "\n  ".join([f"{array.name} =", *rows])


def _in_brackets(item: object) -> str:
    """As Python shows a list, but with no quotes around text."""
    if isinstance(item, list):
        return "[" + ", ".join(map(_in_brackets, item)) + "]"
    return str(item)

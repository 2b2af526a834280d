"""A model's solution by name, as plain data and as text, with each array of variables in its shape."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple, TypeAlias

from solvers.modelling.variables import Variable


class Array(NamedTuple):
    """Variables that were declared together."""

    name: str
    shape: tuple[int, ...]  # empty for a single variable

    def cell_names(self) -> list[str]:
        return [self.name + "".join(f"[{index}]" for index in place) for place in product(*map(range, self.shape))]


# Each array or single variable, with its values row by row. A cell that is no part of the solution has None.
Groups: TypeAlias = Sequence[tuple[Array, Sequence[Any]]]


def grouped(values: Mapping[str, Any], arrays: Sequence[Array]) -> Groups:
    """Variables' values, gathered into their arrays. An array whose name is also another's is left as its cells."""
    uses = Counter([*values, *(array.name for array in arrays)])
    whole = [array for array in arrays if uses[array.name] == 1]
    cells_of = {array: array.cell_names() for array in whole}
    array_of = {cell: array for array, cells in cells_of.items() for cell in cells}
    shown = dict.fromkeys(array_of.get(name, Array(name, ())) for name in values)
    empty = [array for array in whole if not cells_of[array]]
    return [(array, [values.get(cell) for cell in cells_of.get(array, [array.name])]) for array in [*shown, *empty]]


def by_name(groups: Groups) -> dict[str, Any]:
    """Each array as lists within lists, and each single variable as its value."""
    return {array.name: nested(values, array.shape) if array.shape else values[0] for array, values in groups}


def nested(items: Sequence[Any], shape: Sequence[int]) -> list[Any]:
    """The items as lists within lists."""
    if len(shape) == 1:
        return list(items)
    step = prod(shape[1:])
    return [nested(items[row * step : (row + 1) * step], shape[1:]) for row in range(shape[0])]


def draw(outputs: Sequence[Variable], arrays: Iterable[Array], solution: Sequence[int]) -> str:
    """An array is drawn as one if the outputs have it whole and in order."""
    starting_with = {array.name + "[0]" * len(array.shape): array for array in arrays if all(array.shape)}
    values = [value for _, value in zip(outputs, solution, strict=True)]
    indexes = [variable.index for variable in outputs]
    parts = []
    place = 0
    while place < len(outputs):
        first = indexes[place]
        array = starting_with.get(outputs[place].name)
        size = prod(array.shape) if array else 1
        if array and indexes[place : place + size] == list(range(first, first + size)):
            parts.append(draw_array(array, values[place : place + size]))
            place += size
        else:
            parts.append(f"{outputs[place].name} = {values[place]}")
            place += 1
    return joined(parts)


def draw_groups(groups: Groups) -> str:
    parts = []
    for array, values in groups:
        texts = list(map(_as_text, values))
        if not texts:
            parts.append(f"{array.name} = []")
        elif array.shape:
            parts.append(draw_array(array, texts))
        else:
            parts.append(f"{array.name} = {texts[0]}")
    return joined(parts)


def _as_text(value: Any) -> str:
    if value is None:
        return "*"
    return str(value).lower() if isinstance(value, bool) else str(value)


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

"""The outputs of a MiniZinc model, as whole numbers.

The compiler drops an output that it fixes, merges two that are equal, and replaces a defined one by its operands.
So the marks in the FlatZinc are not used. Each output is passed to the predicate `cpbench_output` instead, as a list
of whole numbers that reaches the FlatZinc whole:

    a number or a Boolean    its value
    an optional one          whether it occurs, and its value or 0
    a set                    how many members it could have, those members, and whether it has each
    an array                 the first index and the length of each dimension, and then its entries
    a tuple or a record      its fields

The sizes, indexes and possible members give the output its Shape. The rest are the values of a solution.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from math import prod
from typing import Any, Self, TypeAlias

from solvers.formats.flatzinc.syntax import Unknown
from solvers.modelling.drawing import nested
from solvers.unread import members_of, plain_value

Declared: TypeAlias = Mapping[str, Any]  # a type, as `minizinc --model-types-only` describes it


@dataclass(frozen=True)
class Number:
    """An integer, a Boolean or a member of an enum."""

    names: Mapping[int, str] = field(default_factory=dict)  # empty for an integer
    by_json: Mapping[str, int] = field(default_factory=dict)  # an enum's members, by the way that they are printed
    members: Mapping[int, str | bool] = field(default_factory=dict)  # as plain data; empty for an integer

    @classmethod
    def of_enum(cls, names: Sequence[str], printed: Sequence[Any]) -> Self:
        by_json = {json.dumps(member, sort_keys=True): number for number, member in enumerate(printed, start=1)}
        members = dict(enumerate(map(plain_value, printed), start=1))
        return cls(dict(enumerate(names, start=1)), by_json, members)

    def numbers(self, printed: Any) -> list[int]:
        if isinstance(printed, int):
            return [int(printed)]
        return [self.by_json[json.dumps(printed, sort_keys=True)]]

    def text(self, values: Iterator[int]) -> str:
        return self.name_of(next(values))

    def value(self, values: Iterator[int]) -> Any:
        number = next(values)
        return self.members.get(number, number)

    def name_of(self, value: int) -> str:
        return self.names.get(value, str(value))


@dataclass(frozen=True)
class Option:
    """A number that may be absent."""

    number: Number

    def numbers(self, printed: Any) -> list[int]:
        if printed is None:
            return [0, 0]
        return [1, *self.number.numbers(printed)]

    def text(self, values: Iterator[int]) -> str:
        occurs = next(values)
        shown = self.number.text(values)
        return shown if occurs else "<>"

    def value(self, values: Iterator[int]) -> Any:
        occurs = next(values)
        value = self.number.value(values)
        return value if occurs else None


@dataclass(frozen=True)
class Set:
    """Some of the possible members."""

    number: Number
    possible: Sequence[int]

    def numbers(self, printed: Any) -> list[int]:
        members = {self.number.numbers(member)[0] for member in members_of(printed)}
        if not members.issubset(self.possible):
            raise ValueError
        return [int(member in members) for member in self.possible]

    def text(self, values: Iterator[int]) -> str:
        members = [self.number.name_of(member) for member in self.possible if next(values)]
        return "{" + ", ".join(members) + "}"

    def value(self, values: Iterator[int]) -> Any:
        return [self.number.members.get(member, member) for member in self.possible if next(values)]


@dataclass(frozen=True)
class Array:
    """Entries in the order of their indexes, with the last index changing fastest."""

    indexes: Sequence[range]
    index_types: Sequence[str]  # int, or the name of an enum
    entries: Sequence["Shape"]

    def numbers(self, printed: Any) -> list[int]:
        for _ in self.indexes[1:]:
            printed = [entry for row in printed for entry in row]
        return _numbers_of(self.entries, printed)

    def text(self, values: Iterator[int]) -> str:
        texts = [entry.text(values) for entry in self.entries]
        # MiniZinc refuses a list of nothing but absent values, unless it is a comprehension.
        entries = f"<> | cpbench_0 in 1..{len(texts)}" if set(texts) == {"<>"} else ", ".join(texts)
        if len(self.indexes) == 1 and self.indexes[0].start == 1:
            return f"[{entries}]"
        sides = []
        for side, index_type in zip(self.indexes, self.index_types, strict=True):
            numbers = f"{side.start}..{side.stop - 1}"
            sides.append(numbers if index_type in ("int", "?") else f"to_enum({identifier(index_type)}, {numbers})")
        return f"array{len(sides)}d({', '.join(sides)}, [{entries}])"

    def value(self, values: Iterator[int]) -> Any:
        return nested([entry.value(values) for entry in self.entries], list(map(len, self.indexes)))


@dataclass(frozen=True)
class Fields:
    """A record, whose fields have names, or a tuple, whose fields have numbers."""

    fields: Mapping[str | int, "Shape"]

    def numbers(self, printed: Any) -> list[int]:
        if isinstance(printed, dict):
            printed = [printed[key] for key in self.fields]
        return _numbers_of(list(self.fields.values()), printed)

    def text(self, values: Iterator[int]) -> str:
        parts = []
        for key, shape in self.fields.items():
            if isinstance(key, int):
                parts.append(shape.text(values))
            else:
                label = key if key.isidentifier() else identifier(key)
                parts.append(f"{label}: {shape.text(values)}")
        if list(self.fields) == [1]:
            return f"({parts[0]},)"
        return f"({', '.join(parts)})"

    def value(self, values: Iterator[int]) -> Any:
        fields = {key: shape.value(values) for key, shape in self.fields.items()}
        is_tuple = 1 in fields
        return list(fields.values()) if is_tuple else fields


# `text` takes the shape's own values from the iterator, and writes them as MiniZinc data.
# `value` takes the same, and gives plain data: lists, dicts, numbers, bools, an enum's names, and None if absent.
# `numbers` gives those values from MiniZinc's JSON, or raises LookupError, TypeError or ValueError.
Shape: TypeAlias = Number | Option | Set | Array | Fields

_BOOLEAN = Number({0: "false", 1: "true"}, members={0: False, 1: True})


def _numbers_of(shapes: Sequence[Shape], printed: Sequence[Any]) -> list[int]:
    return [number for shape, part in zip(shapes, printed, strict=True) for number in shape.numbers(part)]


def names_in(shape: Shape, name: str) -> Iterator[str]:
    """A name for each of the values of an output, such as x[2,3]. An index that is an enum is given as its number."""
    match shape:
        case Number():
            yield name
        case Option():
            yield from (f"occurs({name})", f"deopt({name})")
        case Set(number, possible):
            yield from (f"{number.name_of(member)} in {name}" for member in possible)
        case Array(indexes, _, entries):
            for place, entry in zip(product(*indexes), entries, strict=True):
                yield from names_in(entry, f"{name}[{','.join(map(str, place))}]")
        case Fields(fields):
            for key, part in fields.items():
                yield from names_in(part, f"{name}.{key}")


def identifier(name: str) -> str:
    """In quotes, any name is an identifier. The compiler lists some names with theirs."""
    return "'" + name.strip("'") + "'"


def other_type_in(declared: Declared) -> str | None:
    """A type within it that whole numbers cannot stand for, such as float or string."""
    if fields := _fields_of(declared):
        return next(filter(None, map(other_type_in, fields.values())), None)
    return None if declared["type"] in ("int", "bool") else str(declared["type"])


def enums_in(declared: Declared) -> set[str]:
    """The enums that its values may come from."""
    enums = {declared["enum_type"]} if "enum_type" in declared else set()
    return enums.union(*map(enums_in, _fields_of(declared).values()))


def as_arguments(value: str, declared: Declared) -> str:
    """The list that stands for `value`, in two parts: numbers, and then Booleans that need no integer made of them."""
    if declared["type"] != "bool" or declared.get("set") or declared.get("optional"):
        return f"{_as_numbers(value, declared)}, []"
    if dimensions := declared.get("dim"):
        return f"{_extents(value, dimensions)}, array1d({value})"
    return f"[], [{value}]"


def _as_numbers(value: str, declared: Declared, depth: int = 0) -> str:
    each = f"cpbench_{depth}"
    if dimensions := declared.get("dim"):
        entry = _as_numbers(each, {**declared, "dim": 0}, depth + 1)
        entries = f"[{each}_number | {each} in array1d({value}), {each}_number in {entry}]"
        return f"{_extents(value, dimensions)} ++ {entries}"
    if fields := _fields_of(declared):
        names = {key: identifier(key) if isinstance(key, str) else key for key in fields}
        return " ++ ".join(_as_numbers(f"({value}).{names[key]}", fields[key], depth) for key in fields)
    if declared.get("set"):
        possible = f"{each} in ub({value})"
        members = f"[{_as_integer(each, declared)} | {possible}]"
        return f"[card(ub({value}))] ++ {members} ++ [bool2int({each} in {value}) | {possible}]"
    if declared.get("optional"):
        return f"cpbench_option({value})"
    return f"[{_as_integer(value, declared)}]"


def _as_integer(value: str, declared: Declared) -> str:
    return f"bool2int({value})" if declared["type"] == "bool" else f"{value} + 0"  # a sum is no enum


def _extents(array: str, dimensions: int) -> str:
    if dimensions == 1:
        return f"cpbench_extent(index_set({array}))"
    return " ++ ".join(f"cpbench_extent(index_set_{side + 1}of{dimensions}({array}))" for side in range(dimensions))


def _fields_of(declared: Declared) -> dict[str | int, Declared]:
    fields = declared.get("field_types", {})
    if isinstance(fields, list):
        return dict(enumerate(fields, start=1))
    return dict(fields)


class Unpacking:
    """Reads one output's list of numbers. `values` gains those that belong to a solution."""

    def __init__(self, numbers: Sequence[Unknown | int], enums: Mapping[str, Number]) -> None:
        self.values: list[Unknown | int] = []
        self._numbers = iter(numbers)
        self._enums = enums

    def shape(self, declared: Declared) -> Shape:
        if dimensions := declared.get("dim"):
            indexes = [self._indexes() for _ in range(dimensions)]
            entry = {**declared, "dim": 0}
            entries = [self.shape(entry) for _ in range(prod(map(len, indexes)))]
            return Array(indexes, declared.get("dims", ["int"] * dimensions), entries)
        if fields := _fields_of(declared):
            return Fields({key: self.shape(part) for key, part in fields.items()})
        number = self._number(declared)
        if declared.get("set"):
            possible = [self._constant() for _ in range(self._constant())]
            self._take(len(possible))
            return Set(number, possible)
        if declared.get("optional"):
            self._take(2)
            return Option(number)
        self._take(1)
        return number

    def _number(self, declared: Declared) -> Number:
        if declared["type"] == "bool":
            return _BOOLEAN
        return self._enums[declared["enum_type"]] if "enum_type" in declared else Number()

    def _indexes(self) -> range:
        first = self._constant()
        return range(first, first + self._constant())

    def _constant(self) -> int:
        constant = next(self._numbers)
        assert isinstance(constant, int)
        return constant

    def _take(self, count: int) -> None:
        self.values += islice(self._numbers, count)

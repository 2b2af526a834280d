"""FlatZinc's JSON form, rewritten as its text form. So one parser reads both, and any FlatZinc program takes it."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from math import inf
from reprlib import repr as brief
from typing import Any, NamedTuple

from solvers.errors import InputError

_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_BARE_INFINITY = re.compile(r"\binfinity(?=\s*[],])")  # as MiniZinc writes it, though it is no JSON
_LONGEST_SET = 100_000  # values; a larger set with gaps is written as a union of ranges
_TYPES = ("bool", "int", "float", "set of int")
_MARKS = {"introduced": "var_is_introduced", "defined": "is_defined_var"}
_IN_WORDS: dict[type, str] = {dict: "an object", list: "a list"}


class Line(NamedTuple):
    """One item of the text form, and the part of the JSON that a message about it names."""

    place: str
    text: str


def as_lines(data: bytes, file: str) -> list[Line]:
    """Raises InputError as `file`: place: cause."""
    try:
        text = _BARE_INFINITY.sub("Infinity", data.decode(errors="replace"))
        return list(_Rewriter(json.loads(text, object_pairs_hook=_without_repeats)).lines())
    except json.JSONDecodeError as error:
        raise InputError(f"{file}:{error.lineno}: the JSON is damaged or cut off: {error.msg}") from None
    except RecursionError:
        raise InputError(f"{file}: brackets are nested too deep") from None
    except ValueError as error:  # an InputError, or a number of thousands of digits
        raise InputError(f"{file}: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = {}
    for key, value in pairs:
        if key in found:
            raise InputError(f"the key {brief(key)} is given twice")
        found[key] = value
    return found


class _Rewriter:
    def __init__(self, whole: Any) -> None:
        _require_keys(whole, ("variables", "constraints", "output", "solve"), ("arrays", "version"))
        version = whole.get("version", "1.0")
        if str(version).partition(".")[0] != "1":
            raise InputError(f"version {brief(version)} of FlatZinc's JSON form is not supported, only version 1")
        self._variables = _typed(whole["variables"], dict)
        self._arrays = _typed(whole.get("arrays", {}), dict)
        self._constraints = _typed(whole["constraints"], list)
        self._solve = whole["solve"]
        self._outputs = set(map(_name, _typed(whole["output"], list)))
        if missing := self._outputs - self._variables.keys() - self._arrays.keys():
            raise InputError(f"the output {min(missing)[:60]} is not declared")

    def lines(self) -> Iterator[Line]:
        for name in self._variables:
            yield _line(f"variable {brief(name)}", self._variable, name)
        for name in self._arrays:
            yield _line(f"array {brief(name)}", self._array, name)
        for number, constraint in enumerate(self._constraints, 1):
            yield _line(f"constraint {number}", _constraint, constraint)
        yield _line("solve", _goal, self._solve)

    def _variable(self, name: str) -> str:
        variable = self._variables[name]
        _require_keys(variable, ("type",), ("domain", "rhs", "ann", *_MARKS))
        kind = variable["type"]
        if kind not in _TYPES:
            raise InputError(f"its type must be one of {', '.join(_TYPES)}, not {brief(kind)}")
        assigned = ""
        if "rhs" in variable:
            assigned = f" = {_value(variable['rhs'])}"
        if "domain" in variable and kind == "int":
            kind = _set(variable["domain"])
        elif "domain" in variable and kind == "bool":
            assigned = _fixed_truth(variable["domain"], assigned)
        output = " :: output_var" if name in self._outputs else ""
        return f"var {kind}: {_name(name)}{output}{_annotations(variable)}{assigned};"

    def _array(self, name: str) -> str:
        array = self._arrays[name]
        _require_keys(array, ("a",), ("ann", *_MARKS))
        entries = _typed(array["a"], list)
        kind = self._type_of(entries[0]) if entries else "int"
        indexes = f"[1..{len(entries)}]"
        output = f" :: output_array({indexes})" if name in self._outputs else ""
        if output or any(isinstance(entry, str) for entry in entries):
            kind = f"var {kind}"
        return f"array {indexes} of {kind}: {_name(name)}{output}{_annotations(array)} = {_value(entries)};"

    def _type_of(self, entry: Any) -> str:
        """The JSON form does not state an array's type."""
        if isinstance(entry, str) and entry in self._variables:
            return str(self._variables[entry]["type"])
        return {bool: "bool", float: "float", dict: "set of int"}.get(type(entry), "int")


def _line(place: str, write: Callable[[Any], str], part: Any) -> Line:
    try:
        return Line(place, write(part))
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _fixed_truth(domain: Any, assigned: str) -> str:
    """The text form has no domain for a Boolean, so one that has a single value is assigned it."""
    if domain in ([[False, True]], [[False, False], [True, True]]):
        return assigned
    if assigned or domain not in ([[False, False]], [[True, True]]):
        raise InputError(f"the domain {brief(domain)} is not supported for this Boolean")
    return " = true" if domain[0][0] else " = false"


def _constraint(constraint: Any) -> str:
    _require_keys(constraint, ("id", "args"), ("ann", "defines"))
    defines = f" :: defines_var({_name(constraint['defines'])})" if "defines" in constraint else ""
    return f"constraint {_call(constraint)}{_annotations(constraint)}{defines};"


def _goal(solve: Any) -> str:
    _require_keys(solve, ("method",), ("objective", "ann"))
    match solve:
        case {"method": "satisfy"} if "objective" not in solve:
            return f"solve{_annotations(solve)} satisfy;"
        case {"method": "minimize" | "maximize" as sense, "objective": objective}:
            return f"solve{_annotations(solve)} {sense} {_value(objective)};"
    raise InputError("the method must be satisfy with no objective, or minimize or maximize with one")


def _annotations(part: dict[str, Any]) -> str:
    written = [mark for key, mark in _MARKS.items() if part.get(key)]
    written += map(_value, _typed(part.get("ann", []), list))
    # The list "output" alone says what the outputs are.
    return "".join(f" :: {one}" for one in written if not one.startswith(("output_var", "output_array")))


def _value(value: Any) -> str:
    match value:
        case bool():
            return str(value).lower()
        case float() if abs(value) == inf:
            return "infinity" if value > 0 else "-infinity"
        case int() | float():
            return str(value)
        case str():
            return _name(value)
        case list():
            return f"[{','.join(map(_value, value))}]"
        case {"set": ranges}:
            return _set(ranges)
        case {"string": str(text)}:
            return '"' + re.sub(r'["\\\r\n]|[^ -~]', "?", text) + '"'  # programs differ on escapes
        case {"id": _, "args": _}:
            return _call(value)
    raise InputError(f"{brief(value)} is no value of FlatZinc")


def _call(call: dict[str, Any]) -> str:
    arguments = ",".join(map(_value, _typed(call["args"], list)))
    return f"{_name(call['id'])}({arguments})"


def _set(ranges: Any) -> str:
    for ends in _typed(ranges, list):
        if len(_typed(ends, list)) != 2 or not all(isinstance(end, int | float) for end in ends):
            raise InputError(f"a range is two numbers, such as [1, 5], not {brief(ends)}")
    if not ranges:
        return "1..0"
    are_whole = all(isinstance(end, int) for ends in ranges for end in ends)
    if len(ranges) > 1 and are_whole and sum(max(0, high - low) for low, high in ranges) <= _LONGEST_SET:
        members = {member for low, high in ranges for member in range(low, high + 1)}
        return "{" + ",".join(map(str, sorted(members))) + "}"
    return " union ".join(f"{_value(low)}..{_value(high)}" for low, high in ranges)


def _name(name: Any) -> str:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise InputError(f"{brief(name)} is not a name of letters, digits and underscores")
    return name


def _typed(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise InputError(f"expected {_IN_WORDS[kind]}, but found {brief(value)}")
    return value


def _require_keys(part: Any, needed: Collection[str], optional: Collection[str]) -> None:
    _typed(part, dict)
    for key in needed:
        if key not in part:
            raise InputError(f'the key "{key}" is missing')
    for key in part:
        if key not in needed and key not in optional:
            raise InputError(f"the key {brief(key)} is not supported")

"""From a constraint in the file to its predicate, with the arguments checked against the signature."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, NoReturn, TypeAlias

from solvers.errors import InputError, Unreadable
from solvers.formats.flatzinc.gecode import GECODE
from solvers.formats.flatzinc.globals import GLOBALS, table
from solvers.formats.flatzinc.parser import misfit
from solvers.formats.flatzinc.predicates import BUILTINS, REIFIED_BY_LENGTH
from solvers.formats.flatzinc.syntax import Call, Unknown
from solvers.modelling import Table
from solvers.modelling.domain import Domain
from solvers.modelling.expression import And, Comparison, Condition, Constant, Expression, Not, Or
from solvers.modelling.logic import implies

PREDICATES = GECODE | BUILTINS | GLOBALS

Link: TypeAlias = Literal["reif", "imp", ""]

_TYPES: dict[str, set[type]] = {"v": {Unknown, int}, "b": {Unknown, int}, "i": {int}, "s": {Domain}}
_IN_WORDS = {"v": "integer variable", "b": "Boolean variable", "i": "whole number", "s": "set of whole numbers"}


@dataclass(slots=True)
class Checked:
    """A known constraint. With a `link`, it holds exactly when `flag` does ("reif"), or whenever it does ("imp")."""

    name: str
    arguments: list[Any]
    link: Link
    flag: Unknown | int


def checked(call: Call) -> Checked:
    arguments = call.arguments
    name, link, arrays = _resolved(call.name, *map(type, arguments)) or _refuse(call)
    for place, types in arrays:
        if not types.issuperset(map(type, arguments[place])):
            _refuse(call)
    if not link:
        return Checked(name, arguments, "", 1)
    flag = arguments[-1]
    return Checked(name, arguments[:-1], "" if flag == 1 else link, flag)


@cache
def _resolved(called: str, *given: type) -> tuple[str, Link, list[tuple[int, set[type]]]] | None:
    """For a call with arguments of these types: its predicate, its link, and what each of its arrays may hold.

    None if an argument is of the wrong type.
    """
    name, link, signature = _predicate_for(called, len(given))
    if any(kind not in _TYPES.get(letter, [list]) for letter, kind in zip(signature, given, strict=True)):
        return None
    return name, link, [(place, _TYPES[letter.lower()]) for place, letter in enumerate(signature) if letter.isupper()]


def _predicate_for(called: str, length: int) -> tuple[str, Link, str]:
    """The name, the link and the signature that go with a call of this many arguments."""
    name = called
    link: Link = ""
    if name.endswith(("_reif", "_imp")):
        link = "reif" if name.endswith("_reif") else "imp"
        name = name.removesuffix(f"_{link}")
    if (overload := f"{name}/{length - bool(link)}") in PREDICATES:
        name = overload
    if name not in PREDICATES:
        raise Unreadable(f"the constraint {called[:80]} is not supported")
    signature = PREDICATES[name].signature
    if not link and name in REIFIED_BY_LENGTH and length > len(signature):
        link = "reif"
    if link:
        signature += "b"
    if length != len(signature):
        raise InputError(f"{called} takes {len(signature)} arguments, not {length}")
    return name, link, signature


def _refuse(call: Call) -> NoReturn:
    """Raise the error for the first argument, or entry of one, that is of the wrong type."""
    _, _, signature = _predicate_for(call.name, len(call.arguments))
    for place, (letter, argument) in enumerate(zip(signature, call.arguments, strict=True), 1):
        kind = letter.lower()
        what = f"argument {place} of {call.name}"
        wanted = f"an array of {_IN_WORDS[kind]}s" if letter.isupper() else f"one {_IN_WORDS[kind]}"
        if letter.isupper() and not isinstance(argument, list):
            raise misfit(argument, what, wanted)
        for entry in argument if letter.isupper() else [argument]:
            if type(entry) not in _TYPES[kind]:
                raise misfit(entry, what, wanted)
    raise AssertionError(f"the arguments of {call.name} fit")


class _Terms(dict[Unknown | int, Expression]):
    """The expression of each variable, and of each number that has been looked up."""

    def __missing__(self, number: int) -> Expression:
        constant = self[number] = Constant(number)
        return constant


class _Truths(dict[Unknown | int, Condition]):
    """The condition that each Boolean which has been looked up is true."""

    def __init__(self, terms: _Terms) -> None:
        super().__init__({0: Or([]), 1: And([])})
        self._terms = terms

    def __missing__(self, value: Unknown | int) -> Condition:
        _require_boolean(value, self._terms)
        truth = self[value] = Comparison(self._terms[value], "==", self._terms[1])
        return truth


def _require_boolean(value: Unknown | int, terms: _Terms) -> None:
    if not (value.is_boolean if isinstance(value, Unknown) else value in (0, 1)):
        raise InputError(f"{terms[value]} is not a Boolean")


class Conditions:
    """Makes each constraint's condition, on the model's variables."""

    def __init__(self, variables: Mapping[Unknown, Expression]) -> None:
        self.terms = _Terms(variables.items())
        self._truths = _Truths(self.terms)
        self._tables: dict[tuple[int, int], Table] = {}  # by the id of their entries, and their width

    def of(self, constraint: Checked) -> Condition:
        signature, make = PREDICATES[constraint.name]
        arguments = constraint.arguments
        if signature == "vv":  # most constraints, which are worth a shorter way
            condition = make(self.terms[arguments[0]], self.terms[arguments[1]])
        elif make is table:
            condition = self._table(*arguments)
        else:
            condition = make(*map(self.argument, signature, arguments))
        if not constraint.link:
            return condition
        flag = constraint.flag
        if constraint.link == "imp":
            return implies(self._truths[flag], condition)
        if flag == 0:
            return Not(condition)
        _require_boolean(flag, self.terms)
        return Comparison(self.terms[flag], "==", condition)

    def _table(self, values: list[Unknown | int], entries: list[int]) -> Condition:
        """Tables that name the same array share its rows."""
        terms = self.argument("V", values)
        key = id(entries), len(terms)
        if key not in self._tables:
            self._tables[key] = table(terms, entries)
        return self._tables[key].on(terms)

    def argument(self, letter: str, value: Any) -> Any:
        match letter:
            case "v":
                return self.terms[value]
            case "V":
                return list(map(self.terms.__getitem__, value))
            case "b":
                return self._truths[value]
            case "B":
                return list(map(self._truths.__getitem__, value))
        return value

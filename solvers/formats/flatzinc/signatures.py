"""From a constraint in the file to its predicate, with the arguments checked against the signature."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from solvers.errors import InputError, Unreadable
from solvers.formats.flatzinc.gecode import GECODE
from solvers.formats.flatzinc.globals import GLOBALS
from solvers.formats.flatzinc.parser import misfit
from solvers.formats.flatzinc.predicates import BUILTINS, REIFIED_BY_LENGTH
from solvers.formats.flatzinc.syntax import Call, Unknown
from solvers.modelling.domain import Domain
from solvers.modelling.expression import And, Comparison, Condition, Constant, Expression, Not, Or
from solvers.modelling.logic import implies

PREDICATES = GECODE | BUILTINS | GLOBALS

_TYPES: dict[str, set[type]] = {"v": {Unknown, int}, "b": {Unknown, int}, "i": {int}, "s": {Domain}}
_IN_WORDS = {"v": "integer variable", "b": "Boolean variable", "i": "whole number", "s": "set of whole numbers"}


class Checked(NamedTuple):
    """A known constraint. With a `link`, it holds exactly when `flag` does ("reif"), or whenever it does ("imp")."""

    name: str
    arguments: list[Any]
    link: Literal["reif", "imp", ""]
    flag: Unknown | int


def checked(call: Call) -> Checked:
    name = call.name
    link: Literal["reif", "imp", ""] = ""
    if name.endswith(("_reif", "_imp")):
        link = "reif" if name.endswith("_reif") else "imp"
        name = name.removesuffix(f"_{link}")
    if (overload := f"{name}/{len(call.arguments) - bool(link)}") in PREDICATES:
        name = overload
    if name not in PREDICATES:
        raise Unreadable(f"the constraint {call.name[:80]} is not supported")
    signature = PREDICATES[name].signature
    if not link and name in REIFIED_BY_LENGTH and len(call.arguments) > len(signature):
        link = "reif"
    if link:
        signature += "b"
    if len(call.arguments) != len(signature):
        raise InputError(f"{call.name} takes {len(signature)} arguments, not {len(call.arguments)}")
    for place, letter in enumerate(signature):
        _check(call, place, letter)
    if not link:
        return Checked(name, call.arguments, "", 1)
    *arguments, flag = call.arguments
    return Checked(name, arguments, "" if flag == 1 else link, flag)


def _check(call: Call, place: int, letter: str) -> None:
    argument = call.arguments[place]
    if type(argument) in _TYPES.get(letter, ()):
        return
    wanted = f"one {_IN_WORDS[letter.lower()]}"
    if letter.isupper():
        wanted = f"an array of {_IN_WORDS[letter.lower()]}s"
        if isinstance(argument, list):
            types = _TYPES[letter.lower()]
            if types.issuperset(map(type, argument)):
                return
            argument = next(entry for entry in argument if type(entry) not in types)
    raise misfit(argument, f"argument {place + 1} of {call.name}", wanted)


class Conditions:
    """Makes each constraint's condition, on the model's variables."""

    def __init__(self, variables: Mapping[Unknown, Expression]) -> None:
        self._terms: dict[Unknown | int, Expression] = dict(variables.items())
        self._truths: dict[Unknown | int, Condition] = {0: Or([]), 1: And([])}

    def of(self, constraint: Checked) -> Condition:
        signature, make = PREDICATES[constraint.name]
        condition = make(*map(self.argument, signature, constraint.arguments))
        if not constraint.link:
            return condition
        flag = self._truth(constraint.flag)
        if constraint.link == "imp":
            return implies(flag, condition)
        if constraint.flag == 0:
            return Not(condition)
        return Comparison(self.term(constraint.flag), "==", condition)

    def argument(self, letter: str, value: Any) -> Any:
        match letter:
            case "v":
                return self.term(value)
            case "V":
                return list(map(self.term, value))
            case "b":
                return self._truth(value)
            case "B":
                return list(map(self._truth, value))
        return value

    def term(self, value: Unknown | int) -> Expression:
        if value not in self._terms and isinstance(value, int):
            self._terms[value] = Constant(value)
        return self._terms[value]

    def _truth(self, value: Unknown | int) -> Condition:
        if value not in self._truths:
            if isinstance(value, int) or not value.is_boolean:
                raise InputError(f"{self.term(value)} is not a Boolean")
            self._truths[value] = Comparison(self.term(value), "==", self.term(1))
        return self._truths[value]

"""From FlatZinc's items to a Document. Names are resolved here, so an alias is the very variable that it names."""

import re
from dataclasses import dataclass, field
from math import prod
from typing import Any, NamedTuple

from solvers.errors import InputError, Unreadable
from solvers.formats.flatzinc.syntax import END, Call, Item, LineError, Names, Tokens, Unknown, items
from solvers.modelling.domain import Domain
from solvers.modelling.model import LONGEST_LIST
from solvers.problem import Sense

_BOOLEAN = Domain.between(0, 1)
GOAL = re.compile(r"\b(minimize|maximize)\b")
_PREDICATE = re.compile(r"predicate\s+\w+\s*\([^()]*\)\s*")
_REMARK = re.compile(rb'(mzn_\w+)\s*\(\s*"([^"\\]*(?:\\.[^"\\]*)*)"')
_ESCAPE = re.compile(r"\\(.)")

# Nearly all of a large file is items in three plain forms, which are far quicker to read without tokens.
# Whatever else there is, and every mistake, is left to the tokens.
_NAME = r"[A-Za-z_]\w*+"
_ARGUMENT = r"(?:[\w.-]++|\[[\w,.-]*+\])"
_REMARKS = r"(?: ?:: ?(?:var_is_introduced|is_defined_var))*+"
_PLAIN_VARIABLE = re.compile(rf"(var [\w{{}},.-]++): ({_NAME}){_REMARKS}", re.ASCII)
_PLAIN_CONSTRAINT = re.compile(
    rf"constraint ({_NAME})\(({_ARGUMENT}(?:,{_ARGUMENT})*+)\)"
    rf"(?: ?:: defines_var\({_NAME}\))?(?: ?:: ({_NAME}))?(?: ?:: defines_var\({_NAME}\))?",
    re.ASCII,
)
_PLAIN_ARRAY = re.compile(r"(array [^=]*+= )\[([\w,.-]*+)\]", re.ASCII)
_LIST_OR_WORD = re.compile(r"\[([^\]]*)\]|([^,]+)")


class Output(NamedTuple):
    """A variable or an array that a solver prints."""

    name: str
    shape: tuple[int, ...]  # empty for a variable
    entries: list[Unknown | int]
    line: int
    is_boolean: bool = False


class Goal(NamedTuple):
    """The objective, and the offsets in the file between which it is stated."""

    sense: Sense
    objective: Unknown | int
    start: int
    end: int


@dataclass
class Document:
    """All that a file says."""

    unknowns: list[Unknown] = field(default_factory=list)
    constraints: list[Call] = field(default_factory=list)
    outputs: list[Output] = field(default_factory=list)
    search: list[Call] = field(default_factory=list)
    goal: Goal | None = None


class _Type(NamedTuple):
    kind: str  # "bool", "int", "float" or "set"
    domain: Domain | None
    is_variable: bool


_ANY_NUMBER = _Type("int", None, is_variable=False)


def parse(data: bytes) -> Document:
    """Raises LineError."""
    parser = _Parser(data)
    line = 1
    for item in items(data):
        line = item.line
        try:
            parser.read(item)
        except InputError as error:
            raise LineError(line, error) from None
    if not parser.has_ended:
        raise LineError(line, "there is no solve item: the file is cut off, or is not FlatZinc")
    return parser.document


class _Parser:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self.document = Document()
        self.has_ended = False
        self._names = Names()
        self._types: dict[str, _Type] = {}  # by the text that declares a variable

    def read(self, item: Item) -> None:
        if self.has_ended:
            raise InputError("nothing may follow the solve item")
        if plain := _PLAIN_CONSTRAINT.fullmatch(item.text):
            is_read = self._plain_constraint(plain, item.line)
        elif plain := _PLAIN_VARIABLE.fullmatch(item.text):
            is_read = self._plain_variable(plain, item)
        else:
            is_read = self._plain_array(item)
        if not is_read:
            self._read_tokens(item)

    def _plain_constraint(self, plain: re.Match[str], line: int) -> bool:
        name, text, annotation = plain.groups()
        names = self._names
        try:
            if "[" in text:
                arguments = [names[word] if word else names.listed(each) for each, word in _LIST_OR_WORD.findall(text)]
            else:
                arguments = names.listed(text)
        except KeyError:
            return False
        self.document.constraints.append(Call(name, arguments, line, (annotation,) if annotation else ()))
        return True

    def _plain_variable(self, plain: re.Match[str], item: Item) -> bool:
        """The first variable of each type is read from its tokens."""
        text, name = plain.groups()
        if text not in self._types:
            self._read_tokens(item)
            self._types[text] = _type(Tokens(item, self._names))
        elif name in self._names:
            return False
        else:
            self._names[name] = self._new(name, self._types[text], item.line)
        return True

    def _plain_array(self, item: Item) -> bool:
        """Its entries are plain, and what comes before them is read from tokens."""
        if not (plain := _PLAIN_ARRAY.fullmatch(item.text)):
            return False
        try:
            entries = self._names.listed(plain[2])
        except KeyError:
            return False
        tokens = Tokens(Item(f"{plain[1]}[]", item.line, item.start), self._names)
        self._declaration(tokens, entries)
        tokens.expect(END)
        return True

    def _read_tokens(self, item: Item) -> None:
        tokens = Tokens(item, self._names)
        if tokens.accept("constraint"):
            self._constraint(tokens, item)
        elif tokens.accept("solve"):
            self._solve(tokens, item)
        elif tokens.accept("predicate"):
            if not _PREDICATE.fullmatch(item.text):
                raise InputError("a predicate is declared as NAME(PARAMETERS), with no body")
            return
        else:
            self._declaration(tokens)
        tokens.expect(END)

    def _constraint(self, tokens: Tokens, item: Item) -> None:
        name = tokens.name()
        tokens.expect("(")
        arguments = tokens.values(")")
        annotations = tuple([annotation.name for annotation in tokens.annotations()])
        call = Call(name, arguments, tokens.line, annotations)
        if "mzn_" in item.text:
            remarks = self._remarks_in(item)
            call.title = remarks.get("mzn_expression_name") or remarks.get("mzn_constraint_name") or None
            call.path = remarks.get("mzn_path", "")
        self.document.constraints.append(call)

    def _remarks_in(self, item: Item) -> dict[str, str]:
        """The string in each of MiniZinc's own annotations. The item's text has them blanked."""
        remarks = {}
        for name, string in _REMARK.findall(self._data, item.start, item.start + len(item.text)):
            text = string.decode(errors="replace")
            remarks[name.decode()] = _ESCAPE.sub(lambda escape: " " if escape[1] in "nt" else escape[1], text)
        return remarks

    def _solve(self, tokens: Tokens, item: Item) -> None:
        self.has_ended = True
        self.document.search = tokens.annotations()
        if tokens.accept("satisfy"):
            return
        sense: Sense = "minimize" if tokens.peek() == "minimize" else "maximize"
        if not tokens.accept(sense):
            raise InputError(f"expected satisfy, minimize or maximize, but found {tokens.peek()[:40]!a}")
        objective = tokens.value()
        if not isinstance(objective, Unknown | int):
            raise misfit(objective, "the objective", "an integer variable or a whole number")
        *_, keyword = GOAL.finditer(item.text)
        self.document.goal = Goal(sense, objective, item.start + keyword.start(), item.start + len(item.text))

    def _declaration(self, tokens: Tokens, entries: list[Any] | None = None) -> None:
        """`entries` are those of an array that were read already, and that the tokens lack."""
        length = _array_length(tokens) if tokens.accept("array") else None
        declared = _type(tokens)
        tokens.expect(":")
        name = tokens.name()
        if name in self._names:
            raise InputError(f"{name} is declared twice")
        if declared.kind == "float":
            raise Unreadable(f"{name} is a float, and floats are not supported")
        if declared.kind == "set" and declared.is_variable:
            raise Unreadable(f"{name} is a set variable, and those are not supported in FlatZinc")
        annotations = tokens.annotations()

        if tokens.accept("="):
            value = tokens.value()
            value = self._assigned(name, declared, length, entries or value, tokens.line)
        elif not declared.is_variable:
            raise InputError(f"the parameter {name} has no value")
        elif length is None:
            value = self._new(name, declared, tokens.line)
        elif len(self.document.unknowns) + length > LONGEST_LIST:
            raise InputError(f"{name} takes the variables past {LONGEST_LIST:,}, the limit for unlisted arrays")
        else:
            value = [self._new(f"{name}[{index + 1}]", declared, tokens.line) for index in range(length)]
        self._names[name] = value

        for annotation in annotations:
            if annotation.name in ("output_var", "output_array") and declared.kind != "set":
                output = _output(name, value, annotation)
                self.document.outputs.append(output._replace(is_boolean=declared.kind == "bool"))

    def _new(self, name: str, declared: _Type, line: int) -> Unknown:
        unknown = Unknown(name, line, declared.domain, declared.kind == "bool")
        self.document.unknowns.append(unknown)
        return unknown

    def _assigned(self, name: str, declared: _Type, length: int | None, value: Any, line: int) -> Any:
        if length is not None and not (isinstance(value, list) and len(value) == length):
            raise misfit(value, name, f"an array of length {length}")
        if length and declared == _ANY_NUMBER and set(map(type, value)) == {int}:  # such as a table's many entries
            return value
        for entry in [value] if length is None else value:
            if declared.kind == "set":
                if not isinstance(entry, Domain):
                    raise misfit(entry, name, "a set of whole numbers")
            elif isinstance(entry, Unknown) and declared.is_variable:
                _narrow(entry, declared.domain)
            elif not isinstance(entry, int):
                raise misfit(entry, name, f"of type {declared.kind}")
            elif declared.domain is not None and entry not in declared.domain:
                self.document.constraints.append(Call("set_in", [entry, declared.domain], line))
        return value


def _narrow(unknown: Unknown, domain: Domain | None) -> None:
    if domain is not None:
        unknown.domain = domain if unknown.domain is None else unknown.domain & domain


def _array_length(tokens: Tokens) -> int:
    tokens.expect("[")
    indexes = tokens.value()
    if not isinstance(indexes, Domain) or indexes != Domain.between(1, len(indexes)):
        raise InputError("an array's indexes must be 1..N")
    tokens.expect("]", "of")
    return len(indexes)


def _type(tokens: Tokens) -> _Type:
    is_variable = tokens.accept("var")
    is_set = tokens.accept("set")
    if is_set:
        tokens.expect("of")
    first = tokens.peek()
    values = tokens.value()
    if isinstance(values, float) or first == "float":
        return _Type("float", None, is_variable)
    if not isinstance(values, Domain) and first not in ("int", "bool"):
        raise InputError(f"expected {'a type' if is_variable else 'an item of FlatZinc'}, but found {first[:40]!a}")
    if is_set:
        return _Type("set", None, is_variable)
    if first == "bool":
        return _Type("bool", _BOOLEAN, is_variable)
    return _Type("int", None if first == "int" else values, is_variable)


def _output(name: str, value: Any, annotation: Call) -> Output:
    match annotation.name, annotation.arguments, value:
        case "output_var", [], Unknown() | int():
            return Output(name, (), [value], annotation.line)
        case "output_array", [[*sides]], list() if sides and all(isinstance(side, Domain) for side in sides):
            shape = tuple(map(len, sides))
            if prod(shape) == len(value):
                return Output(name, shape, value, annotation.line)
    raise InputError(f"the annotation {annotation.name} does not fit {name}")


def misfit(value: Any, what: str, wanted: str) -> InputError:
    """The error for a value of the wrong type."""
    if isinstance(value, float):
        return Unreadable(f"{what} has a float, and floats are not supported")
    if isinstance(value, str) and value.lstrip("+-") == "infinity":
        return Unreadable(f"{what} has infinity, which is supported only as the end of a range")
    if isinstance(value, str) and not value.startswith('"'):
        return InputError(f"{value[:60]} is not declared")
    return InputError(f"{what} must be {wanted}")

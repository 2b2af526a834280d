"""A FlatZinc file that we cannot read. Its syntax, its outputs and its objective are all that is looked at."""

import re
from collections.abc import Mapping
from dataclasses import replace
from math import prod
from pathlib import Path
from typing import Any

from solvers.errors import BadAnswer, InputError
from solvers.formats.flatzinc.parser import GOAL
from solvers.formats.flatzinc.reader import text_of
from solvers.formats.flatzinc.syntax import END, Item, LineError, Names, Tokens, items
from solvers.modelling.domain import Domain
from solvers.modelling.drawing import nested
from solvers.modelling.model import Model
from solvers.problem import Sense, Solution
from solvers.unread import OBJECTIVE, Printed, UnreadProblem

_TYPE = re.compile(r"[^:]*:")
_FLOAT = re.compile(r"\bfloat\b|[0-9]\.[0-9]")
_ARRAY = re.compile(r"(?:array\d+d\([^\[]*)?\[(.*)\]\)?")
_ENTRY = re.compile(r"\{[^}]*\}|[^,]+")
_WORDS = {"true": True, "false": False}


class UnreadFlatZinc(UnreadProblem):
    """`file_for` gives what a FlatZinc solver is run on, and `solution_in` reads what it prints."""

    suffix = ".fzn"
    checks = "Nothing else checks them either: the answers are only compared"

    def __init__(self, path: Path, data: bytes, reason: str, outline: "_Outline") -> None:
        super().__init__([path], [data], reason, outline.sense)
        self.has_floats = outline.has_floats
        self._data = data
        self._outline = outline

    def file_for(self, optimize: bool) -> bytes:
        """The user's file: with its objective among the outputs, or with no objective."""
        outline = self._outline
        if outline.sense is None:
            return self._data
        if not optimize:
            start, end = outline.goal_offsets
            return self._data[:start] + b"satisfy" + self._data[end:]
        if outline.objective in outline.outputs:
            return self._data
        return with_output(self._data, str(outline.objective))

    def solution_in(self, printed: bytes) -> Printed:
        """From the assignments that a FlatZinc solver prints for one solution. Raises BadAnswer."""
        assignments = "".join(printed.decode(errors="replace").split()).split(END)[:-1]
        try:
            values = {name: _value(text) for name, text in (assignment.split("=") for assignment in assignments)}
        except ValueError:
            raise BadAnswer(f"it printed a solution that is not FlatZinc: {printed[:80]!r}") from None
        return self.solution_from(values)

    def solution_from(self, printed: Mapping[str, Any]) -> Printed:
        if missing := [name for name in self._outline.outputs if name not in printed]:
            raise BadAnswer(f"it printed a solution without {missing[0]}")
        objective = self._outline.objective
        if isinstance(objective, str):
            objective = printed.get(objective, printed.get(OBJECTIVE))
        outputs = {name: printed[name] for name in self._outline.outputs}
        return super().solution_from(outputs | {OBJECTIVE: objective})

    def in_shape(self, solution: Solution) -> dict[str, Any]:
        """A FlatZinc solver prints every array as one list."""
        values = self.as_printed(solution)
        for name, shape in self._outline.outputs.items():
            value = values[name]
            is_flat = isinstance(value, list) and not any(isinstance(entry, list) for entry in value)
            if shape and is_flat and len(value) == prod(shape):
                values[name] = nested(value, shape)
        return values

    def miniature(self) -> Model:
        return Model().miniature()


def with_output(data: bytes, name: str) -> bytes:
    """The FlatZinc, with the variable of this name marked as an output."""
    declaration = re.compile(rf"var\b[^:]*:\s*{re.escape(name)}\b")
    for item in items(data):
        if match := declaration.match(item.text):
            place = item.start + match.end()
            return data[:place] + b" :: output_var" + data[place:]
    return data


def _value(text: str) -> Any:
    """A printed value, in the form of MiniZinc's JSON. Raises ValueError."""
    if array := _ARRAY.fullmatch(text):
        return list(map(_value, _ENTRY.findall(array[1])))
    if text.startswith("{"):
        return {"set": sorted(map(_value, _ENTRY.findall(text[1:-1])))}
    if ".." in text:
        low, high = map(_value, text.split(".."))
        if isinstance(low, float) or isinstance(high, float):  # an interval that the value lies in
            return (low + high) / 2
        return {"set": list(range(low, high + 1))}
    if text in _WORDS:
        return _WORDS[text]
    return int(text) if text.lstrip("-").isdigit() else float(text)


class _Outline:
    """Reads each item far enough to find a mistake of syntax, or a name that is not declared."""

    def __init__(self) -> None:
        self.outputs: dict[str, tuple[int, ...]] = {}  # each with its shape, which is empty for a variable
        self.sense: Sense | None = None
        self.objective: str | float | None = None  # a variable's name, or a number
        self.goal_offsets = 0, 0
        self.has_floats = False
        self.has_ended = False
        self._names = Names()

    def read(self, item: Item) -> None:
        if self.has_ended:
            raise InputError("nothing may follow the solve item")
        tokens = Tokens(item, self._names)
        if tokens.accept("predicate"):
            return
        if tokens.accept("constraint"):
            tokens.name()
            tokens.expect("(")
            self._require_declared(tokens.values(")"))
            tokens.annotations()
        elif tokens.accept("solve"):
            self._solve(tokens, item)
        elif declared := _TYPE.match(item.text):
            self.has_floats |= bool(_FLOAT.search(declared[0]))
            tokens = Tokens(replace(item, text=item.text[declared.end() :]), self._names)
            self._declaration(tokens, is_variable="var" in declared[0].split())
        else:
            raise InputError(f"expected an item of FlatZinc, but found {tokens.peek()[:40]!a}")
        tokens.expect(END)

    def _declaration(self, tokens: Tokens, is_variable: bool) -> None:
        """A variable stands for its own name, and anything else for its value."""
        name = tokens.name()
        if name in self._names:
            raise InputError(f"{name} is declared twice")
        for annotation in tokens.annotations():
            match annotation.name, annotation.arguments:
                case "output_array", [[*sides]] if all(isinstance(side, Domain) for side in sides):
                    self.outputs[name] = tuple(map(len, sides))
                case "output_var" | "output_array", _:
                    self.outputs[name] = ()
        value = name
        if tokens.accept("="):
            value = tokens.value()
            self._require_declared(value)
        self._names[name] = name if is_variable and not isinstance(value, list) else value

    def _solve(self, tokens: Tokens, item: Item) -> None:
        self.has_ended = True
        tokens.annotations()
        if tokens.accept("satisfy"):
            return
        self.sense = "maximize" if tokens.peek() == "maximize" else "minimize"
        tokens.expect(self.sense)
        self.objective = tokens.value()
        self._require_declared(self.objective)
        *_, keyword = GOAL.finditer(item.text)
        self.goal_offsets = item.start + keyword.start(), item.start + len(item.text)

    def _require_declared(self, value: Any) -> None:
        if isinstance(value, list):
            for entry in value:
                self._require_declared(entry)
        elif isinstance(value, str) and value.isidentifier() and value not in self._names and value != "infinity":
            raise InputError(f"{value[:60]} is not declared")


def read_unread(path: Path, data: Path | None, reason: str) -> UnreadFlatZinc:
    """The file, with no model made of it. FlatZinc takes no `data`. Raises InputError for a mistake in it."""
    text = text_of(path)
    outline = _Outline()
    line = 1
    try:
        for item in items(text):
            line = item.line
            outline.read(item)
        if not outline.has_ended:
            raise InputError("there is no solve item: the file is cut off, or is not FlatZinc")
    except LineError as error:
        raise InputError(f"{path}:{error.line}: {error}") from None
    except InputError as error:
        raise InputError(f"{path}:{line}: {error}") from None
    return UnreadFlatZinc(path, text, reason, outline)

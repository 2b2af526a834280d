"""From a FlatZinc file to a Model, whose solutions are the distinct assignments of the file's outputs."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from solvers.errors import InputError
from solvers.formats.files import decode, plain_suffix, read_bytes
from solvers.formats.flatzinc.bounds import bound_all, declare
from solvers.formats.flatzinc.hints import add_hints
from solvers.formats.flatzinc.json_form import as_lines
from solvers.formats.flatzinc.parser import Document, parse
from solvers.formats.flatzinc.signatures import Checked, Conditions, checked
from solvers.formats.flatzinc.syntax import LineError, Unknown
from solvers.formats.instance import ReadModel, Source, no_collection
from solvers.modelling import drawing
from solvers.modelling.domain import Domain
from solvers.modelling.expression import Expression
from solvers.modelling.variables import Variable
from solvers.problem import Solution


class FlatZincModel(ReadModel):
    """It knows how the file names its outputs, and so how a solver prints them."""

    is_from_flatzinc = True

    def __init__(self, source: Source | None = None) -> None:
        super().__init__(source)
        self.printed: list[tuple[drawing.Array, int]] = []  # each with its number of values; a variable has no shape
        self.goal_offsets: tuple[int, int] | None = None  # where the file states its objective

    def draw(self, solution: Solution) -> str:
        values = iter(solution)
        parts = []
        for array, size in self.printed:
            own = list(islice(values, size))
            if array.shape and own:
                parts.append(drawing.draw_array(array, own))
            else:
                parts.append(f"{array.name} = {own[0] if own else own}")
        return drawing.joined(parts)


def read_model(path: Path) -> FlatZincModel:
    data = decode(read_bytes(path)).text.encode()  # the parser, like outside programs, takes UTF-8
    if plain_suffix(path) == ".fzn.json" or re.match(rb'\s*\{\s*"', data):  # MiniZinc names both forms .fzn
        return _model_of_json(data, path)
    try:
        return model_of(data, _for_programs(data))
    except LineError as error:
        raise InputError(f"{path}:{error.line}: {error}") from None


def _model_of_json(data: bytes, path: Path) -> FlatZincModel:
    lines = as_lines(data, str(path))
    text = "".join(f"{line.text}\n" for line in lines).encode()
    try:
        return model_of(text, _for_programs(text))
    except LineError as error:
        raise InputError(f"{path}: {lines[error.line - 1].place}: {error}") from None


def _for_programs(text: bytes) -> Source | None:
    """Infinite ranges and unions are not in FlatZinc's grammar, so a program gets such a model written anew."""
    if re.search(rb"infinity\.\.|\.\.\+?infinity|[0-9}] union [-0-9{]", text):
        return None
    return Source("flatzinc", text)


def model_of(data: bytes, source: Source | None = None) -> FlatZincModel:
    """Raises LineError."""
    model = FlatZincModel(source)
    with no_collection():
        state(parse(data), model)
    return model


def state(document: Document, model: FlatZincModel) -> None:
    """Add all that the document says to an empty model. Raises LineError."""
    with no_collection():
        constraints = list(_checked(document))
        bound_all(document, constraints)
        variables = _variables_of(model, document, constraints)
        conditions = Conditions(variables)
        for call, constraint in zip(document.constraints, constraints, strict=True):
            try:
                model.add(conditions.of(constraint))
            except InputError as error:
                raise LineError(call.line, f"{call.name}: {error}") from None
    _add_outputs(model, document, variables)
    add_hints(model, document.search, variables)
    if goal := document.goal:
        aim = model.minimize if goal.sense == "minimize" else model.maximize
        aim(conditions.term(goal.objective))
        model.goal_offsets = goal.start, goal.end


def _checked(document: Document) -> Iterator[Checked]:
    for call in document.constraints:
        try:
            yield checked(call)
        except InputError as error:
            raise LineError(call.line, error) from None


def _variables_of(model: ReadModel, document: Document, constraints: Sequence[Checked]) -> dict[Unknown, Expression]:
    """A Boolean is already 0 or 1 here, so the integer that bool2int makes of it is the same variable."""
    booleans: dict[Unknown, Unknown] = {}
    for constraint in constraints:
        match constraint:
            case Checked("bool2int", [Unknown(is_boolean=True) as flag, Unknown(is_boolean=False) as number], ""):
                booleans[number] = flag
                flag.domain = _domain(flag) & _domain(number)
    own = [unknown for unknown in document.unknowns if unknown not in booleans]
    variables = {unknown: declare(model, unknown.name, _domain(unknown)) for unknown in own}
    return variables | {number: variables[flag] for number, flag in booleans.items()}


def _domain(unknown: Unknown) -> Domain:
    assert unknown.domain is not None
    return unknown.domain


def _add_outputs(model: FlatZincModel, document: Document, variables: dict[Unknown, Expression]) -> None:
    """An output that is a number gets a variable with that one value."""
    fixed: dict[int, Variable] = {}
    shown: list[Expression] = []
    for output in document.outputs:
        model.printed.append((drawing.Array(output.name, output.shape), len(output.entries)))
        for entry in output.entries:
            if isinstance(entry, int) and entry not in fixed:
                try:
                    fixed[entry] = model.int_var(str(entry), [entry])
                except InputError as error:
                    raise LineError(output.line, f"{output.name}: {error}") from None
            shown.append(fixed[entry] if isinstance(entry, int) else variables[entry])
    model.output(shown)
    if variables and not shown:
        model.notes.append("no variable is an output, so all the solutions count as one")

"""From a FlatZinc file to a Model, whose solutions are the distinct assignments of the file's outputs."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from solvers.errors import InputError
from solvers.flat.repertoire import BASIC
from solvers.formats.files import decode, plain_suffix, read_bytes
from solvers.formats.flatzinc.bounds import bound_all, declare
from solvers.formats.flatzinc.gecode import DECOMPOSED
from solvers.formats.flatzinc.hints import add_hints, propagation_in
from solvers.formats.flatzinc.json_form import as_lines
from solvers.formats.flatzinc.parser import Document, parse
from solvers.formats.flatzinc.signatures import Checked, Conditions, checked
from solvers.formats.flatzinc.syntax import Call, LineError, Unknown
from solvers.formats.instance import ReadModel, Source
from solvers.modelling import drawing
from solvers.modelling.checker import outside_domain
from solvers.modelling.domain import Domain
from solvers.modelling.expression import Condition, Expression
from solvers.modelling.model import no_collection
from solvers.modelling.origins import Origin
from solvers.modelling.variables import LARGEST_NUMBER, Variable
from solvers.problem import Solution
from solvers.unread import Printed

MOST_SEARCHED = 200  # hidden variables. With more, our checker's search for their values takes far too long


class FlatZincModel(ReadModel):
    """It knows how the file names its outputs, and so how a solver prints them."""

    is_from_flatzinc = True

    def __init__(self, source: Source | None = None) -> None:
        super().__init__(source)
        self.printed: list[tuple[drawing.Array, int]] = []  # each with its number of values; a variable has no shape
        self.boolean_outputs: set[str] = set()  # by the names that are printed
        self.goal_offsets: tuple[int, int] | None = None  # where the file states its objective
        self.objective_name: str | None = None  # of the variable that is its objective

    def declare_unknown(self, unknown: Unknown) -> Expression:
        """As `declare`, with no second check of a domain that is known to fit."""
        domain = _domain(unknown)
        if domain.intervals and domain.low >= -LARGEST_NUMBER and domain.high <= LARGEST_NUMBER:
            return self._declare(unknown.name, domain)
        return declare(self, unknown.name, domain)

    def add_call(self, call: Call, condition: Condition, origin: Origin) -> None:
        """As `add_from`, with no search of the condition for foreign variables: the reader has no others."""
        if call.annotations and (strength := propagation_in(call.annotations, self)):
            self._propagation[len(self._constraints)] = strength
        if call.name in DECOMPOSED:
            self.note_decomposed(call.name)
        self._constraints.append(condition)
        self._origins.append(origin)

    def identity(self) -> dict[str, Any]:
        """Stored fingerprints know a file's hint by its nearest basic choices, with no restarts or strengths."""
        identity = super().identity()
        identity.pop("restart", None)
        identity.pop("propagation", None)
        if self.hints:
            identity["hints"] = [
                (variables, BASIC.nearest_order(order), BASIC.nearest_values(values))
                for variables, order, values in identity["hints"]
            ]
        return identity

    @cached_property
    def hidden(self) -> int:
        """How many variables are neither outputs nor fixed."""
        shown = {variable.index for variable in self.outputs}
        return sum(len(variable.values) != 1 for variable in self.variables if variable.index not in shown)

    @property
    def unchecked(self) -> str | None:
        """What is left unchecked of the solutions that a program prints for this very file, if anything is."""
        if self.source is None or self.hidden <= MOST_SEARCHED:
            return None
        return (
            f"the file has {self.hidden:,} variables that are not printed, so only the domains of the outputs "
            "were checked, and neither the constraints nor the objective"
        )

    def violation(self, solution: Any) -> str | None:
        """Nothing is searched for a printed solution. If it leaves variables open, only its domains are checked."""
        if not isinstance(solution, Printed) or len(solution) != len(self.outputs):
            return super().violation(solution)
        if self.hidden:
            return outside_domain(self.outputs, solution)
        values = tuple(solution)
        if reason := super().violation(values):
            return reason
        if solution.objective is not None and solution.objective != (objective := super().objective_of(values)):
            return f"its objective is {objective}, and not {solution.objective}"
        return None

    def objective_of(self, solution: Solution) -> int | None:
        if isinstance(solution, Printed):
            return solution.objective if isinstance(solution.objective, int) else None
        return super().objective_of(solution)

    def _groups(self, solution: Solution) -> drawing.Groups:
        values = iter(solution)
        groups = []
        for array, size in self.printed:
            own = list(islice(values, size))
            if array.name in self.boolean_outputs:
                own = list(map(bool, own))
            groups.append((array, own))
        return groups

    def draw(self, solution: Solution) -> str:
        return drawing.draw_groups(self._groups(solution))


def read_model(path: Path) -> FlatZincModel:
    data = _in_utf_8(path)
    if _is_json(path, data):
        return _model_of_json(data, path)
    file = str(path)
    try:
        return model_of(data, _for_programs(data), lambda line: f"{file}:{line}")
    except LineError as error:
        raise error.kind(f"{path}:{error.line}: {error}") from None


def text_of(path: Path) -> bytes:
    """The file in FlatZinc's text form. Raises InputError."""
    data = _in_utf_8(path)
    if _is_json(path, data):
        return "".join(f"{line.text}\n" for line in as_lines(data, str(path))).encode()
    return data


def _in_utf_8(path: Path) -> bytes:
    """That is what the parser takes, like outside programs."""
    return decode(read_bytes(path)).text.encode()


def _is_json(path: Path, data: bytes) -> bool:
    """MiniZinc names both forms .fzn."""
    return plain_suffix(path) == ".fzn.json" or bool(re.match(rb'\s*\{\s*"', data))


def _model_of_json(data: bytes, path: Path) -> FlatZincModel:
    lines = as_lines(data, str(path))
    text = "".join(f"{line.text}\n" for line in lines).encode()
    try:
        return model_of(text, _for_programs(text), lambda line: f"{path}: {lines[line - 1].place}")
    except LineError as error:
        raise error.kind(f"{path}: {lines[error.line - 1].place}: {error}") from None


def _for_programs(text: bytes) -> Source | None:
    """Infinite ranges and unions are not in FlatZinc's grammar, so a program gets such a model written anew."""
    is_suspect = b"infinity" in text or b" union " in text  # far quicker to find than the pattern
    if is_suspect and re.search(rb"infinity\.\.|\.\.\+?infinity|[0-9}] union [-0-9{]", text):
        return None
    return Source("flatzinc", text)


def model_of(
    data: bytes, source: Source | None = None, place_of: Callable[[int], str] = "line {}".format
) -> FlatZincModel:
    """`place_of` says how a message names a line. Raises LineError."""
    model = FlatZincModel(source)
    with no_collection():
        state(parse(data), model, lambda call: Origin(call.title, place_of(call.line)))
    return model


def state(document: Document, model: FlatZincModel, origin_of: Callable[[Call], Origin]) -> None:
    """Add all that the document says to an empty model. Raises LineError."""
    with no_collection():
        constraints = list(_checked(document))
        bound_all(document, constraints)
        variables = _variables_of(model, document, constraints)
        conditions = Conditions(variables)
        for call, constraint in zip(document.constraints, constraints, strict=True):
            try:
                model.add_call(call, conditions.of(constraint), origin_of(call))
            except InputError as error:
                raise LineError(call.line, f"{call.name}: {error}") from None
    _add_outputs(model, document, variables)
    add_hints(model, document.search, variables)
    if goal := document.goal:
        aim = model.minimize if goal.sense == "minimize" else model.maximize
        aim(conditions.terms[goal.objective])
        model.goal_offsets = goal.start, goal.end
        if isinstance(goal.objective, Unknown):
            model.objective_name = goal.objective.name


def _checked(document: Document) -> Iterator[Checked]:
    for call in document.constraints:
        try:
            yield checked(call)
        except InputError as error:
            raise LineError(call.line, error) from None


def _variables_of(
    model: FlatZincModel, document: Document, constraints: Sequence[Checked]
) -> dict[Unknown, Expression]:
    """A Boolean is already 0 or 1 here, so the integer that bool2int makes of it is the same variable."""
    booleans: dict[Unknown, Unknown] = {}
    for constraint in constraints:
        if constraint.name == "bool2int" and not constraint.link:
            flag, number = constraint.arguments
            if isinstance(flag, Unknown) and isinstance(number, Unknown) and flag.is_boolean and not number.is_boolean:
                booleans[number] = flag
                flag.domain = _domain(flag) & _domain(number)
    variables = {unknown: model.declare_unknown(unknown) for unknown in document.unknowns if unknown not in booleans}
    variables.update({number: variables[flag] for number, flag in booleans.items()})
    return variables


def _domain(unknown: Unknown) -> Domain:
    assert unknown.domain is not None
    return unknown.domain


def _add_outputs(model: FlatZincModel, document: Document, variables: dict[Unknown, Expression]) -> None:
    """An output that is a number gets a variable with that one value."""
    fixed: dict[int, Variable] = {}
    shown: list[Expression] = []
    for output in document.outputs:
        model.printed.append((drawing.Array(output.name, output.shape), len(output.entries)))
        if output.is_boolean:
            model.boolean_outputs.add(output.name)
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

"""A model seen through the outputs that it shares with another: its solutions, and why it forbids one."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from itertools import product
from pathlib import Path
from subprocess import TimeoutExpired

from experiments.units import in_words
from solvers import Model, Solver
from solvers.errors import InputError
from solvers.formats.minizinc import outputs
from solvers.formats.minizinc.checking import STANDARD_LIBRARY, accepts
from solvers.formats.minizinc.compiler import compiler_for
from solvers.formats.minizinc.reader import MiniZincModel
from solvers.interface import taking
from solvers.modelling.origins import excerpt, lines_of
from solvers.modelling.variables import Variable

Values = tuple[int, ...]

_SECONDS_TO_PLACE = 5.0
_MOST_LINES = 6  # of a MiniZinc constraint that are shown


class View:
    """`model`, with the cells called `names` as its only outputs. A member that a set cannot have is 0."""

    def __init__(self, model: Model, names: Sequence[str]) -> None:
        self.model = model
        self.names = list(names)
        self._projected = _open_copy(model)
        cells = _cells_of(model, with_hidden=True)
        absent = self._projected.int_var("cpbench absent", [0])
        self.variables = [cells.get(name, absent) for name in names]
        self._projected.output(self.variables)
        if is_refuted(model):
            self._projected.add(absent == 1)

    def solutions(self, solver: Solver, most: int, fixed: Mapping[int, int] | None = None) -> list[Values]:
        """Up to `most` solutions, in which the outputs at the places in `fixed` have those values."""
        model = _open_copy(self._projected)
        model.output(self.variables)
        model.add(self.variables[place] == value for place, value in (fixed or {}).items())
        with taking(solver.solutions(model), most) as found:
            return list(map(tuple, found))

    def allows(self, solver: Solver, values: Values) -> bool:
        return bool(self.solutions(solver, 1, dict(enumerate(values))))

    def count(self, solver: Solver) -> int:
        return solver.count(self._projected)

    def draw(self, solver: Solver, values: Values) -> str:
        """One of its own solutions, as the model shows it."""
        model = _open_copy(self.model)
        model.output(self.model.outputs)
        own = {variable.index for variable in self.model.variables}
        model.add(cell == value for cell, value in zip(self.variables, values, strict=True) if cell.index in own)
        with taking(solver.solutions(model)) as found:
            return self.model.draw(tuple(next(found)))

    def why_not(self, values: Values, other: Model) -> str:
        """The constraint that forbids this solution of the `other` model."""
        if isinstance(self.model, MiniZincModel) and (place := self._line_against(values, other)):
            return place
        if is_refuted(self.model):
            return "MiniZinc finds that its constraints cannot all hold"
        for name, variable, value in zip(self.names, self.variables, values, strict=True):
            if value not in variable.values:
                return f"{name} cannot take the value {value}"
        return self._projected.violation(values) or "no one constraint was found to be at fault"

    def _line_against(self, values: Values, other: Model) -> str | None:
        """The compiler folds small constraints into domains, so MiniZinc is asked, with the solution as data."""
        model = self.model
        assert isinstance(model, MiniZincModel)
        known = dict(zip(self.names, values, strict=True))
        items = []
        for name, shape in (model.shapes or getattr(other, "shapes", {})).items():
            cells = list(_names_in(shape, name.strip("'")))
            if all(cell in known for cell in cells):
                items.append(f"{outputs.identifier(name)} = {shape.text(known[cell] for cell in cells)};\n")
        sources = [*model.files, *model.included]
        where = None
        with suppress(InputError, TimeoutExpired), compiler_for(model.files) as compiler:
            arguments = [*STANDARD_LIBRARY, compiler.addition("".join(items))]
            where = accepts(compiler, arguments, sources, _SECONDS_TO_PLACE).where
        file, _, line = (where or "").rpartition(":")
        return next((f"{where}: {_item_at(path, int(line))}" for path in sources if path.name == file), None)


def _item_at(path: Path, first: int) -> str:
    """The MiniZinc source from this line to the next semicolon."""
    lines = [line.partition("%")[0] for line in lines_of(str(path))]
    ends = (number for number in range(first, first + _MOST_LINES) if ";" in "".join(lines[number - 1 : number]))
    return excerpt(lines, first, next(ends, first + _MOST_LINES))


def _open_copy(model: Model) -> Model:
    """A plain copy that can be added to, with no outputs and no objective as yet."""
    plain = Model()
    kept = vars(plain).keys() - {"_outputs", "_goal"}
    vars(plain).update({name: copy(vars(model)[name]) for name in kept})
    return plain


def is_refuted(model: Model) -> bool:
    """Whether the MiniZinc compiler found that it has no solution, and so left its outputs out."""
    return isinstance(model, MiniZincModel) and not model.shapes and model.violation(()) is not None


def views_of(reference: Model, model: Model) -> tuple[View, View]:
    """Both, through the reference's outputs. Those are matched by name, or else in order. Raises InputError."""
    wanted = list(_cells_of(reference))
    own = list(_cells_of(model))
    known = _cells_of(model, with_hidden=True)
    missing = [name for name in wanted if name not in known and "{" not in name]
    wanted_groups = list(dict.fromkeys(map(_group, wanted)))
    own_groups = list(dict.fromkeys(map(_group, own)))
    if is_refuted(model):
        return View(reference, wanted), View(model, wanted)
    if not missing and set(wanted_groups) <= set(map(_group, known)):
        # Further cells of a set are members that the reference rules out. Those of an array are a mistake.
        further = [name for name in own if _group(name) in wanted_groups and name not in set(wanted)]
        if all("{" in name for name in further):
            return View(reference, wanted + further), View(model, wanted + further)
    elif len(own) == len(wanted) and not set(own_groups) & set(wanted_groups):
        return View(reference, wanted), View(model, own)
    raise InputError(f"its outputs are {_in_brief(own)}, and must be {_in_brief(wanted)}, as in the reference")


def _group(cell: str) -> str:
    return cell.partition("[")[0].partition("{")[0]


def _in_brief(cells: Sequence[str]) -> str:
    groups = list(map(_group, cells))
    sized = [f"{name} ({groups.count(name)} values)" if name not in cells else name for name in dict.fromkeys(groups)]
    return in_words(sized) or "none"


def _cells_of(model: Model, with_hidden: bool = False) -> dict[str, Variable]:
    """The outputs by name. An array's cells are numbered from 0 in both languages."""
    if isinstance(model, MiniZincModel):
        names = [cell for name, shape in model.shapes.items() for cell in _names_in(shape, name.strip("'"))]
        return dict(zip(names, model.outputs, strict=True))
    return {variable.name: variable for variable in (model.variables if with_hidden else model.outputs)}


def _names_in(shape: outputs.Shape, name: str) -> Iterator[str]:
    match shape:
        case outputs.Number():
            yield name
        case outputs.Option():
            yield from (f"{name}[occurs]", name)
        case outputs.Set():
            yield from (f"{name}{{{member}}}" for member in shape.possible)
        case outputs.Array():
            places = product(*(range(len(side)) for side in shape.indexes))
            for place, entry in zip(places, shape.entries, strict=True):
                yield from _names_in(entry, name + "".join(f"[{index}]" for index in place))
        case outputs.Fields():
            for key, field in shape.fields.items():
                yield from _names_in(field, f"{name}[{key}]")

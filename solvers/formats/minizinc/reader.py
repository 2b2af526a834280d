"""MiniZinc models, which the program `minizinc` compiles to FlatZinc, and which it can check a solution of."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from subprocess import TimeoutExpired
from typing import Any

from solvers.errors import BadAnswer, InputError, Unreadable
from solvers.formats.files import read_bytes
from solvers.formats.flatzinc.parser import Document, Output, parse
from solvers.formats.flatzinc.reader import FlatZincModel, state
from solvers.formats.flatzinc.syntax import LineError, Unknown
from solvers.formats.minizinc import outputs
from solvers.formats.minizinc.checking import STANDARD_LIBRARY, Acceptance, accepts
from solvers.formats.minizinc.compiler import (
    CONFIGURATION,
    OUR_LIBRARY,
    PROGRAM,
    Compiler,
    compiler_for,
    files_of,
    version,
    with_library_of,
)
from solvers.formats.minizinc.outputs import Declared, Number, Shape, identifier
from solvers.formats.minizinc.places import Places, matched
from solvers.modelling import drawing
from solvers.modelling.model import no_collection
from solvers.modelling.origins import Origin
from solvers.problem import Solution
from solvers.unread import OBJECTIVE, Printed

# The global constraints that reach us through our library, or as builtins.
_KEPT_WHOLE = re.compile(
    r"all_?different|circuit|cumulative|disjunctive(_strict)?|element|inverse|lex_(less|greater)(eq)?|m(ax|in)imum"
    r"|regular(_regexp|_set)?|table|diffn(_nonstrict)?|global_cardinality(_low_up)?(_closed)?"
)
_INTRODUCED = "X_INTRODUCED_"  # how the compiler's own names begin
_ENUM = re.compile(r"^cpbench-enum (\d+) (.*)$", re.MULTILINE)
# Finding the constraints' lines must not hold up the news of a wrong answer. Past these limits, only the file is named.
_MOST_PLACED = 20_000  # constraints
_SECONDS_TO_PLACE = 10


class MiniZincModel(FlatZincModel):
    """A solution is the values of the model's own outputs, in the order that it declares them.

    It has no source to pass on: its global constraints are those of our library, which no other program has.
    """

    is_from_minizinc = True

    def __init__(self, files: Sequence[Path]) -> None:
        super().__init__()
        self.files = tuple(files)
        self.shown_as = files[0]  # the model's path as the user gave it
        self.shapes: dict[str, Shape] = {}
        self.included: list[Path] = []  # the user's further files
        self.marked: list[str] = []  # the variables and numbers that the FlatZinc itself marks as outputs
        self.compiled_names: dict[str, str] = {}  # the compiler's name for each variable that has the model's own here

    def identity(self) -> dict[str, Any]:
        """Stored fingerprints know a variable by the name that the compiler gave it."""
        identity = super().identity()
        variables = [(self.compiled_names.get(name, name), values) for name, values in identity["variables"]]
        return identity | {"variables": variables}

    @property
    def compiler(self) -> str:
        """Such as MiniZinc 2.6.4."""
        return f"MiniZinc {version()}"

    def origin(self, index: int) -> Origin:
        """The first call compiles the model again, to find the lines."""
        stated = super().origin(index)
        placed = self._placed.get(index % len(self._constraints), stated)
        return placed._replace(name=stated.name)

    @cached_property
    def _placed(self) -> dict[int, Origin]:
        if len(self._constraints) <= _MOST_PLACED:
            with suppress(InputError, TimeoutExpired):
                again = compile_model(self.files, self.shown_as, keeps_paths=True)
                again._placed = {}  # It has its lines already.
                return matched(self, again)
        return {}

    def solution_from(self, printed: Mapping[str, Any]) -> Printed:
        """From the object that `minizinc --output-mode json --output-objective` prints. Raises BadAnswer."""
        values: list[int] = []
        for name, shape in self.shapes.items():
            try:
                values += shape.numbers(printed[name.strip("'")])
            except (LookupError, TypeError, ValueError):
                raise BadAnswer(f"it printed a solution with no possible value for {name}") from None
        return Printed.of(values, printed.get(OBJECTIVE))

    def forbids(self, solution: Printed) -> bool:
        """Whether our compilation rules the solution out, as far as that shows without a search."""
        return super().violation(solution) is not None

    def violation(self, solution: Any) -> str | None:
        """A printed solution comes from another compilation than ours. If the two differ, MiniZinc decides."""
        reason = super().violation(solution)
        if reason and isinstance(solution, Printed):
            with suppress(InputError, TimeoutExpired):
                if self.is_accepted(solution, solution.objective):
                    return None
        return reason

    def values_of(self, solution: Solution) -> dict[str, Any]:
        values = iter(solution)
        return {name.strip("'"): shape.value(values) for name, shape in self.shapes.items()}

    def draw(self, solution: Solution) -> str:
        values = iter(solution)
        parts = []
        for name, shape in self.shapes.items():
            if isinstance(shape, outputs.Array) and shape.entries:
                array = drawing.Array(name, tuple(map(len, shape.indexes)))
                parts.append(drawing.draw_array(array, [entry.text(values) for entry in shape.entries]))
            else:
                parts.append(f"{name} = {shape.text(values)}")
        return drawing.joined(parts)

    def is_accepted(self, solution: Solution, objective: int | None = None, timeout: float = 120.0) -> Acceptance:
        """Whether MiniZinc finds that the solution satisfies the model, and has the objective if one is given.

        Raises InputError if MiniZinc cannot say, and TimeoutExpired if it does not heed `timeout`, in seconds.
        """
        values = iter(solution)
        items = [f"{identifier(name)} = {shape.text(values)};\n" for name, shape in self.shapes.items()]
        if objective is not None:
            items.append(f"constraint {OBJECTIVE} = {objective};\n")
        with compiler_for(self.files) as compiler:
            arguments = [*STANDARD_LIBRARY, compiler.addition("".join(items))]
            return accepts(compiler, arguments, [*self.files, *self.included], timeout)


def read_model(path: Path, data: Path | None = None) -> MiniZincModel:
    """Compile a model with its data. Raises InputError, with the compiler's first error if it has one."""
    return compile_model(files_of(path, data), path)


def compile_model(
    files: Sequence[Path], path: Path, configuration: Path = CONFIGURATION, keeps_paths: bool = False
) -> MiniZincModel:
    """`path` names the model in messages, and `configuration` says which library it is compiled with."""
    model = MiniZincModel([file.absolute() for file in files])
    model.shown_as = path
    with compiler_for(files) as compiler:
        declared, model.included, used = _interface(compiler, path)
        flatzinc, enums = _compiled(compiler, declared, configuration, keeps_paths)
        places = Places({compiler.inputs()[0]: str(path)} | {str(file): str(file) for file in model.included})
    model.losses += [f"MiniZinc decomposed {name}" for name in used if not _KEPT_WHOLE.fullmatch(name)]
    try:
        with no_collection():
            document = parse(flatzinc)
            _take_outputs(document, declared, enums, model)
            _name_outputs(document, model)
            state(document, model, places.origin_of)
    except LineError as error:
        raise Unreadable(f"{path}: in line {error.line} of its FlatZinc, {error}") from None
    return model


def _interface(compiler: Compiler, path: Path) -> tuple[dict[str, Declared], list[Path], list[str]]:
    """Each output's type, the files that the model includes from outside the libraries, and the globals it uses."""
    printed = compiler.run(*OUR_LIBRARY, "--model-interface-only", "--model-types-only").stdout
    first_line, _, types = printed.partition('{"var_types":')
    try:
        variables = json.loads('{"var_types":' + types)["var_types"]["vars"]
        by_name = {identifier(name): declared for name, declared in variables.items()}
        interface = json.loads(first_line)
        included = [file for file in map(Path, interface["included_files"]) if file.is_file()]
        return {name: by_name[identifier(name)] for name in interface["output"]}, included, interface.get("globals", [])
    except (ValueError, KeyError):
        raise InputError(f"{path}: {PROGRAM} did not describe the model's outputs") from None


def _compiled(
    compiler: Compiler, declared: Mapping[str, Declared], configuration: Path, keeps_paths: bool
) -> tuple[bytes, dict[str, Number]]:
    """The FlatZinc, and the members of each enum that an output uses."""
    items = []
    for place, (name, kind) in enumerate(declared.items()):
        if other := outputs.other_type_in(kind):
            refusal = json.dumps(f"{name} is a {other}, and {other}s are not supported", ensure_ascii=False)
            items.append(f"constraint assert(is_fixed({identifier(name)}), {refusal});\n")
        else:
            items.append(f"constraint cpbench_output({place}, {outputs.as_arguments(identifier(name), kind)});\n")
    enums = sorted(set().union(*map(outputs.enums_in, declared.values())))
    for place, enum in enumerate(enums):
        each = f"cpbench_member in {identifier(enum)}"
        names = f"showJSON([showDzn(cpbench_member) | {each}])"
        members = f'"[" ++ {names} ++ "," ++ showJSON([cpbench_member | {each}]) ++ "]"'
        items.append(f'constraint trace("\\ncpbench-enum {place} " ++ {members} ++ "\\n");\n')
    target = compiler.folder / "model.fzn"
    flags = [*with_library_of(configuration), "--compile", "--no-output-ozn", "--fzn", str(target)]
    timeout = None
    if keeps_paths:
        flags.append("--keep-paths")
        timeout = _SECONDS_TO_PLACE
    traced = compiler.run(*flags, compiler.addition("".join(items)), timeout=timeout).stderr
    members_of = {enums[int(place)]: Number.of_enum(*json.loads(members)) for place, members in _ENUM.findall(traced)}
    return read_bytes(target), members_of


def _take_outputs(
    document: Document, declared: Mapping[str, Declared], enums: Mapping[str, Number], model: MiniZincModel
) -> None:
    """Turn the document's calls of cpbench_output into its outputs, and give the model their shapes."""
    calls = {call.arguments[0]: call for call in document.constraints if call.name == "cpbench_output"}
    document.constraints = [call for call in document.constraints if call.name != "cpbench_output"]
    marked = [entry for output in document.outputs for entry in output.entries]
    model.marked = [str(entry) if isinstance(entry, int) else entry.name for entry in marked]
    document.outputs = []
    if _has_failed(document):
        return
    for place, (name, kind) in enumerate(declared.items()):
        if other := outputs.other_type_in(kind):
            model.notes.append(f"the output {name} is a constant {other}, and is left out of the solutions")
            continue
        _, numbers, flags = calls[place].arguments
        unpacking = outputs.Unpacking(numbers + flags, enums)
        model.shapes[name] = unpacking.shape(kind)
        document.outputs.append(Output(name, (len(unpacking.values),), unpacking.values, calls[place].line))


def _name_outputs(document: Document, model: MiniZincModel) -> None:
    """Give each variable that the compiler introduced for a part of an output the name of that part."""
    names: dict[Unknown, str] = {}
    for output in document.outputs:
        parts = outputs.names_in(model.shapes[output.name], output.name)
        for entry, name in zip(output.entries, parts, strict=True):
            if isinstance(entry, Unknown):
                names.setdefault(entry, name)
    taken = {unknown.name for unknown in document.unknowns}
    for call in document.constraints:
        if call.name == "bool2int":  # The model has one variable for the two, which is the Boolean.
            flag, number = call.arguments
            if isinstance(flag, Unknown) and number in names:
                names.setdefault(flag, names.pop(number))
                taken.discard(number.name)
    for unknown, name in names.items():
        if unknown.name.startswith(_INTRODUCED) and name not in taken:
            taken.add(name)
            model.compiled_names[name] = unknown.name
            unknown.name = name


def _has_failed(document: Document) -> bool:
    """Whether the compiler found that there is no solution. It then stops, and writes `false = true`."""
    return any(call.name == "bool_eq" and call.arguments in ([0, 1], [1, 0]) for call in document.constraints)

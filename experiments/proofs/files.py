"""Switches for the constraints of a file, where the model that was read from it is not enough.

MiniZinc turns constraints into domains and simplifies each by the others, and our FlatZinc reader infers bounds from
them. None of that can be switched off afterwards, so such a file is read again.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from experiments.proofs.items import DEFINITIONS, SWITCH, with_switches
from experiments.proofs.switches import Part, Switched
from solvers.errors import InputError
from solvers.formats.files import decode, plain_suffix, read_bytes
from solvers.formats.flatzinc.parser import Document, Output, parse
from solvers.formats.flatzinc.reader import FlatZincModel, state, text_of
from solvers.formats.flatzinc.syntax import INFINITY, LineError
from solvers.formats.minizinc.compiler import CONFIGURATION, OUR_LIBRARY, Compiler, compiler_for
from solvers.modelling.domain import Domain
from solvers.modelling.origins import UNKNOWN, excerpt
from solvers.modelling.variables import LARGEST_NUMBER

if TYPE_CHECKING:
    from solvers.formats.minizinc.reader import MiniZincModel

_ABSOLUTE_INCLUDE = re.compile(r'\binclude\s*"(?=/)')
_LABEL = re.compile(rf'^constraint {SWITCH}\(\d+,"((?:\\.|[^"\\])*)"', re.MULTILINE)


def switched_flatzinc(read: FlatZincModel, path: Path, note: Callable[[str], None]) -> Switched:
    """`read` is the model of the file at `path`. Raises InputError."""
    text = text_of(path)
    document = parse(text)
    calls = document.constraints
    for call in calls:
        if call.name == "bool2int":  # the reader would make one variable of its two, and leave nothing to switch
            call.name = "int_eq"
    _bound(document, note)
    for unknown in document.unknowns:
        if unknown.domain and max(-unknown.domain.low, unknown.domain.high) > LARGEST_NUMBER:
            raise InputError(f"explain takes FlatZinc variables within ±{LARGEST_NUMBER:,}, and {unknown.name} is not")
    model = _model_of(document, str(path))
    result = Switched(model)
    lines = text.decode().split("\n")
    for index, (call, constraint) in enumerate(zip(calls, model.constraints, strict=True)):
        name, where, _ = read.origin(index - len(calls))  # the file's constraints come last
        result.add_switched(Part(name, where, excerpt(lines, call.line, call.line), constraint.briefly()), constraint)
    return result


def switched_minizinc(read: "MiniZincModel", note: Callable[[str], None]) -> Switched:
    """The switches are written into a copy of the model, and of the files that it includes."""
    items: list[Part] = []
    flatzinc = _compiled_with_switches(read, items)
    document = parse(flatzinc)
    # If the declarations alone have no solution, the compiler stops, and there are no switches.
    calls = [call for call in document.constraints if call.name == SWITCH]
    document.constraints = [call for call in document.constraints if call.name != SWITCH]
    document.outputs = [Output(SWITCH, (len(calls),), [call.arguments[-1] for call in calls], 0)]
    _bound(document, note)
    model = _model_of(document, str(read.shown_as))
    result = Switched(model, model.constraints)
    switches = zip(calls, _LABEL.findall(flatzinc.decode()), model.outputs, strict=True)
    for call, label, switch in sorted(switches, key=lambda each: each[0].arguments[0]):
        unescaped = re.sub(r"\\(.)", r"\1", label)
        result.add_switched(items[call.arguments[0]]._replace(constraint=unescaped or None), switch)
    return result


def _compiled_with_switches(read: "MiniZincModel", items: list[Part]) -> bytes:
    main, *data = read.files
    with TemporaryDirectory() as folder:
        copies = {}
        for file, shown in ({main: read.shown_as} | {file: file for file in read.included}).items():
            # The copies lie as the files do, so that they include each other.
            copy = Path(folder, *file.resolve().parts[1:])
            if file == main:
                copy = copy.with_name(f"cpbench-model{plain_suffix(file)}")
            copy.parent.mkdir(parents=True, exist_ok=True)
            text = "".join(with_switches(decode(read_bytes(file)).text, shown, items))
            copy.write_text(_ABSOLUTE_INCLUDE.sub(lambda start: start[0] + folder, text), encoding="utf-8")
            copies[copy] = shown
        with compiler_for([next(iter(copies)), *data]) as compiler:
            target = compiler.folder / "switched.fzn"
            flags = ["-I", _without_refusals(compiler), "--compile", "--no-output-ozn", "--fzn", str(target)]
            try:
                compiler.run(*OUR_LIBRARY, *flags, compiler.addition(DEFINITIONS))
            except InputError as error:
                cause = str(error)
                for copy, shown in copies.items():
                    cause = cause.replace(str(copy), str(shown))
                raise InputError(f"MiniZinc cannot make each constraint optional, as explain needs: {cause}") from None
            return read_bytes(target)


def _without_refusals(compiler: Compiler) -> str:
    """A folder with an empty file for each one of the standard library that refuses to reify a global constraint.

    MiniZinc then reifies its decomposition. That may have free variables, so it says nothing when the switch is off,
    which is all that is needed here.
    """
    standard = Path(json.loads(compiler.run("--config-dirs").stdout)["mznStdlibDir"], "std")
    folder = compiler.folder / "library"
    folder.mkdir()
    for file in standard.glob("fzn_*_reif.mzn"):
        if b"abort(" in file.read_bytes() and not (CONFIGURATION.with_name("library") / file.name).exists():
            (folder / file.name).touch()
    return str(folder)


def _bound(document: Document, note: Callable[[str], None]) -> None:
    """Give each variable the bounds that it lacks, so that none are inferred from a constraint."""
    is_unbounded = False
    for unknown in document.unknowns:
        domain = Domain.between(-INFINITY, INFINITY) if unknown.domain is None else unknown.domain
        if domain and INFINITY in (-domain.low, domain.high):
            unknown.domain = domain.within(-LARGEST_NUMBER, LARGEST_NUMBER)
            is_unbounded = True
    if is_unbounded:
        note(f"a variable with no declared range is taken to lie within ±{LARGEST_NUMBER:,}")


def _model_of(document: Document, file: str) -> FlatZincModel:
    model = FlatZincModel()
    try:
        state(document, model, lambda _: UNKNOWN)
    except LineError as error:
        raise InputError(f"{file}: with its constraints made optional, {error}") from None
    return model

"""Switches for the constraints of a file, where the model that was read from it is not enough.

MiniZinc turns constraints into domains and simplifies each by the others, and our FlatZinc reader infers bounds from
them. None of that can be switched off afterwards, so such a file is read again.
"""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from experiments.proofs.switches import Part, Switched
from solvers.errors import InputError
from solvers.formats.files import decode, plain_suffix, read_bytes
from solvers.formats.flatzinc.parser import Document, parse
from solvers.formats.flatzinc.reader import FlatZincModel, state, text_of
from solvers.formats.flatzinc.syntax import INFINITY, LineError
from solvers.formats.minizinc.compiler import OUR_LIBRARY, compiler_for
from solvers.modelling.domain import Domain
from solvers.modelling.origins import UNKNOWN, excerpt
from solvers.modelling.variables import LARGEST_NUMBER

if TYPE_CHECKING:
    from solvers.formats.minizinc.reader import MiniZincModel

_SWITCHES = "cpbench_switches"
_STRING = r'"(?:\\.|[^"\\])*"'
_ABSOLUTE_INCLUDE = re.compile(r'\binclude\s*"(?=/)')
_TOKEN = re.compile(
    rf"""
      %.* | /\*(?s:.*?)\*/ | {_STRING} | '[^'\n]*'
    | (?P<keyword> \bconstraint\b (?: \s* :: \s* (?P<name> {_STRING} ) )? )
    | (?P<mark> [;{{}}] | \Z )
    """,
    re.VERBOSE,
)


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
    """Each constraint item gets a switch, in a copy of the model and of the files that it includes."""
    parts: list[Part] = []
    main, *data = read.files
    with TemporaryDirectory() as folder:
        copies = {}
        for file, shown in ({main: read.shown_as} | {file: file for file in read.included}).items():
            # The copies lie as the files do, so that they include each other.
            copy = Path(folder, *file.resolve().parts[1:])
            if file == main:
                copy = copy.with_name(f"cpbench-model{plain_suffix(file)}")
            copy.parent.mkdir(parents=True, exist_ok=True)
            text = "".join(_with_switches(decode(read_bytes(file)).text, shown, parts))
            copy.write_text(_ABSOLUTE_INCLUDE.sub(lambda start: start[0] + folder, text), encoding="utf-8")
            copies[copy] = shown
        with compiler_for([next(iter(copies)), *data]) as compiler:
            switches = compiler.addition(f"array[1..{len(parts)}] of var bool: {_SWITCHES} :: add_to_output;")
            target = compiler.folder / "switched.fzn"
            try:
                compiler.run(*OUR_LIBRARY, "--compile", "--no-output-ozn", "--fzn", str(target), switches)
            except InputError as error:
                cause = str(error)
                for copy, shown in copies.items():
                    cause = cause.replace(str(copy), str(shown))
                raise InputError(f"MiniZinc cannot make each constraint optional, as explain needs: {cause}") from None
            document = parse(read_bytes(target))
    # If the declarations alone have no solution, the compiler stops, and there are no switches.
    document.outputs = [output for output in document.outputs if output.name == _SWITCHES]
    _bound(document, note)
    model = _model_of(document, str(read.shown_as))
    result = Switched(model, model.constraints)
    for part, switch in zip(parts, model.outputs, strict=bool(model.outputs)):
        result.add_switched(part, switch)
    return result


def _with_switches(text: str, file: Path, parts: list[Part]) -> Iterator[str]:
    """The text in pieces, with `constraint C` as `constraint switch -> (C)`. Adds each such item to `parts`."""
    copied = depth = 0  # A constraint within braces belongs to a let.
    keyword = None  # of the item that is being read
    line = 1
    for token in _TOKEN.finditer(text):
        if token["keyword"] and not depth:
            keyword = token
        elif token["mark"] in ("{", "}"):
            depth += 1 if token["mark"] == "{" else -1
        elif token["mark"] is not None and keyword and not depth:
            first = line + text.count("\n", copied, keyword.start())
            lines = text[keyword.start() : token.end()].rstrip().split("\n")
            line += text.count("\n", copied, token.start())
            name = keyword["name"] and keyword["name"][1:-1]
            parts.append(Part(name, f"{file}:{first}", excerpt(lines, 1, len(lines))))
            yield f"{text[copied : keyword.end()]} {_SWITCHES}[{len(parts)}] -> ({text[keyword.end() : token.start()]}"
            yield ")" if token["mark"] else "\n)"  # the file may end in a comment
            copied, keyword = token.start(), None
    yield text[copied:]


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

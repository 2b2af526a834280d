"""The problem `model`: which instances its inputs name, and which reader makes each."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TypeAlias, cast

from solvers.errors import InputError, Unreadable, unknown
from solvers.formats.files import is_file, plain_suffix
from solvers.formats.instance import Instance, Note, ReadModel, Recipe, Recipes
from solvers.loading.python import read_python, read_shipped, shipped_names
from solvers.loading.sweep import Request, Sweep
from solvers.unread import UnreadProblem

# Each is a package of solvers.formats, whose reader is imported only when it is needed.
FORMAT_OF_SUFFIX = {
    ".cnf": "dimacs",
    ".dimacs": "dimacs",
    ".fzn": "flatzinc",
    ".fzn.json": "flatzinc",
    ".mzn": "minizinc",
    ".xml": "xcsp3",
}
_SUFFIXES = (".py", *FORMAT_OF_SUFFIX)

# A reader yields notes and the instance. Nothing runs until it is iterated, which is done under the limits.
Reader: TypeAlias = Callable[[Request], Iterator[Instance | Note]]

_AS_DATA = "give it after its model, as --data FILE"
_ADVICE = {
    ".col": "this is a graph; to colour it, give `colouring --data FILE`",
    ".jsp": "this is a job shop; to schedule it, give `job-shop --data FILE`",
    ".jss": "this is a job shop; to schedule it, give `job-shop --data FILE`",
    ".dzn": f"this is data for a MiniZinc model; {_AS_DATA}",
    ".json": f"if this is data, {_AS_DATA}; if it is FlatZinc, end its name with .fzn.json",
    ".ozn": "this is how MiniZinc prints a solution; give the .mzn or the .fzn file",
    ".ipynb": "this is a Jupyter notebook; save its model as a .py file",
}
_UNSUPPORTED = {
    ".opb": "OPB (pseudo-Boolean constraints)",
    ".pb": "OPB (pseudo-Boolean constraints)",
    ".wbo": "WBO (weighted Boolean optimisation)",
    ".wcnf": "WCNF (weighted MaxSAT)",
    ".gcnf": "GCNF (grouped clauses)",
    ".icnf": "iCNF (incremental CNF)",
    ".knf": "KNF (cardinality constraints)",
    ".xcnf": "XCNF (XOR clauses)",
    ".qdimacs": "QDIMACS (quantified formulas)",
    ".qcir": "QCIR (quantified circuits)",
    ".aag": "AIGER (circuits)",
    ".aig": "AIGER (circuits)",
    ".smt": "SMT-LIB",
    ".smt2": "SMT-LIB",
    ".lp": "LP (a linear or an answer set program)",
    ".asp": "ASP (an answer set program)",
    ".mps": "MPS (a linear program)",
    ".nl": "AMPL's NL",
    ".mod": "AMPL or OPL",
    ".essence": "Essence",
    ".eprime": "Essence Prime",
    ".param": "a parameter file of Essence",
    ".minion": "Minion's format",
    ".wcsp": "WCSP (weighted constraints)",
    ".uai": "UAI (graphical models)",
    ".tsp": "TSPLIB",
    ".pddl": "PDDL (planning)",
}


def read(
    inputs: Sequence[str],
    folder: Path,
    size: str | None = None,
    param: Sequence[str] = (),
    data: Sequence[str] = (),
    formulation: Sequence[str] = (),
    axis: str | None = None,
    compares: bool = False,
) -> Iterator[Recipes]:
    """One recipe for each instance, so that nothing is built while the one before is being timed.

    `inputs` are files, folders or shipped models' names, with paths from `folder`. With `compares`, an instance has
    all its formulations. The other arguments are the flags. Raises InputError if they do not fit the inputs.
    """
    sweep = Sweep(size, param, axis)
    formulations = tuple(dict.fromkeys(name.strip() for names in formulation for name in names.split(",")))
    if len(formulations) > 1 and not compares:
        raise InputError("this command takes one formulation; use compare for several")
    inputs, notes = _without_folders(inputs, folder)
    if notes:
        yield Recipes([], notes)
    only_source = len(inputs) == 1 and len(data) <= 1
    if sweep.is_endless and not only_source:
        raise InputError("a range with no end takes one model, and at most one data file")
    given = {"size": size is not None, "param": bool(param), "data": bool(data), "formulation": bool(formulation)}
    readers = {text: _reader_for(text, folder) for text in inputs}
    for text, reader in readers.items():
        if reader is _read_instance_file:
            _check_flags(text, given)

    data_names = _short_names(data)
    for text, name in _short_names(inputs).items():
        reader = readers[text]
        if reader is None:
            yield Recipes(_refused(text))
            continue
        rises = only_source and sweep.rises
        requests = [Request(text, folder / text, name, rises=rises, formulations=formulations, compares=compares)]
        if data:
            requests = [requests[0].with_data(path, folder, data_name) for path, data_name in data_names.items()]
        for request in requests:
            yield Recipes(_recipes(reader, request, sweep))


def _without_folders(inputs: Sequence[str], folder: Path) -> tuple[list[str], list[Note]]:
    """The inputs, with each folder replaced by the model files in it, and notes that name its other files."""
    files = []
    notes = []
    for text in inputs:
        if text in shipped_names() or not is_file(text, folder) or not (folder / text).is_dir():
            files.append(text)
            continue
        found = _files_in(text, folder)
        others = [Path(path).name for path in found if plain_suffix(Path(path)) not in _SUFFIXES]
        if len(others) == len(found):
            raise InputError(f"the folder {text} has no file that ends in {', '.join(_SUFFIXES)}")
        if others:
            named = ", ".join(others[:5])
            if len(others) > 5:
                named += f" and {len(others) - 5:,} more"
            notes.append(Note(f"{text}: left out, as no kind of model file: {named}"))
        files += [path for path in found if plain_suffix(Path(path)) in _SUFFIXES]
    return files, notes


def _reader_for(text: str, folder: Path) -> Reader | None:
    """A file wins over a shipped model of its name. A folder does not: it may well hold that model's data."""
    exists = is_file(text, folder)
    if text in shipped_names() and (not exists or (folder / text).is_dir()):
        return read_shipped
    path = Path(text)
    if not exists and not path.suffix and path.name == text:
        raise unknown("model", text, shipped_names())
    if not path.suffix or plain_suffix(path) == ".py":
        return read_python
    if plain_suffix(path) in FORMAT_OF_SUFFIX:
        return _read_instance_file
    return None


def _check_flags(text: str, given: dict[str, bool]) -> None:
    """An instance file states everything itself, except that a MiniZinc model may need data."""
    takes_data = plain_suffix(Path(text)) == ".mzn"
    for flag, is_given in given.items():
        if is_given and not (flag == "data" and takes_data):
            raise InputError(f"--{flag} does not apply to {text}")


def _refused(text: str) -> Iterator[Recipe]:
    """It raises only when its turn comes, so that the other inputs are still read."""
    yield from ()
    raise InputError(_why_refused(text))


def _short_names(paths: Sequence[str]) -> dict[str, str]:
    """Each path once, with its last part as its name unless another path ends in the same."""
    uses = Counter(Path(path).name for path in set(paths))
    return {path: Path(path).name if uses[Path(path).name] == 1 else path for path in paths}


def _recipes(reader: Reader, request: Request, sweep: Sweep) -> Iterator[Recipe]:
    for point in sweep.points():
        one = replace(request, point=point)
        yield Recipe(one.label, partial(reader, one), point.parameters)


def _read_instance_file(request: Request) -> Iterator[Instance | Note]:
    try:
        model = read_model(request.path, request.data)
    except Unreadable as error:
        yield request.instance(read_unread(request.path, request.data, str(error)))
        return
    for note in model.notes:
        yield Note(f"{request.text}: {note}")
    yield request.instance(model)


def read_model(path: Path, data: Path | None = None) -> ReadModel:
    """The model in an instance file. Only MiniZinc takes `data`. Raises InputError."""
    reader = import_module(f"solvers.formats.{FORMAT_OF_SUFFIX[plain_suffix(path)]}.reader")
    if data:
        return cast(ReadModel, reader.read_model(path, data))
    return cast(ReadModel, reader.read_model(path))


def read_unread(path: Path, data: Path | None, reason: str) -> UnreadProblem:
    """A MiniZinc or FlatZinc file as a problem that only a program can run. Nothing is flattened.

    `reason` says why it is not read. Raises InputError for a mistake in the file.
    """
    reader = import_module(f"solvers.formats.{FORMAT_OF_SUFFIX[plain_suffix(path)]}.unread")
    return cast(UnreadProblem, reader.read_unread(path, data, reason))


def _files_in(text: str, folder: Path) -> list[str]:
    """The files at any depth of the folder `text`, in natural order, without hidden files and Python's caches."""

    def refuse(error: OSError) -> None:
        raise InputError(f"cannot read {error.filename}: {error.strerror}")

    found = []
    for parent, folders, files in os.walk(folder / text, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith((".", "__"))]
        within = Path(text) / Path(parent).relative_to(folder / text)
        found += [str(within / name) for name in files if not name.startswith(".")]
    return sorted(found, key=_naturally)


def _naturally(path: str) -> list[str | int]:
    """A key to sort by, so that queens-8 comes before queens-10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]+)", path))]


def _why_refused(text: str) -> str:
    """What to tell a user who gives a file that is no kind of model file."""
    suffix = plain_suffix(Path(text))
    if suffix in _ADVICE:
        return f"{text}: {_ADVICE[suffix]}"
    endings = f"a model file ends in {', '.join(_SUFFIXES)}"
    if suffix in _UNSUPPORTED:
        return f"{text}: {_UNSUPPORTED[suffix]} is not supported; {endings}"
    return f"{text}: {endings}; if this is data, {_AS_DATA}"

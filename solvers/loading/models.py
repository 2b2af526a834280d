"""The problem `model`: which instances its inputs name, and which reader makes each."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NoReturn, TypeAlias, cast

from solvers.errors import InputError, Unreadable, unknown
from solvers.formats.files import is_file, plain_suffix
from solvers.formats.instance import Instance, Note, ReadModel, Recipe, Recipes
from solvers.loading.folders import Entry, data_in, entries_in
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
    entries, notes = _entries(inputs, folder, pairs=not data)
    given = {"size": size is not None, "param": bool(param), "data": bool(data), "formulation": bool(formulation)}
    readers = {entry.text: _reader_for(entry.text, folder) for entry in entries}
    for text, reader in readers.items():
        if reader is _read_instance_file:
            _check_flags(text, given)
    entries = _named(entries)
    if data:
        entries = [one for entry in entries for one in _with_data(entry, data, folder, notes)]
    yield Recipes([], notes)
    if sweep.is_endless and len(entries) > 1:
        raise InputError("a range with no end takes one model, and at most one data file")

    for entry in entries:
        request = Request(
            entry.text,
            folder / entry.text,
            entry.name or entry.text,
            data=folder / entry.data if entry.data else None,
            data_text=entry.data or "",
            rises=len(entries) == 1 and sweep.rises,
            formulations=formulations,
            compares=compares,
            folder=entry.family,
        )
        if reader := readers[entry.text]:
            yield Recipes(_recipes(reader, request, sweep))
        else:
            refuse = partial(_refuse, entry.fault or _why_refused(entry.text))
            yield Recipes([Recipe(request.label, refuse, request.instance)])


def _entries(inputs: Sequence[str], folder: Path, pairs: bool) -> tuple[list[Entry], list[Note]]:
    """The inputs, each once, with each folder replaced by the instances in it; and notes that name its other files."""
    entries: dict[tuple[str, str | None], Entry] = {}
    notes = []
    for text in inputs:
        found = [Entry(text)]
        if text not in shipped_names() and _is_folder(text, folder):
            found, more_notes = entries_in(text, folder, _SUFFIXES, pairs)
            notes += more_notes
        for entry in found:
            entries.setdefault((entry.text, entry.data), entry)
    return list(entries.values()), notes


def _is_folder(text: str, folder: Path) -> bool:
    return is_file(text, folder) and (folder / text).is_dir()


def _named(entries: Sequence[Entry]) -> list[Entry]:
    """Each keeps its short name unless another has the same. Then its whole paths name it."""
    short_names = [entry.name or Path(entry.text).name for entry in entries]
    uses = Counter(short_names)
    named = []
    for entry, name in zip(entries, short_names, strict=True):
        whole = ":".join(filter(None, [entry.text, entry.data]))
        named.append(entry._replace(name=name if uses[name] == 1 else whole))
    return named


def _with_data(entry: Entry, data: Sequence[str], folder: Path, notes: list[Note]) -> list[Entry]:
    """The model with each file of --data. What a folder of them leaves out is added to `notes`."""
    if _reader_for(entry.text, folder) is None:
        return [entry]
    files = []
    for text in data:
        if _is_folder(text, folder):
            found, more_notes = data_in(text, folder, folder / entry.text)
            files += found
            notes += more_notes
        else:
            files.append(text)
    named = _named([Entry(file) for file in dict.fromkeys(files)])
    return [entry._replace(data=file.text, name=f"{entry.name}:{file.name}") for file in named]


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


def _refuse(cause: str) -> NoReturn:
    """It raises only when its turn comes, so that the other inputs are still read."""
    raise InputError(cause)


def _recipes(reader: Reader, request: Request, sweep: Sweep) -> Iterator[Recipe]:
    for point in sweep.points():
        one = replace(request, point=point)
        recipe = Recipe(one.label, partial(reader, one), one.instance, point.parameters)
        if point.size is not None or point.parameters:
            recipe = recipe._replace(sweep=request.name)
        if plain_suffix(request.path) == ".mzn":
            recipe = recipe._replace(make_unread=partial(_unread_instance, one))
        yield recipe


def _unread_instance(request: Request, reason: str) -> Iterator[Instance]:
    yield request.instance(read_unread(request.path, request.data, reason))


def _read_instance_file(request: Request) -> Iterator[Instance | Note]:
    try:
        model = read_model(request.path, request.data)
    except Unreadable as error:
        yield from _unread_instance(request, str(error))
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


def _why_refused(text: str) -> str:
    """What to tell a user who gives a file that is no kind of model file."""
    suffix = plain_suffix(Path(text))
    if suffix in _ADVICE:
        return f"{text}: {_ADVICE[suffix]}"
    endings = f"a model file ends in {', '.join(_SUFFIXES)}"
    if suffix in _UNSUPPORTED:
        return f"{text}: {_UNSUPPORTED[suffix]} is not supported; {endings}"
    return f"{text}: {endings}; if this is data, {_AS_DATA}"

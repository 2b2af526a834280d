"""The problem `model`: which instances its inputs name, and which reader makes each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from solvers.errors import InputError, unknown
from solvers.formats.instance import Instance, Note, Recipe, Recipes
from solvers.formats.packed import plain_suffix
from solvers.formats.text import is_file
from solvers.loading import shipped
from solvers.loading.folders import files_in
from solvers.loading.instance_files import FORMAT_OF_SUFFIX
from solvers.loading.refusals import why_refused
from solvers.loading.request import Request
from solvers.loading.sweep import Sweep


class Reader(NamedTuple):
    """One kind of model file."""

    module: str  # its `read` takes a Request, and yields notes and the instance. It runs under the limits
    flags: tuple[str, ...] = ()  # those of _PYTHON_FLAGS that it takes


_PYTHON_FLAGS = ("size", "param", "data", "formulation")

READERS = {
    ".py": Reader("solvers.loading.python", _PYTHON_FLAGS),
    **dict.fromkeys(FORMAT_OF_SUFFIX, Reader("solvers.loading.instance_files")),
    ".mzn": Reader("solvers.loading.instance_files", ("data",)),
}
_SHIPPED = Reader("solvers.loading.shipped", _PYTHON_FLAGS)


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
    """One recipe for each instance, so that nothing is built while the one before is being timed."""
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
        for flag, is_given in given.items():
            if reader and is_given and flag not in reader.flags:
                raise InputError(f"--{flag} does not apply to {text}")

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
    """Each folder gives way to the model files in it. A note names the others."""
    files = []
    notes = []
    for text in inputs:
        if text in shipped.names() or not is_file(text, folder) or not (folder / text).is_dir():
            files.append(text)
            continue
        found = files_in(text, folder)
        others = [Path(path).name for path in found if plain_suffix(Path(path)) not in READERS]
        if len(others) == len(found):
            raise InputError(f"the folder {text} has no file that ends in {', '.join(READERS)}")
        if others:
            named = ", ".join(others[:5]) + (f" and {len(others) - 5:,} more" if len(others) > 5 else "")
            notes.append(Note(f"{text}: left out, as no kind of model file: {named}"))
        files += [path for path in found if plain_suffix(Path(path)) in READERS]
    return files, notes


def _reader_for(text: str, folder: Path) -> Reader | None:
    """A file wins over a shipped model of its name. A folder does not: it may well hold that model's data."""
    exists = is_file(text, folder)
    if text in shipped.names() and (not exists or (folder / text).is_dir()):
        return _SHIPPED
    path = Path(text)
    if not exists and not path.suffix and path.name == text:
        raise unknown("model", text, shipped.names())
    if not path.suffix:
        return READERS[".py"]
    return READERS.get(plain_suffix(path))


def _refused(text: str) -> Iterator[Recipe]:
    """It raises only when its turn comes, so that the other inputs are still read."""
    yield from ()
    raise InputError(why_refused(text, READERS))


def _short_names(paths: Sequence[str]) -> dict[str, str]:
    """Each path once, with its last part as its name unless another path ends in the same."""
    uses = Counter(Path(path).name for path in set(paths))
    return {path: Path(path).name if uses[Path(path).name] == 1 else path for path in paths}


def _recipes(reader: Reader, request: Request, sweep: Sweep) -> Iterator[Recipe]:
    for point in sweep.points():
        one = request.at(point)
        yield Recipe(one.label, partial(_make, reader, one), point.parameters)


def _make(reader: Reader, request: Request) -> Iterator[Instance | Note]:
    yield from import_module(reader.module).read(request)

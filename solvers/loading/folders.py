"""Benchmark folders as they are published: which files make an instance, and which family it is in."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from solvers.errors import InputError
from solvers.formats.files import plain_suffix
from solvers.formats.instance import Note

_MINIZINC_DATA = (".dzn", ".json")
_PAPERWORK = re.compile(r"(licen[cs]e|copying|copyright|notice|readme|authors|citation)\b|.*\.md$", re.IGNORECASE)
_MOST_NAMED = 5  # files in a note


class Entry(NamedTuple):
    """The files of one instance, with paths as the user would type them."""

    text: str  # the model
    data: str | None = None
    name: str | None = None  # its label, if that is not simply its file's name
    family: str = ""
    fault: str | None = None  # why it makes no instance


def entries_in(text: str, base: Path, suffixes: Collection[str], pairs: bool) -> tuple[list[Entry], list[Note]]:
    """The instances in and below the folder `text`, a path from `base`, and a note of the files that are left out.

    Models end in one of `suffixes`. With `pairs`, a data file goes with the MiniZinc models of the nearest folder at
    or above it that has any. Raises InputError if the folder cannot be listed, or has no model.
    """
    folder = _Folder(text, base)
    files = folder.files()
    if any(plain_suffix(file) == ".mzn" for file in files):
        from solvers.formats.minizinc.pairing import non_models

        passed_over = non_models(files)
        usable = [file for file in files if file not in passed_over]
    else:
        usable = files
    models = [file for file in usable if plain_suffix(file) in suffixes]
    if not models:
        raise InputError(f"the folder {text} has no file that ends in {', '.join(suffixes)} and is a model")
    data = [file for file in usable if pairs and plain_suffix(file) in _MINIZINC_DATA]

    entries = {model: [folder.entry(model)] for model in models}
    for neighbours, their_data in _neighbourhoods(models, data):
        entries |= folder.paired(neighbours, their_data)
    typed_data = {entry.data for some in entries.values() for entry in some}
    left_out = [file for file in files if file not in entries and folder.typed(file) not in typed_data]
    in_order = [entry for file in files for entry in entries.get(file, ())]
    return in_order, _notes_on(text, left_out)


def data_in(text: str, base: Path, model: Path) -> tuple[list[str], list[Note]]:
    """The model's data files in and below the folder `text`, and a note of the others. Raises InputError for none."""
    folder = _Folder(text, base)
    files = folder.files()
    if plain_suffix(model) == ".mzn":
        from solvers.formats.minizinc.pairing import without_metadata

        data = without_metadata(model, [file for file in files if plain_suffix(file) in _MINIZINC_DATA])
    else:
        data = [file for file in files if plain_suffix(file) != ".py" and not _PAPERWORK.match(file.name)]
    if not data:
        raise InputError(f"the folder {text} has no data file for {model.name}")
    used = {*data, model}
    return list(map(folder.typed, data)), _notes_on(text, [file for file in files if file not in used])


def _neighbourhoods(models: Sequence[Path], data: Sequence[Path]) -> Iterable[tuple[list[Path], list[Path]]]:
    """The MiniZinc models of one folder, with the data files that have no nearer model."""
    models_in: dict[Path, list[Path]] = {}
    for model in models:
        if plain_suffix(model) == ".mzn":
            models_in.setdefault(model.parent, []).append(model)
    data_for: dict[Path, list[Path]] = {}
    for file in data:
        if home := next((parent for parent in file.parents if parent in models_in), None):
            data_for.setdefault(home, []).append(file)
    return [(models_in[home], files) for home, files in data_for.items()]


class _Folder:
    """A folder that the user named, as `text`."""

    def __init__(self, text: str, base: Path) -> None:
        self._text = text
        self._root = base / text
        self._name = self._root.resolve().name

    def files(self) -> list[Path]:
        """The files at any depth, in natural order, without hidden files and Python's caches."""

        def refuse(error: OSError) -> None:
            raise InputError(f"cannot read {error.filename}: {error.strerror}")

        found = []
        for parent, folders, files in os.walk(self._root, onerror=refuse, followlinks=True):
            visible = [name for name in folders if not name.startswith((".", "__"))]
            folders[:] = [name for name in visible if not _leads_back(Path(parent, name))]
            found += [Path(parent, name) for name in files if not name.startswith(".")]
        return sorted(found, key=_naturally)

    def typed(self, file: Path) -> str:
        return str(self._text / file.relative_to(self._root))

    def entry(self, model: Path) -> Entry:
        return Entry(self.typed(model), family=self._family_of(model))

    def paired(self, models: Sequence[Path], data: Sequence[Path]) -> dict[Path, list[Entry]]:
        """The entries of each model that has data, and one for each .dzn file that fits none of these models."""
        from solvers.formats.minizinc.pairing import pair

        data_of = pair(models, data)
        entries = {}
        for model, files in data_of.items():
            if files:
                entries[model] = self._with_data(model, sorted(files, key=_naturally), is_alone=len(models) == 1)
        fitted = {file for files in data_of.values() for file in files}
        for file in data:
            if file not in fitted and plain_suffix(file) == ".dzn":
                names = _some_of(models)
                fault = f"{self.typed(file)}: MiniZinc finds that it fits none of {names}; --data with one shows why"
                entries[file] = [self.entry(file)._replace(fault=fault)]
        return entries

    def _with_data(self, model: Path, data: Sequence[Path], is_alone: bool) -> list[Entry]:
        is_at_top = model.parent == self._root
        # A single subfolder such as data/ only keeps the files tidy, so it is no family.
        is_divided = len(set(map(self._family_of, data))) > 1
        entries = []
        for file in data:
            name = f"{model.relative_to(self._root)}:{file.relative_to(model.parent)}"
            if is_alone and not is_at_top:  # the subfolder's name says which model it is
                name = str(file.relative_to(self._root))
            family = self._family_of(file if is_divided else model)
            entries.append(Entry(self.typed(model), self.typed(file), name, family))
        return entries

    def _family_of(self, file: Path) -> str:
        """The subfolder that it is in, or else the folder itself."""
        first, *rest = file.relative_to(self._root).parts
        return first if rest else self._name


def _leads_back(folder: Path) -> bool:
    """Whether it is a link to a folder on the way to it, which would be listed for ever."""
    return folder.is_symlink() and any(map(folder.samefile, folder.absolute().parents))


def _naturally(path: Path) -> list[str | int]:
    """A key to sort by, so that queens-8 comes before queens-10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]+)", str(path)))]


def _notes_on(text: str, left_out: Sequence[Path]) -> list[Note]:
    """Nobody needs to be told of a licence."""
    others = [file for file in left_out if not _PAPERWORK.match(file.name)]
    return [Note(f"{text}: left out, as no kind of model file: {_some_of(others)}")] if others else []


def _some_of(files: Sequence[Path]) -> str:
    named = ", ".join(file.name for file in files[:_MOST_NAMED])
    if len(files) > _MOST_NAMED:
        named += f" and {len(files) - _MOST_NAMED:,} more"
    return named

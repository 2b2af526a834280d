"""Which data files of a folder go with which of its MiniZinc models. Nothing is flattened."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from subprocess import TimeoutExpired

from solvers.errors import InputError
from solvers.formats.files import plain_suffix, read_bytes
from solvers.formats.minizinc.compiler import OUR_LIBRARY, compiler_for

_CHECK_SECONDS = 20.0
_MOST_TRIED = 3  # of the data files that look alike, since some may be broken

# Comments are matched too, so that what stands in one is passed over.
_INCLUDE = re.compile(rb'%.*|/\*(?s:.*?)\*/|include\s*"([^"\n]+)"')
_ASSIGNMENT = re.compile(rb'%.*|/\*(?s:.*?)\*/|([A-Za-z_]\w*)(?:\'?\s*=|"\s*:)\s*(\[\s*[|\[]?|\{|array\dd|)')

Outline = frozenset[tuple[bytes, bytes]]  # each name that a data file assigns, with how its value opens


def non_models(files: Sequence[Path]) -> set[Path]:
    """Those that make no instance: solution checkers, empty .mzn files, and any file that a model includes."""
    by_name = {os.path.abspath(file): file for file in files}  # noqa: PTH100
    found = set()
    for file in files:
        if plain_suffix(file) != ".mzn":
            continue
        text = _content(file)
        if ".mzc." in file.name.lower() or (text is not None and not text.strip()):
            found.add(file)
            continue
        for name in filter(None, _INCLUDE.findall(text or b"")):
            included = by_name.get(os.path.abspath(file.parent / os.fsdecode(name)))  # noqa: PTH100
            if included and included != file:
                found.add(included)
    return found


def pair(models: Sequence[Path], data: Sequence[Path]) -> dict[Path, list[Path]]:
    """Each model's data files. A lone model takes every .dzn file; with several, MiniZinc says which fit."""
    if len(models) == 1:
        return {models[0]: without_metadata(models[0], data)}
    alike: dict[Outline, list[Path]] = {}
    for file in data:
        alike.setdefault(_outline(file), []).append(file)
    return {model: _fitting(model, alike) for model in models}


def without_metadata(model: Path, data: Sequence[Path]) -> list[Path]:
    """The files, less any .json file that has none of the model's parameters."""
    in_json = [file for file in data if plain_suffix(file) == ".json"]
    needed = _unassigned([model]) if in_json else None
    if needed is None:
        return list(data)
    metadata = set()
    for file in in_json:
        text = _content(file)
        if text is not None and not any(b'"%s"' % name in text for name in needed):
            metadata.add(file)
    return [file for file in data if file not in metadata]


def _fitting(model: Path, alike: dict[Outline, list[Path]]) -> list[Path]:
    """Files of one outline are checked together, so that thousands of them take no longer than a few."""
    needed = _unassigned([model])
    if not needed:
        return []
    fitting = []
    for outline, files in alike.items():
        if needed.isdisjoint(name for name, _ in outline):
            continue
        if any(_unassigned([model, file]) == set() for file in files[:_MOST_TRIED]):
            fitting += files
    return fitting


def _unassigned(files: Sequence[Path]) -> set[bytes] | None:
    """The parameters that a model, with any data, leaves without a value. None if MiniZinc finds a mistake."""
    try:
        with compiler_for(files) as compiler:
            printed = compiler.run(*OUR_LIBRARY, "--model-interface-only", timeout=_CHECK_SECONDS).stdout
        return {name.strip("'").encode() for name in json.loads(printed)["input"]}
    except (ValueError, KeyError, TimeoutExpired):
        return None


def _outline(file: Path) -> Outline:
    assignments = _ASSIGNMENT.findall(_content(file) or b"")
    return frozenset((name, b"".join(opening.split())) for name, opening in assignments if name)


def _content(file: Path) -> bytes | None:
    """None if it cannot be read. Its instance then says why."""
    try:
        return read_bytes(file)
    except InputError:
        return None

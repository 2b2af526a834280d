"""The files of a folder, in the order that a person would list them."""

import os
import re
from pathlib import Path

from solvers.errors import InputError


def files_in(text: str, folder: Path) -> list[str]:
    """At any depth, each as `text` with its path from there. Hidden files and Python's caches are not the user's."""

    def refuse(error: OSError) -> None:
        raise InputError(f"cannot read {error.filename}: {error.strerror}")

    found = []
    for parent, folders, files in os.walk(folder / text, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith((".", "__"))]
        within = Path(text) / Path(parent).relative_to(folder / text)
        found += [str(within / name) for name in files if not name.startswith(".")]
    return sorted(found, key=_naturally)


def _naturally(path: str) -> list[str | int]:
    """So that queens-8 comes before queens-10."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]+)", path))]

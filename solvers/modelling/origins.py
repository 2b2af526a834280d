"""Where each constraint came from: its name, its file and line, and its text."""

import linecache
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NamedTuple, TypeAlias

from solvers.sources import PACKAGES, ROOT

_OURS = tuple(f"{package}." for package in PACKAGES)
_METHODS = "solvers.modelling.model"  # which call one another
_SHIPPED_MODELS = "solvers.library."
_LONGEST_TEXT = 300  # characters


class Origin(NamedTuple):
    """A constraint as its author knows it."""

    name: str | None = None
    where: str | None = None  # such as roster.py:12
    text: str = ""

    def before(self, message: str) -> str:
        """The `message` about the constraint, after whatever is known of its name and place."""
        name = " ".join((self.name or "").split())
        if name and self.where:
            return f"{name} ({self.where}): {message}"
        if name or self.where:
            return f"{name or self.where}: {message}"
        return message


# An origin in Python whose line has not been looked up yet: a name, the calling code, and the offset of the call in it.
# Python finds a frame's line by reading its code from the start, which would make a long model file very slow.
Caller: TypeAlias = tuple[str | None, CodeType, int]


UNKNOWN = Origin()


class Origins(list[Origin | Caller]):
    """One for each constraint of a model."""

    def resolved(self, index: int) -> Origin:
        """The origin at `index`, with its line and text."""
        if not isinstance(self[index], Origin):
            self._resolve_all()
        origin = self[index]
        assert isinstance(origin, Origin)
        return origin

    def _resolve_all(self) -> None:
        listings: dict[int, _Listing] = {}  # by id, since hashing code reads all of it
        for index, entry in enumerate(self[:]):
            if not isinstance(entry, Origin):
                name, code, offset = entry
                if id(code) not in listings:
                    listings[id(code)] = _Listing(code)
                self[index] = listings[id(code)].origin_at(offset, name)

    def __reduce__(self) -> tuple[Any, ...]:
        """Code cannot be pickled, and another process may not see its file."""
        self._resolve_all()
        return Origins, (list(self),)


class _Listing:
    """The source of one function or module."""

    def __init__(self, code: CodeType) -> None:
        self._file = _as_shown(code.co_filename)
        self._lines = lines_of(code.co_filename)
        self._positions = list(code.co_positions())  # one for each two bytes
        self._known: dict[tuple[str | None, int], Origin] = {}

    def origin_at(self, offset: int, name: str | None) -> Origin:
        key = name, offset
        if key not in self._known:
            first, last, _, _ = self._positions[offset // 2]
            first = first or 1
            self._known[key] = Origin(name, f"{self._file}:{first}", excerpt(self._lines, first, last or first))
        return self._known[key]


def authors_frame() -> FrameType | None:
    """For use in a method of Model: the code that called it. None if that is no model, but a puzzle or a reader."""
    frame = sys._getframe(2)
    while (module := frame.f_globals.get("__name__")) == _METHODS and frame.f_back:
        frame = frame.f_back
    return frame if _states_models(module) else None


@cache
def _states_models(module: str | None) -> bool:
    return module is None or module.startswith(_SHIPPED_MODELS) or not module.startswith(_OURS)


def lines_of(file: str) -> list[str]:
    """The lines of a source file or a notebook's cell, or none if they cannot be read."""
    linecache.checkcache(file)
    return linecache.getlines(file)


def excerpt(lines: Sequence[str], first: int, last: int) -> str:
    """The lines from `first` to `last`, counted from 1, as one line."""
    text = " ".join(line.strip() for line in lines[first - 1 : last])
    return text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 3] + "..."


def _as_shown(file: str) -> str:
    """A notebook's cell is known by its number, and a shipped model by its place in the package."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell and hasattr(shell.compile, "format_code_name") and (cell := shell.compile.format_code_name(file)):
        return " ".join(cell)
    if any(Path(file).is_relative_to(ROOT / package) for package in PACKAGES):
        return str(Path(file).relative_to(ROOT))
    return file

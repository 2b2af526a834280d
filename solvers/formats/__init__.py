"""From text to problems. One entry in FORMATS makes a problem known to the command line and to suites."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any

from solvers.errors import InputError, unknown
from solvers.formats import sizes
from solvers.formats.instance import Instance, Note, Reading, Recipe


@dataclass(frozen=True)
class Flag:
    """A flag of one problem, which is also a key in a suite. Several problems may use one name."""

    name: str
    help: str
    metavar: str | None = None  # None for a switch
    repeatable: bool = False
    takes_range: bool = False


@dataclass(frozen=True)
class Format:
    """How one kind of problem is written."""

    module: str  # its `read` takes the input, the folder that paths start from, and the flags
    input: str
    flags: tuple[Flag, ...]


FORMATS = {
    "queens": Format(
        "solvers.formats.queens",
        "8, 4..12, 4.. or a CSPLib .param file",
        (
            Flag("place", "a queen stands here, such as b4 or 4,1", "SQUARE", repeatable=True),
            Flag("block", "no queen may stand here", "SQUARE", repeatable=True),
            Flag("distinct", "count rotations and reflections once"),
        ),
    ),
    "sudoku": Format(
        "solvers.formats.sudoku",
        "a file, - for standard input, or one puzzle as a string",
        (Flag("box", "the boxes' rows and columns", "2x3"),),
    ),
    "word-search": Format(
        "solvers.formats.word_search",
        "a grid file, or rows joined by /",
        (
            Flag("word", "a word to find", "WORD", repeatable=True),
            Flag("words", "a file of words to find", "FILE"),
            Flag("moves", "adjacent (the default), king or straight", "KIND"),
        ),
    ),
    "knights-tour": Format(
        "solvers.formats.knights_tour",
        "5, 5x6 or 1..5",
        (Flag("start", "the first square", "SQUARE"), Flag("closed", "end a knight's move from the start")),
    ),
    "model": Format(
        "solvers.formats.model",
        "a Python file that defines `model`",
        (Flag("size", "the sizes, if `model` is a function", "4..12", takes_range=True),),
    ),
}


def format_of(problem: str) -> Format:
    if problem not in FORMATS:
        raise unknown("problem", problem, FORMATS)
    return FORMATS[problem]


def _ranges(problem: str, text: str, flags: Mapping[str, Any]) -> list[str]:
    return [text, *(flags.get(flag.name, "") for flag in format_of(problem).flags if flag.takes_range)]


def is_endless(problem: str, text: str, flags: Mapping[str, Any]) -> bool:
    """Whether the input, or one of the problem's flags, is a range with no end."""
    return any(map(sizes.is_endless, _ranges(problem, text, flags)))


def longest_range(problem: str, text: str, flags: Mapping[str, Any]) -> int:
    """The most sizes that the input or a flag names in a range with an end. No instance is built."""
    return max(map(sizes.length_of, _ranges(problem, text, flags)))


def read(
    problem: str,
    text: str,
    flags: Mapping[str, Any],
    folder: Path = Path(),
    follow: Callable[[Recipe], Iterable[Instance | Note | InputError]] = lambda recipe: recipe.make(),
) -> Reading:
    """The instances that `text` names, lazily. The flags are checked at once. `follow` carries out each Recipe."""
    entry = format_of(problem)
    own = [flag.name for flag in entry.flags]
    for name in flags:
        if name not in own:
            raise InputError(f"--{name} does not apply to {problem}, which takes --{', --'.join(own)}")
    items = import_module(entry.module).read(text, folder, **flags)
    return chain.from_iterable(follow(item) if isinstance(item, Recipe) else (item,) for item in items)

"""From text to problems. One entry in FORMATS makes a problem known to the command line and to suites."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import chain
from math import prod
from pathlib import Path
from typing import Any, Literal, TypeAlias

from solvers.errors import InputError, unknown
from solvers.formats import ranges
from solvers.formats.bundle import BundledReading
from solvers.formats.instance import Instance, Note, Reading, Recipe, Recipes
from solvers.loading.sweep import Parameter

Inputs: TypeAlias = str | Sequence[str]
Kind: TypeAlias = Literal["text", "range", "paths", "parameters"]
Follow: TypeAlias = Callable[[Recipe], Iterable[Instance | Note | InputError]]


@dataclass(frozen=True)
class Flag:
    """A flag of one problem, which is also a key in a suite. Several problems may use one name."""

    name: str
    help: str
    metavar: str | None = None  # None for a switch
    repeatable: bool = False
    kind: Kind = "text"


@dataclass(frozen=True)
class Format:
    """How one kind of problem is written."""

    module: str  # its `read` takes the input, the folder that paths start from, and the flags
    input: str
    flags: tuple[Flag, ...]
    reads_recipes: bool = False  # then `read` takes a list of inputs, and yields Recipes
    reads_bundles: bool = False  # then the module has `read_bundles` too


FORMATS = {
    "queens": Format(
        "solvers.formats.puzzles.queens",
        "8, 4..12, 4.. or a CSPLib .param file",
        (
            Flag("place", "a queen stands here, such as b4 or 4,1", "SQUARE", repeatable=True),
            Flag("block", "no queen may stand here", "SQUARE", repeatable=True),
            Flag("distinct", "count rotations and reflections once"),
        ),
    ),
    "sudoku": Format(
        "solvers.formats.puzzles.sudoku",
        "a file, - for standard input, or one puzzle as a string",
        (Flag("box", "the boxes' rows and columns", "2x3"),),
        reads_bundles=True,
    ),
    "word-search": Format(
        "solvers.formats.puzzles.word_search",
        "a grid file, or rows joined by /",
        (
            Flag("word", "a word to find", "WORD", repeatable=True),
            Flag("words", "a file of words to find", "FILE"),
            Flag("moves", "adjacent (the default), king or straight", "KIND"),
        ),
    ),
    "knights-tour": Format(
        "solvers.formats.puzzles.knights_tour",
        "5, 5x6 or 1..5",
        (Flag("start", "the first square", "SQUARE"), Flag("closed", "end a knight's move from the start")),
    ),
    "model": Format(
        "solvers.loading.models",
        "model files (.py, .xml, .fzn, .fzn.json, .mzn, .cnf), folders of them, or names from `cpbench models`",
        (
            Flag("param", "such as n=4..9, k=3,5 or p=0.1..0.9:0.1", "NAME=VALUES", repeatable=True, kind="parameters"),
            Flag("data", "files, or a folder of them; each makes an instance", "FILE", repeatable=True, kind="paths"),
            Flag("size", "the values of the model's first parameter", "4..12", kind="range"),
            Flag("formulation", "one of the file's formulations; compare runs all by default", "NAME", repeatable=True),
            Flag("axis", "the parameter that a report's plots run along, summarised over seed", "NAME"),
        ),
        reads_recipes=True,
    ),
}


def format_of(problem: str) -> Format:
    """How the problem with this name is written. Raises InputError for an unknown name."""
    if problem not in FORMATS:
        raise unknown("problem", problem, FORMATS)
    return FORMATS[problem]


def _values(problem: str, flags: Mapping[str, Any], kind: Kind) -> list[Any]:
    return [flags[flag.name] for flag in format_of(problem).flags if flag.kind == kind and flag.name in flags]


def _parameters(problem: str, flags: Mapping[str, Any]) -> list[Parameter]:
    return [Parameter(text) for texts in _values(problem, flags, "parameters") for text in texts]


def _listed(inputs: Inputs) -> list[str]:
    return [inputs] if isinstance(inputs, str) else list(inputs)


def is_endless(problem: str, inputs: Inputs, flags: Mapping[str, Any]) -> bool:
    """Whether the input, or one of the problem's flags, is a range with no end."""
    texts = _listed(inputs) + _values(problem, flags, "range")
    return any(map(ranges.is_endless, texts)) or any(one.is_endless for one in _parameters(problem, flags))


def instances_named(problem: str, inputs: Inputs, flags: Mapping[str, Any]) -> int:
    """How many instances the ranges and lists multiply to. No file is read, and no instance is built."""
    texts = _listed(inputs) + _values(problem, flags, "range")
    lengths = [len(_listed(inputs))]
    lengths += map(ranges.length_of, texts)
    lengths += [len(paths) for paths in _values(problem, flags, "paths")]
    lengths += [parameter.length for parameter in _parameters(problem, flags)]
    return prod(lengths)


def as_arguments(inputs: Inputs, flags: Mapping[str, Any]) -> list[str]:
    """The input and the flags, as they would be typed."""
    words = _listed(inputs)
    for name, value in flags.items():
        if isinstance(value, bool):
            words += [f"--{name}"] * value
        else:
            words += [f"--{name}={one}" for one in _listed(value)]
    return words


def read(
    problem: str,
    inputs: Inputs,
    flags: Mapping[str, Any],
    folder: Path = Path(),
    follow: Follow = lambda recipe: recipe.make(),
    compares: bool = False,
) -> Reading:
    """The instances that the input names, lazily. The flags are checked at once. `follow` carries out each Recipe.

    Paths start from `folder`. With `compares`, an instance comes with all its formulations.
    Raises InputError for an unknown problem or flag. A broken instance is yielded as an InputError.
    """
    entry = _format_taking(problem, flags)
    reader = import_module(entry.module).read
    if entry.reads_recipes:
        return _followed(reader(_listed(inputs), folder, compares=compares, **flags), follow)
    return chain.from_iterable([reader(text, folder, **flags) for text in _listed(inputs)])


def recipes(problem: str, inputs: Inputs, flags: Mapping[str, Any], folder: Path) -> Iterator[Recipe | Note]:
    """As `read` with `compares`, for a format that `reads_recipes`, but nothing is built. Raises InputError."""
    reader = import_module(_format_taking(problem, flags).module).read
    for source in reader(_listed(inputs), folder, compares=True, **flags):
        yield from source.notes
        yield from source.each


def read_bundles(problem: str, inputs: Inputs, flags: Mapping[str, Any]) -> BundledReading:
    """As `read`, for a format that can pass on many instances as one Bundle."""
    reader = import_module(_format_taking(problem, flags).module).read_bundles
    return chain.from_iterable([reader(text, Path(), **flags) for text in _listed(inputs)])


def _format_taking(problem: str, flags: Mapping[str, Any]) -> Format:
    entry = format_of(problem)
    own = [flag.name for flag in entry.flags]
    for name in flags:
        if name not in own:
            raise InputError(f"--{name} does not apply to {problem}, which takes --{', --'.join(own)}")
    return entry


def _followed(sources: Iterable[Recipes], follow: Follow) -> Reading:
    """Many recipes may come from one file, so each note and each error is passed on once."""
    said = set()
    for source in sources:
        yield from source.notes
        for item in _until_bad_input(source, follow):
            if not isinstance(item, Instance):
                subject = getattr(item, "subject", "") or str(item)
                if subject in said:
                    continue
                said.add(subject)
            yield item


def _until_bad_input(source: Recipes, follow: Follow) -> Reading:
    try:
        for recipe in source.each:
            yield from follow(recipe)
    except InputError as error:
        yield error

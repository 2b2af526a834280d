"""Which of a student's files to run. Where two could be meant, none is chosen."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from experiments.units import in_words
from solvers.errors import InputError, Unclear
from solvers.formats.files import TextFile
from solvers.registry import JAVASCRIPT, PYTHON, SUFFIXES
from solvers.submissions import compiled, javascript
from solvers.submissions.choosing import SIGNATURES, NoEntry, Outline, choose, leetcode_puzzle
from solvers.submissions.python import PythonFile
from solvers.submissions.python_syntax import may_define_a_solver

MODELS = (*PYTHON, ".mzn")
CODE = (*SUFFIXES, ".mzn")
LARGEST_SOURCE = 2**22  # bytes that are searched for imports

_MOST_NAMED = 5  # files in a message
_NO_ENTRY = re.compile(r"test_.*|.*_tests?|tests?|.*Tests?|.*\.(test|spec)|conftest|setup|__init__")
_DEFINES_A_MODEL = re.compile(r"^(def\s+model\b|(model|formulations)\s*[=:])", re.MULTILINE)
_PYTHON_IMPORT = re.compile(r"""^[ \t"]*(?:from[ ]+([\w.]+)[ ]+)?import[ ]+([\w., ]*)""", re.MULTILINE)
_INCLUDED = re.compile(r"""\b(?:include|require|from)\s*\(?\s*["'](?:[^"'\n]*/)?([^"'./\n]+)""")
_JAVA_USE = re.compile(r"\bnew\s+([A-Z]\w*)|\b([A-Z]\w*)\s*\.\s*\w")
_JAVA_CLASS = re.compile(r"\b(?:class|interface|enum|record)\s+(\w+)")


def names_used_in(suffix: str, source: str) -> set[str]:
    """The names of the modules that a source imports or includes, without their folders and suffixes."""
    if suffix in PYTHON:
        imports = _PYTHON_IMPORT.findall(re.sub(r" as \w+", "", source))
        return {name for module, names in imports for name in re.findall(r"\w+", module.strip(".") or names)}
    if suffix == ".java":
        return set(map("".join, _JAVA_USE.findall(source))) - set(_JAVA_CLASS.findall(source))
    return set(_INCLUDED.findall(source))


class _File(NamedTuple):
    path: Path
    source: str = ""
    outline: Outline | None = None  # None for a model, or a file that cannot be parsed
    can_run: bool = True  # A file that cannot be parsed counts, so that its error is told.
    has_function: bool = False

    def uses(self, other: "_File") -> bool:
        return other is not self and other.path.stem in names_used_in(self.path.suffix, self.source)


def solver_in(folder: Path, puzzle: str | None, function: str | None) -> Path:
    """The file with the student's solver. Raises InputError if there is none, or several."""
    files = [_solver_file(path, puzzle) for path in _sources(folder, SUFFIXES)]
    words = SIGNATURES[puzzle or "queens"].words
    files = _preferring(files, lambda file: bool(function and file.outline and function in file.outline.definitions))
    files = _preferring(files, lambda file: file.can_run)
    files = _preferring(files, lambda file: not _only_calls_another(file, files))
    files = _without_helpers(files)
    files = _preferring(files, lambda file: not file.outline or file.outline.speaks_of(words))
    return _only(files, folder, "; --function can name what to call")


def model_in(folder: Path) -> Path:
    """The file with the student's model. Raises InputError if there is none, or several."""
    files = [_File(path, text_of(path)) for path in _sources(folder, MODELS)]
    files = _preferring(files, lambda file: file.path.suffix != ".py" or bool(_DEFINES_A_MODEL.search(file.source)))
    return _only(_without_helpers(files), folder)


def _sources(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    everything = sorted(path for path in folder.rglob("*") if path.is_file())
    sources = [path for path in everything if path.suffix in suffixes]
    if not everything:
        raise InputError("nothing was handed in")
    if not sources:
        raise InputError(f"there is no {', '.join(suffixes)} file to run, only {_named(everything, folder)}")
    sources = [path for path in sources if path.suffix != ".ipynb" or path.with_suffix(".py") not in sources]
    return [path for path in sources if not _NO_ENTRY.fullmatch(path.stem)] or sources


def text_of(path: Path) -> str:
    """Empty for what is not a text file."""
    try:
        return TextFile(str(path), Path()).whole()
    except InputError:
        return ""


def _solver_file(path: Path, puzzle: str | None) -> _File:
    """What can be told of a file without running it."""
    source = text_of(path)
    try:
        if path.suffix in PYTHON:
            python = PythonFile(str(path))
            outline = python.outline
            if may_define_a_solver(python.tree) and "solvers" in names_used_in(".py", outline.source):
                return _File(path, source, outline, has_function=True)
        else:
            outline = (javascript if path.suffix in JAVASCRIPT else compiled).outline_of(str(path), source)
    except (InputError, RecursionError, MemoryError):
        return _File(path, source)
    try:
        function = choose(outline, puzzle or leetcode_puzzle(outline) or "queens")
    except Unclear as error:
        return _File(path, source, outline, can_run=not isinstance(error, NoEntry))
    return _File(path, source, outline, has_function=function is not None)


def _only_calls_another(file: _File, files: Sequence[_File]) -> bool:
    """Whether it is a main.py that does no searching, and tries out the solver in another file."""
    if file.has_function or not file.outline or any(one.recurses for one in file.outline.definitions.values()):
        return False
    solvers = [other for other in files if other.has_function and file.uses(other)]
    return bool(solvers) and not file.outline.takes_input


def _without_helpers(files: list[_File]) -> list[_File]:
    return _preferring(files, lambda file: not any(other.uses(file) for other in files))


def _preferring(files: list[_File], is_likelier: Callable[[_File], bool]) -> list[_File]:
    return list(filter(is_likelier, files)) or files


def _only(files: Sequence[_File], folder: Path, advice: str = "") -> Path:
    """Copies of one file count once: people hand in a file, and also a zip of it."""
    paths = list({file.source: file.path for file in reversed(files)}.values())[::-1]
    if len(paths) > 1 and not any(file.can_run for file in files):
        raise InputError(f"there is no function to call and no program to run in {_named(paths, folder)}")
    if len(paths) > 1:
        raise InputError(f"it is unclear which file to run, among {_named(paths, folder)}{advice}")
    return paths[0]


def _named(paths: Sequence[Path], folder: Path) -> str:
    names = [str(path.relative_to(folder)) for path in paths]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1} more"]
    return in_words(names)

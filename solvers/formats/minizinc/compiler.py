"""Running the program `minizinc` on a model and its data."""

import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from solvers.errors import InputError, Unreadable
from solvers.formats.files import plain_suffix, read_bytes

PROGRAM = "minizinc"
CONFIGURATION = Path(__file__).with_name("cpbench.msc")  # it names our library
_PLACE = re.compile(r"^\s*(\S.*\.(?:mzn|dzn|json)):(\d+)[-.\d]*:?$", re.MULTILINE)
_ERROR = re.compile(r"^(?:\w+: )?(?:Error: |(?=[\w ]*error:))(.*(?:\n(?!\s*\S.*:\d+[-.\d]*:?$).+)*)", re.MULTILINE)
_ADDITION = "cpbench-addition.mzn"
# A file that is not found may be in a solver's own library, and the addition to a model is ours.
_NO_MISTAKE = re.compile(r"Cannot open (included )?file|: among its outputs, ")
_LONGEST_CAUSE = 400  # characters


def with_library_of(configuration: Path) -> tuple[str, ...]:
    """The compiler's flags. The outputs are those that the mode dzn prints, whatever the output item shows."""
    return "--solver", str(configuration), "--output-mode", "dzn"


OUR_LIBRARY = with_library_of(CONFIGURATION)


@cache
def version() -> str:
    """The version of the MiniZinc on the PATH, such as 2.6.4."""
    ended = subprocess.run([PROGRAM, "--version"], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    number = re.search(r"version ([\w.]+)", ended.stdout)
    return number[1] if number else "of an unknown version"


def files_of(model: Path, data: Path | None) -> list[Path]:
    """The model, and its data if it has any. Raises InputError for data of another kind than MiniZinc's."""
    if data and plain_suffix(data) not in (".dzn", ".json"):
        raise InputError(f"{data}: the data for a MiniZinc model is a .dzn or a .json file")
    return [model, data] if data else [model]


def first_error(said: str) -> str | None:
    """The first error in what MiniZinc wrote to its standard error, on one line."""
    error = _ERROR.search(said)
    return " ".join(error[1].split())[:_LONGEST_CAUSE] if error else None


@contextmanager
def compiler_for(files: Sequence[Path]) -> Iterator["Compiler"]:
    """`files` are a model and any data. What is written on the way is removed afterwards."""
    if not shutil.which(PROGRAM):
        raise InputError(f"{files[0]}: reading it needs the program {PROGRAM} on the PATH: apt install minizinc")
    with TemporaryDirectory(prefix="cpbench-") as folder:
        yield Compiler(files, Path(folder))


class Compiler:
    """MiniZinc, with the files of one instance, and a folder for more."""

    def __init__(self, files: Sequence[Path], folder: Path) -> None:
        self.folder = folder
        self._model = files[0]
        self._given = {self._readable(file): file for file in files}

    def _readable(self, file: Path) -> str:
        """The compiler reads only plain files, and tells their kinds by suffixes in lower case."""
        content = read_bytes(file)
        if file.suffix == plain_suffix(file):
            return str(file.absolute())
        copy = self.folder / f"unpacked{plain_suffix(file)}"
        copy.write_bytes(content)
        return str(copy)

    def addition(self, items: str) -> str:
        """The name of a file with more items for the model."""
        path = self.folder / _ADDITION
        path.write_text(items, encoding="utf-8")
        return str(path)

    def inputs(self) -> list[str]:
        """The words that give MiniZinc the instance, with the model's file first."""
        words = list(self._given)
        if str(self._model.absolute()) not in self._given:  # a copy, which must still find what the model includes
            words += ["-I", str(self._model.absolute().parent)]
        return words

    def run(self, *arguments: str, timeout: float | None = None) -> subprocess.CompletedProcess[str]:
        """Raises InputError with the compiler's first error, and TimeoutExpired after `timeout` seconds."""
        command = [PROGRAM, *self.inputs(), *arguments]
        try:
            ended = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=timeout,
            )
        except OSError as error:
            raise InputError(f"cannot run {PROGRAM}: {error.strerror}") from None
        if ended.returncode:
            cause = self._in_one_line(ended.stderr, ended.returncode)
            if _NO_MISTAKE.search(cause):
                raise Unreadable(cause)
            raise InputError(cause)
        return ended

    def place_of_inconsistency(self, said: str) -> str | None:
        """The file's name and the line of a constraint that the compiler found to be false, if it is the user's."""
        _, _, trace = said.partition("model inconsistency detected")
        for file, line in _PLACE.findall(trace)[:1]:
            if not file.endswith(_ADDITION):
                return f"{self._given.get(file, Path(file)).name}:{line}"
        return None

    def _in_one_line(self, said: str, code: int) -> str:
        """The compiler's first error. Its place comes after it, or for a syntax error before it."""
        error = _ERROR.search(said)
        if not error:
            last = " ".join(said.split())[-_LONGEST_CAUSE:]
            return f"{self._model}: {PROGRAM} ended with code {code}" + (last and f": {last}")
        cause = " ".join(error[1].split())[:_LONGEST_CAUSE]
        places = _PLACE.findall(said, 0, error.start())[-1:]
        if not cause.startswith("syntax error"):
            places = _PLACE.findall(said, error.start()) or places
        if any(file.endswith(_ADDITION) for file, _ in places):
            return f"{self._model}: among its outputs, {cause}"
        if not places:
            return f"{self._model}: {cause}"
        file, line = next((place for place in places if place[0] in self._given), places[0])
        return f"{self._given.get(file, file)}:{line}: {cause}"

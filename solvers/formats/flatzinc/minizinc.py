"""MiniZinc models, which the program `minizinc` compiles to FlatZinc."""

import json
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from solvers.errors import InputError
from solvers.formats.flatzinc.reader import FlatZincModel, model_of
from solvers.formats.flatzinc.syntax import LineError
from solvers.formats.instance import Instance, Note
from solvers.formats.models.request import Request
from solvers.formats.packed import plain_suffix, read_bytes

PROGRAM = "minizinc"
_CONFIGURATION = Path(__file__).with_name("cpbench.msc")
_PLACE = re.compile(r"^\s*(\S.*\.(?:mzn|dzn|json)):(\d+)[-.\d]*:?$", re.MULTILINE)
_ERROR = re.compile(r"^(?:\w+: )?(?:Error: |(?=[\w ]*error:))(.*(?:\n(?!\s*\S.*:\d+[-.\d]*:?$).+)*)", re.MULTILINE)
_LONGEST_CAUSE = 400  # characters
_HAS_PARTS_AS_OUTPUTS = re.compile(rb"^var bool: X_INTRODUCED\w+[\w :]*output_var", re.MULTILINE)


def read(request: Request) -> Iterator[Instance | Note]:
    return request.results(read_model(request.path, request.data))


def read_model(path: Path, data: Path | None = None) -> FlatZincModel:
    """Its outputs are those that `--output-mode dzn` prints, whatever its output item shows."""
    if data and plain_suffix(data) not in (".dzn", ".json"):
        raise InputError(f"{data}: the data for a MiniZinc model is a .dzn or a .json file")
    if not shutil.which(PROGRAM):
        raise InputError(f"{path}: reading it needs the program {PROGRAM} on the PATH: apt install minizinc")
    with TemporaryDirectory(prefix="cpbench-") as folder:
        flatzinc = _Compiler([path, data] if data else [path], Path(folder)).flatzinc()
    try:
        # It has no source: its global constraints are those of our library, which no other program has.
        return model_of(flatzinc)
    except LineError as error:
        raise InputError(f"{path}: in line {error.line} of its FlatZinc, {error}") from None


class _Compiler:
    def __init__(self, files: Sequence[Path], folder: Path) -> None:
        self._model = files[0]
        self._folder = folder
        self._given = {self._readable(file): file for file in files}

    def _readable(self, file: Path) -> str:
        """The compiler reads only plain files, and tells their kinds by suffixes in lower case."""
        content = read_bytes(file)
        if file.suffix == plain_suffix(file):
            return str(file.absolute())
        copy = self._folder / f"unpacked{plain_suffix(file)}"
        copy.write_bytes(content)
        return str(copy)

    def flatzinc(self) -> bytes:
        flatzinc = self._compiled()
        if _HAS_PARTS_AS_OUTPUTS.search(flatzinc) and (rules := self._one_way_to_be_absent()):
            extra = self._folder / "absent.mzn"
            extra.write_text(rules, encoding="utf-8")
            return self._compiled(str(extra))
        return flatzinc

    def _compiled(self, *more_files: str) -> bytes:
        target = self._folder / "model.fzn"
        self._run("--compile", "--no-output-ozn", "--fzn", str(target), *more_files)
        return read_bytes(target)

    def _one_way_to_be_absent(self) -> str:
        """An optional Boolean is compiled to two outputs. One is free when it is absent, which would count twice."""
        try:
            outputs = json.loads(self._run("--model-interface-only"))["output"]
        except (ValueError, KeyError):
            raise InputError(f"{self._model}: {PROGRAM} did not describe the model's outputs") from None
        rules = []
        for name, declared in outputs.items():
            if declared.get("optional") and declared.get("type") == "bool":
                quoted = "'" + name.strip("'") + "'"
                entries = f"array1d({quoted})" if declared.get("dim") else f"[{quoted}]"
                rules.append(f"constraint forall(cpbench_b in {entries})(cpbench_settled(cpbench_b));\n")
        return "".join(rules)

    def _run(self, *arguments: str) -> bytes:
        command = [PROGRAM, "--solver", str(_CONFIGURATION), "--output-mode", "dzn"]
        if str(self._model.absolute()) not in self._given:  # a copy, which must still find what the model includes
            command += ["-I", str(self._model.absolute().parent)]
        try:
            ended = subprocess.run([*command, *arguments, *self._given], stdin=subprocess.DEVNULL, capture_output=True)
        except OSError as error:
            raise InputError(f"cannot run {PROGRAM}: {error.strerror}") from None
        if ended.returncode:
            raise InputError(self._in_one_line(ended.stderr.decode(errors="replace"), ended.returncode))
        return ended.stdout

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
        if not places:
            return f"{self._model}: {cause}"
        file, line = next((place for place in places if place[0] in self._given), places[0])
        return f"{self._given.get(file, file)}:{line}: {cause}"

"""A MiniZinc model that we cannot read. MiniZinc can still run it, and check its solutions."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from solvers.errors import InputError, Unreadable
from solvers.formats.files import read_bytes
from solvers.formats.minizinc.checking import STANDARD_LIBRARY, Acceptance, accepts, code_in
from solvers.formats.minizinc.compiler import OUR_LIBRARY, Compiler, compiler_for, files_of, version
from solvers.modelling.model import Model
from solvers.problem import Sense, Solution
from solvers.unread import OBJECTIVE, UnreadProblem

_SENSES: dict[str, Sense] = {"min": "minimize", "max": "maximize"}
_GOAL = re.compile(rb"\b(min|max)imize\b")
_FLOAT = re.compile(rb"\b(?:int2)?float\b|[0-9]\.[0-9]")


class UnreadMiniZinc(UnreadProblem):
    """`files` are the model and any data."""

    suffix = ".mzn"
    checks = "Some of them are given back to MiniZinc"
    is_from_minizinc = True

    def __init__(self, files: Sequence[Path], reason: str, interface: dict[str, Any]) -> None:
        """`interface` is MiniZinc's description of the model. It is empty if that needs a solver's own library."""
        included = sorted(file for file in map(Path, interface.get("included_files", ())) if file.is_file())
        self._sources = [file.absolute() for file in [*files, *included]]
        code = code_in(self._sources)
        method = interface.get("method", "")
        if not interface and (goal := _GOAL.search(code)):
            method = goal[1].decode()
        super().__init__(files, map(read_bytes, self._sources), reason, _SENSES.get(method))
        self.has_floats = bool(_FLOAT.search(code)) or "is a float" in reason
        self._library = STANDARD_LIBRARY if interface else ()

    @property
    def compiler(self) -> str:
        """Such as MiniZinc 2.6.4."""
        return f"MiniZinc {version()}"

    def is_accepted(self, solution: Solution, objective: float | None = None, timeout: float = 120.0) -> Acceptance:
        """Whether MiniZinc finds that the solution satisfies the model, and has the objective if one is given.

        Raises InputError if MiniZinc cannot say, and TimeoutExpired if it does not heed `timeout`, in seconds.
        """
        with compiler_for(self.files) as compiler:
            data = compiler.folder / "solution.json"
            data.write_text(json.dumps(self.as_printed(solution), ensure_ascii=False), encoding="utf-8")
            arguments = [*self._library, str(data)]
            if objective is not None:
                arguments.append(compiler.addition(f"constraint {OBJECTIVE} = {objective};\n"))
            is_accepted = accepts(compiler, arguments, self._sources, timeout)
        if self.has_floats and not is_accepted:
            raise InputError("it rejects the solution as data, but that proves nothing, since floats are rounded")
        return is_accepted

    def miniature(self) -> Model:
        return Model().miniature()


def read_unread(path: Path, data: Path | None, reason: str) -> UnreadMiniZinc:
    """The model, with its types checked and nothing flattened. Raises InputError for a mistake in it."""
    files = files_of(path, data)
    with compiler_for(files) as compiler:
        return UnreadMiniZinc(files, reason, _interface(compiler, path))


def _interface(compiler: Compiler, path: Path) -> dict[str, Any]:
    with suppress(Unreadable):  # it includes a file that only a solver may have
        printed = compiler.run(*OUR_LIBRARY, "--model-interface-only").stdout
        interface: dict[str, Any] = json.loads(printed)
        if interface["input"]:
            raise InputError(f"{path}: no data is given for {', '.join(interface['input'])}")
        return interface
    return {}

"""Which solvers MiniZinc has, and what their configurations declare."""

import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from solvers.errors import InputError
from solvers.formats.files import is_file
from solvers.formats.minizinc.compiler import PROGRAM
from solvers.interface import TaskName

_SECONDS = 60  # that MiniZinc has to answer


@dataclass(frozen=True)
class Configuration:
    """What a solver's .msc file says, or MiniZinc itself for a solver that is built into it."""

    id: str
    name: str
    version: str
    flags: frozenset[str]  # the standard flags that it takes, such as -a and -r
    executable: str | None  # None if it is built into MiniZinc
    lack: str | None  # why it cannot be run, if that is known
    needs: tuple[str, ...]  # the flags that it cannot do without

    @classmethod
    def of(cls, described: dict[str, Any]) -> "Configuration":
        """From MiniZinc's own description of it."""
        found = described.get("extraInfo", {}).get("executable")
        executable = found or described.get("executable")
        lack = None
        if described.get("isGUIApplication"):
            lack = "it opens a window"
        elif executable and not found:
            lack = f"its program {executable} was not found"
        flags = frozenset(described.get("stdFlags", ()))
        needs = tuple(described.get("requiredFlags", ()))
        return cls(described["id"], described["name"], described["version"], flags, executable, lack, needs)

    @property
    def summary(self) -> str:
        return f"{self.name}, run by MiniZinc with its own global constraints."

    @property
    def tasks(self) -> tuple[TaskName, ...]:
        """It can count and list only if it takes the flag for all solutions."""
        if "-a" in self.flags:
            return ("count", "solve", "enumerate", "optimize")
        return ("solve", "optimize")


def configuration_of(solver: str, folder: Path | None = None) -> Configuration:
    """The solver that MiniZinc takes this id, tag or path of a .msc file for. A relative path starts in `folder`.

    Raises InputError if there is no such solver, or no MiniZinc.
    """
    if solver.endswith(".msc") and not is_file(solver, folder or Path()):
        raise InputError(f"cannot read {solver}: no such file")
    try:
        return Configuration.of(_asked("--solver-json", solver, folder=folder))
    except InputError as error:
        if "no solver with tag" not in str(error):
            raise
        known = ", ".join(configuration.id for configuration in configurations())
        raise InputError(f"MiniZinc has no solver {solver!r}; name a .msc file, or one of {known}") from None


def configurations() -> list[Configuration]:
    """Every solver that MiniZinc knows. Raises InputError if there is no MiniZinc."""
    return list(map(Configuration.of, _asked("--solvers-json")))


def _asked(*words: str, folder: Path | None = None) -> Any:
    if not shutil.which(PROGRAM):
        raise InputError(f"the program {PROGRAM} is not on the PATH; on Debian or Ubuntu, apt install minizinc")
    command = [PROGRAM, *words]
    try:
        ended = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"cannot run {PROGRAM}: {error}") from None
    try:
        return json.loads(ended.stdout, strict=False)  # it prints a description's line breaks as they are
    except ValueError:
        said = " ".join(ended.stderr.decode(errors="replace").split())
        raise InputError(f"{' '.join(command)} failed: {said or 'it described no solver'}") from None

"""Which outside program a backend runs, and which version of it. A results folder keeps this."""

import os
import re
import shutil
import signal
import subprocess
from contextlib import suppress
from functools import partial
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from experiments.isolation.backend import Backend
from solvers.backends.programs.command_line import program_in
from solvers.backends.programs.minizinc_solvers import configuration_of
from solvers.errors import InputError
from solvers.formats.minizinc import compiler

_SECONDS = 2  # that a program has, to give its version
_LONGEST_ANSWER = 4096  # bytes of it that are read
_LONGEST_VERSION = 80  # characters
_PROGRAM_STARTS = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")  # a script, Linux, and macOS twice
_VERSION_FLAGS = {"fzn-gecode": "-help", "java": "-version", "node": "--version"}
_LABELLED_VERSION = re.compile(r"^\W*version:?\s*(.+)", re.IGNORECASE | re.MULTILINE)


def facts_of(backend: Backend) -> dict[str, Any]:
    """Its `voter`, which its variants have too, and its `programs`: the one that solves, and any that starts that."""
    folder = backend.folder or Path()
    words = backend.command()
    if words and backend.spec and backend.spec.name == "minizinc":
        return _minizinc_facts(words[0], folder)
    facts: dict[str, Any] = {}
    if words and (program := program_in(words, partial(_is_file, folder), partial(_is_executable, folder))):
        file = _file_of(program, folder)
        facts["voter"] = _voter(file) if file else program
        commands = {words[0]: words[:1]}
        commands.setdefault(program, words[: words.index(program) + 1] if program in words else [])
        described = [_described(name, command, folder) for name, command in reversed(commands.items())]
        facts["programs"] = list(filter(None, described))
    if backend.file and backend.spec:
        facts["voter"] = _voter(backend.file) + (backend.spec.member and f":{backend.spec.member}")
    return facts


def _minizinc_facts(solver: str, folder: Path) -> dict[str, Any]:
    """The voter is the solver's own program, so it is the same as where that is run without MiniZinc."""
    try:
        configuration = configuration_of(solver, folder)
    except InputError:  # loading the backend says what is wrong with it
        return {}
    driver = _file_of(compiler.PROGRAM, folder)
    assert driver
    file = _file_of(configuration.executable, folder) if configuration.executable else None
    voter = _voter(file) if file else configuration.id
    if not file and configuration.name == "Gecode" and (outside := _file_of("fzn-gecode", folder)):
        voter = _voter(outside)  # it is built into this MiniZinc, but is the same library
    programs = [
        {"name": configuration.id, "version": configuration.version, "sha256": _hash_of(file or driver)},
        {"name": compiler.PROGRAM, "version": compiler.version(), "sha256": _hash_of(driver)},
    ]
    return {"voter": voter, "programs": programs}


def _hash_of(file: Path) -> str:
    return sha256(file.read_bytes()).hexdigest()


def _file_of(word: str, folder: Path) -> Path | None:
    """The file that a word of a command line names: a program on the PATH, or else any file."""
    if os.sep not in word and (found := shutil.which(word)):
        return Path(found)
    with suppress(OSError):  # a word may be too long for a file's name
        if (folder / word).is_file():
            return folder / word
    return None


def _is_file(folder: Path, word: str) -> bool:
    return _file_of(word, folder) is not None


def _is_executable(folder: Path, word: str) -> bool:
    """The mode alone does not tell: on some disks, every file has it."""
    file = _file_of(word, folder)
    if file is None or not os.access(file, os.X_OK | os.R_OK):
        return False
    with file.open("rb") as content:
        return content.read(4).startswith(_PROGRAM_STARTS)


def _voter(file: Path) -> str:
    """A hash of its content, so that a link or a copy has no vote of its own."""
    if os.access(file, os.R_OK):
        return sha256(file.read_bytes()).hexdigest()
    return str(file.resolve())


def _described(word: str, command: list[str], folder: Path) -> dict[str, Any] | None:
    """A program that does not know --version might start to work instead. So only one that mentions it is asked."""
    file = _file_of(word, folder)
    if file is None or not os.access(file, os.R_OK):
        return None
    content = file.read_bytes()
    flag = _VERSION_FLAGS.get(file.name)
    if flag is None and b"--version" in content:
        flag = "--version"
    version = _version_from([*command, flag], folder) if command and flag else None
    return {"name": file.name, "version": version, "sha256": sha256(content).hexdigest()}


def _version_from(command: list[str], folder: Path) -> str | None:
    """Its line that is labelled as the version, or else its first line with a digit. None if it fails."""
    with TemporaryFile() as output:
        try:
            process = subprocess.Popen(
                command, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
            )
        except OSError:
            return None
        try:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        if process.wait():
            return None
        output.seek(0)
        said = output.read(_LONGEST_ANSWER).decode(errors="replace")
    found = _LABELLED_VERSION.search(said) or re.search(r"(.*[0-9].*)", said)
    return " ".join(found[1].split())[:_LONGEST_VERSION] if found else None

"""A user's N-Queens program in any language. Its last line of output is its answer."""

import json
import shlex
import shutil
import subprocess
from collections import deque
from tempfile import TemporaryFile
from typing import Any

from solvers.backends.external.answers import PlainQueensSolver
from solvers.errors import BadAnswer, InputError
from solvers.interface import Solver

_ERROR_TAIL = 2000  # bytes of a failed program's standard error that are shown


def program_backend(command: str) -> type[Solver]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"cannot split the command {command!r}: {str(error).lower()}") from None
    if not any("{n}" in word for word in words):
        raise InputError(f"the command {command!r} needs {{n}} where the board's size goes")
    if not shutil.which(words[0]):
        raise InputError(f"the program {words[0]!r} was not found, or is not executable")

    class Program(PlainQueensSolver):
        """A program of the user's."""

        def answer(self, n: int) -> Any:
            return _run([word.replace("{n}", str(n)) for word in words])

    return Program


def _run(words: list[str]) -> Any:
    with TemporaryFile() as errors:
        with subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors) as program:
            last = deque(filter(bytes.strip, program.stdout or ()), maxlen=1)
        if program.returncode:
            errors.seek(max(0, errors.seek(0, 2) - _ERROR_TAIL))
            said = errors.read().decode(errors="replace").strip()
            raise BadAnswer(f"{said}\n{shlex.join(words)} ended with code {program.returncode}".lstrip())
    if not last:
        raise BadAnswer(f"{shlex.join(words)} printed nothing")
    try:
        return json.loads(last[0])
    except ValueError:
        line = last[0].decode(errors="replace").strip()[:80]
        raise BadAnswer(f"its last line of output, {line!r}, is neither a count nor a JSON list") from None

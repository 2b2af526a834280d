"""A user's N-Queens program in any language. Its last line of output is its answer."""

import json
import shlex
from collections import deque
from typing import Any

from solvers.backends.external.answers import PlainQueensSolver
from solvers.backends.external.process import ProgramRun, command_words
from solvers.errors import BadAnswer
from solvers.interface import Solver


def program_backend(command: str) -> type[Solver]:
    """The backend of a `cmd:` spec."""
    words = command_words(command, "{n}")

    class Program(PlainQueensSolver):
        """A program of the user's."""

        def answer(self, n: int) -> Any:
            return _run([word.replace("{n}", str(n)) for word in words])

    return Program


def _run(words: list[str]) -> Any:
    with ProgramRun(words) as program:
        last = deque(filter(bytes.strip, program.output), maxlen=1)
        if code := program.exit_code():
            raise program.failure(f"ended with code {code}")
    if not last:
        raise BadAnswer(f"{shlex.join(words)} printed nothing")
    try:
        return json.loads(last[0])
    except ValueError:
        line = last[0].decode(errors="replace").strip()[:80]
        raise BadAnswer(f"its last line of output, {line!r}, is neither a count nor a JSON list") from None

"""The command line of an outside program: its placeholders, and which of its words names the solver."""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import PurePath
from typing import ClassVar

_VALUE = r"""(?: [^{}|;$'"] | \{\w+\} )*"""  # it may hold a placeholder, but nothing that marks a script
# One backend for each value. A shell's own braces are no choice: ${x|y}, or { a | b; }.
CHOICE = re.compile(rf"(?<!\$) \{{ (?!\s) ( {_VALUE} (?: \| {_VALUE} )+ ) \}}", re.VERBOSE)
NO_LIMIT = 1_000_000  # seconds, for {timeout} when there is no limit. In milliseconds it still fits in 32 bits

# Interpreters, whose script need not be executable, and wrappers whose flags may stand right before the program.
# Any other wrapper needs no entry. A version may follow the name, as in python3.11.
_LAUNCHERS = {
    *("python", "pypy", "java", "node", "nodejs", "deno", "perl", "ruby", "julia", "lua", "php", "swipl", "Rscript"),
    *("dotnet", "mono", "uv", "uvx", "npx", "sh", "bash", "dash", "ksh", "zsh"),
    *("env", "exec", "time", "timeout", "nice", "stdbuf", "taskset", "numactl"),
}
_LAUNCHER_ARGUMENT = re.compile(
    r"""
      -.*               # a flag
    | [0-9.,-]+[smhd]?  # a number, a list of processors or a time
    | \w+=.*            # a variable for the environment
    | .*\{\w+\}.*       # a word with a placeholder
    | run               # as in "uv run"
    |                   # an empty word
    """,
    re.VERBOSE | re.DOTALL,
)
_INSTANCE = re.compile(r"\{(file|n|grid|word)\}|\$\{?[0-9@*]")  # where a command is given its instance


class CommandLine:
    """The part of a backend that has a command line. The harness sets `seed`, `threads` and `timeout` for each run."""

    words: ClassVar[Sequence[str]]
    seed: int = 0
    threads: int = 1
    timeout: float | None = None  # seconds

    def given(self) -> set[str]:
        """Which of "seed", "threads" and "timeout" reach the program. A backend that passes one by a flag adds it."""
        return {name for name in ("seed", "threads", "timeout") if any(f"{{{name}}}" in word for word in self.words)}

    def filled_words(self) -> list[str]:
        """Its words, with {seed}, {threads} and {timeout} filled in."""
        seconds = f"{self.timeout or NO_LIMIT:f}".rstrip("0").rstrip(".")  # many programs refuse 5.0
        words = list(self.words)
        for name, value in (("seed", self.seed), ("threads", self.threads), ("timeout", seconds)):
            words = [word.replace(f"{{{name}}}", str(value)) for word in words]
        return words


def program_in(
    words: Sequence[str],
    is_file: Callable[[str], bool] = lambda word: False,
    is_executable: Callable[[str], bool] = lambda word: False,
) -> str | None:
    """The word of a command line that names the solver: in `timeout 5 java -jar A.jar -s=all`, it is A.jar.

    That is the first file after any launchers. If no word is known to be a file, it is the first that could be.
    A program that is handed another program before the instance is taken for a wrapper of that one.
    """
    candidates: list[str] = []
    launcher = ""
    for place, (before, word) in enumerate(pairwise(["", *words])):
        if _is_launcher(word):
            launcher = word
        elif before == "-m" and "py" in launcher:
            return word
        elif launcher.endswith("sh") and re.fullmatch("-[a-z]*c", before):
            with suppress(ValueError):
                return _program_in_script(word, is_file, is_executable) or word
        elif before in ("-cp", "-classpath"):
            if is_file(jar := word.split(os.pathsep)[0]):
                return jar
        elif not launcher or (is_file(word) and not _LAUNCHER_ARGUMENT.fullmatch(word)):
            return program_in(_wrapped(words[place:], is_executable), is_file, is_executable) or word
        elif not _LAUNCHER_ARGUMENT.fullmatch(word):
            candidates.append(word)
    return candidates[0] if candidates else None


def _is_launcher(word: str) -> bool:
    return PurePath(word).name.rstrip("0123456789.") in _LAUNCHERS


def _wrapped(words: Sequence[str], is_executable: Callable[[str], bool]) -> Sequence[str]:
    """The command within this one, if there is one. A flag's value is none, though "stat" in `-mode stat` exists."""
    for place, (before, word) in enumerate(pairwise(words), start=1):
        if _INSTANCE.search(word):
            break
        is_value = re.fullmatch(r"--?[A-Za-z][\w-]*", before) and os.sep not in word
        if not is_value and is_executable(word):
            return words[place:]
    return []


def _program_in_script(script: str, is_file: Callable[[str], bool], is_executable: Callable[[str], bool]) -> str | None:
    """The solver in the text after `sh -c`: in the first command that is given the instance, or else in the last."""
    lexer = shlex.shlex(script, posix=True, punctuation_chars=";&|()")
    lexer.whitespace_split = True
    commands: list[list[str]] = [[]]
    for word in lexer:
        if word.strip(";&|()") and word not in ("{", "}"):
            commands[-1].append(word)
        else:
            commands.append([])

    folder = ""  # where the script has gone with cd, ending in a slash

    def located(word: str) -> str:
        path = word if word.startswith(os.sep) else folder + word
        return path if os.sep in word or is_file(path) else word

    program = None
    for command in filter(None, commands):
        if command[0] == "cd":
            folder = f"{PurePath(folder, command[-1])}{os.sep}"
        elif command[0] not in ("cat", "echo"):  # these only feed the solver
            program = program_in(["exec", *map(located, command)], is_file, is_executable)
            if any(map(_INSTANCE.search, command)):
                break
    return program

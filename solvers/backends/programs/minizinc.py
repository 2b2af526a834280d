"""The protocol minizinc:SOLVER FLAG, for any solver that MiniZinc knows.

MiniZinc compiles the model with that solver's own library, runs the solver, and prints as a FlatZinc solver does.
"""

import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from solvers.backends.programs.base import Program
from solvers.backends.programs.flatzinc import LONGEST_COMPLAINT, FlatZincProgram, FlatZincSearch, WrittenSearch
from solvers.backends.programs.minizinc_solvers import Configuration, configuration_of
from solvers.backends.programs.process import FileContent, ProgramRun, split_command
from solvers.errors import BadAnswer, InputError, Unsupported
from solvers.flat.model import FlatModel
from solvers.formats.files import read_bytes
from solvers.formats.instance import is_minizinc
from solvers.formats.minizinc.compiler import PROGRAM, Compiler, compiler_for, first_error
from solvers.formats.minizinc.editing import restart_in, without_objective, without_restarts
from solvers.formats.minizinc.writer import MiniZincWriting
from solvers.interface import Search, Solver, expects_many, taking
from solvers.losses import HINT_FOLLOWED
from solvers.problem import Problem, Solution
from solvers.stopwatch import count_as_building
from solvers.unread import UnreadProblem

if TYPE_CHECKING:
    from solvers.formats.minizinc.reader import MiniZincModel
    from solvers.formats.minizinc.unread import UnreadMiniZinc

# Each setting has the standard flag that a configuration declares, and then its other spellings.
_FLAGS = {
    "seed": ("-r", "--seed", "--random-seed"),
    "threads": ("-p", "--parallel"),
    "timeout": ("-t", "--time-limit", "--solver-time-limit"),
}
# Chuffed takes the seed 0 to mean a random one, and such a run could not be repeated. It gets this seed in its place.
_FOR_SEED_ZERO = {"chuffed": 2**31 - 2}
_FREE_SEARCH = ("-f", "--free-search")
_LONGEST_LIMIT = 2**31 - 1  # milliseconds
_NO_BOUND = 1e15  # a solver that works in floats prints some huge number while it has no bound
_OLD_LIBRARY = (
    'A library that is older than MiniZinc, such as that of Gecode 6.2, fails on include "globals.mzn": '
    "include the file of each global constraint instead"
)
_COMPILE_TIME = re.compile(rb"^%%%mzn-stat: flatTime=([0-9.e+-]+)", re.MULTILINE)
_BOUND = re.compile(rb"^%%%mzn-stat:? *objectiveBound *= *(\S+)", re.MULTILINE)
_LIBRARY_WARNING = re.compile(r"^Warning: included file .* overrides a global constraint.*\n*", re.MULTILINE)
_COMMENT_OR_STRING = re.compile(rb'^%.*|"(?:\\.|[^"\\\n])*"', re.MULTILINE)
_SIGNIFICANT = re.compile(rb"[ %=-]")  # to the reader of FlatZinc output


class MiniZincProgram(FlatZincProgram):
    """A solver that MiniZinc runs, with the solver's own global constraints."""

    takes = MiniZincWriting.takes
    runs_unread = (".mzn", ".fzn")
    configuration: ClassVar[Configuration]

    @classmethod
    def running(cls, command: str) -> type[Solver]:
        """`command` is a solver and any flags. Raises InputError if MiniZinc is missing, or cannot run that solver."""
        solver, *flags = cls.words_of(command)
        configuration = configuration_of(solver)
        if configuration.lack:
            raise InputError(f"MiniZinc's solver {configuration.id} cannot be run: {configuration.lack}")
        # MiniZinc drops this flag for a solver that does not declare it, and the search is then not free.
        is_free = "-f" in configuration.flags and any(flag in _FREE_SEARCH for flag in flags)
        flags = [flag for flag in flags if flag not in _FREE_SEARCH]
        if is_free:
            flags.append("-f")
        members = {
            "words": [PROGRAM, "--solver", solver, *flags],
            "configuration": configuration,
            "tasks": configuration.tasks,
            "__doc__": configuration.summary,
            "__module__": cls.__module__,
        }
        return type(cls.__name__, (cls,), members)

    @classmethod
    def words_of(cls, command: str) -> list[str]:
        words = split_command(command)
        if not words or words[0].startswith("-"):
            raise InputError("name a solver first, as in minizinc:gecode; cpbench backends lists them")
        if any("{file}" in word for word in words):
            raise InputError(f"the command {command!r} needs no {{file}}: MiniZinc gets its files last")
        return words

    @property
    def _solver_name(self) -> str:
        return self.configuration.id.rpartition(".")[2]

    def given(self) -> set[str]:
        return super().given() | set(self._standard_flags())

    def _standard_flags(self) -> dict[str, list[str]]:
        """The words for each setting that the solver declares a flag for, unless the user has set it."""
        seed = self.seed or _FOR_SEED_ZERO.get(self._solver_name, 0)
        settings = {"seed": ["-r", str(seed)], "threads": ["-p", str(self.threads)]}
        if self.timeout is not None and 1000 * self.timeout < _LONGEST_LIMIT:
            # MiniZinc takes off the time that it compiled for, and passes the rest on as -t.
            settings["timeout"] = ["--time-limit", str(math.ceil(1000 * self.timeout))]
        typed = {word.partition("=")[0] for word in self.words}
        return {
            name: words
            for name, words in settings.items()
            if _FLAGS[name][0] in self.configuration.flags and typed.isdisjoint(_FLAGS[name])
        }

    def program(self, suffix: str = ".fzn") -> Program:
        words = self.filled_words()
        for flag in self._standard_flags().values():
            words += flag
        return _Driver(words, suffix, self.configuration)

    def _on_own_file(self, problem: Problem, optimize: bool) -> Search | None:
        if is_minizinc(problem):
            return _ModelSearch(self.program(), problem, optimize)
        return super()._on_own_file(problem, optimize)

    def written_search(self, model: FlatModel) -> WrittenSearch:
        return _TranslatedSearch(self.program(".mzn"), model)


class _Inputs(list[str]):
    """The words that name a model and its data, in place of the lines of a file that is to be written."""


class _Driver(Program):
    """The program minizinc, as one search uses it."""

    def __init__(self, words: Sequence[str], suffix: str, configuration: Configuration) -> None:
        super().__init__(words, suffix)
        self.configuration = configuration
        self.flags_to_improve = [flag for flag in ("-a", "-i") if flag in configuration.flags][:1]

    def run(self, instance: FileContent, *more_words: str) -> ProgramRun:
        if "-a" in more_words and "-a" not in self.configuration.flags:
            raise Unsupported("finds one solution and cannot list them all: its configuration has no -a")
        if isinstance(instance, _Inputs):
            flags = [word for word in more_words if word != "{file}"]
            return _DriverRun(self, [*self.words, *flags, *instance], None, self._suffix)
        return _DriverRun(self, [*self.words, *more_words], instance, self._suffix)


class _DriverRun(ProgramRun):
    """It notes the time of compiling and each bound as they are printed, so that a run which is stopped has them."""

    def __init__(self, driver: _Driver, words: Sequence[str], instance: FileContent | None, suffix: str) -> None:
        super().__init__(words, instance, suffix)
        self._driver = driver
        self._has_compiled = False

    def batches_of_lines(self, pause: float = 0.0) -> Iterator[bytes]:
        for lines in super().batches_of_lines(pause):
            if not self._has_compiled and (seconds := _COMPILE_TIME.search(lines)):
                self._has_compiled = True
                count_as_building(float(seconds[1]))
            for bound in _BOUND.findall(lines):
                with suppress(ValueError):
                    if abs(float(bound)) < _NO_BOUND:
                        self._driver.bound = float(bound)
            yield _COMMENT_OR_STRING.sub(_escaped, lines)

    def complaint(self, length: int = 2000) -> str:
        """Without the warnings about a solver's old library, of which there can be dozens."""
        return _LIBRARY_WARNING.sub("", super().complaint(LONGEST_COMPLAINT))[-length:]

    def failure(self, what: str) -> Exception:
        """Until the model is compiled the solver has not started, so it is not to blame."""
        said = self.complaint(LONGEST_COMPLAINT)
        if flag := re.search(r"Unrecognized option or bad format `(.*)'", said):
            return InputError(f"neither MiniZinc nor {self._driver.configuration.id} takes the flag {flag[1]}")
        cause = first_error(said)
        if self._has_compiled or not cause:
            return super().failure(what)
        cause = cause.partition(" Cannot use the following")[0]
        if cause.startswith("type error") and "/std/" in said:
            cause += f". {_OLD_LIBRARY}"
        return Unsupported(f"cannot take this model, since MiniZinc fails with that solver's library: {cause}")


def _escaped(found: re.Match[bytes]) -> bytes:
    """The same JSON string, with nothing in it that looks like a space, a comment or a status."""
    if found[0].startswith(b"%"):
        return found[0]
    return _SIGNIFICANT.sub(lambda character: b"\\u%04x" % ord(character[0]), found[0])


class _ModelSearch(FlatZincSearch):
    """MiniZinc gets the user's own model and data.

    To count or to list, it gets a copy of the model if that has an objective or restarts, which must be taken out.
    """

    projects = True
    _compiler: Compiler  # while the search runs

    def __init__(self, program: Program, problem: "MiniZincModel | UnreadMiniZinc", optimizes: bool) -> None:
        program.words = [*program.words, "--output-mode", "json"]
        if optimizes:
            program.words.append("--output-objective")
        super().__init__(program, [], optimizes)
        self._problem = problem
        self.maximizes = problem.sense == "maximize"
        if isinstance(problem, UnreadProblem):
            self.restart = restart_in(read_bytes(problem.files[0]))
        else:
            self.domains = [variable.values for variable in problem.outputs]
            self.restart = problem.restarts.name if problem.restarts else None
            if problem.has_hint:
                self.statistics[HINT_FOLLOWED] = "-f" not in program.words

    def count(self, limit: int | None = None) -> int:
        with compiler_for(self._problem.files) as self._compiler:
            if not isinstance(self._problem, UnreadProblem):
                return super().count(limit)
            with taking(self._listed_without(set()), limit) as solutions:
                return sum(1 for _ in solutions)

    def solutions(self) -> Iterator[Solution]:
        """MiniZinc runs only once, if the harness says whether it wants more than the first solution."""
        with compiler_for(self._problem.files) as self._compiler:
            if expects_many(self) and not self._optimizes:
                yield from self._listed_without(set())
            else:
                yield from super().solutions()

    def file_to_solve(self) -> _Inputs:
        return self._inputs(keeps_restarts=True)

    def file_to_list(self) -> _Inputs:
        return self._inputs(keeps_restarts=False)

    def _inputs(self, keeps_restarts: bool) -> _Inputs:
        model, *rest = self._compiler.inputs()
        original = text = Path(model).read_bytes()
        if self._problem.sense and not self._optimizes:
            text = without_objective(text)
        if self.restart and not keeps_restarts:
            text = without_restarts(text)
        if text == original:
            return _Inputs([model, *rest])
        copy = self._compiler.folder / "cpbench-copy.mzn"
        copy.write_bytes(text)
        return _Inputs([str(copy), *rest, "-I", str(self._problem.files[0].parent)])

    def listed_values(self, solution: bytes) -> Solution:
        _, brace, rest = solution.partition(b"{")  # the model's own tracing may come first
        try:
            printed = json.loads(brace + rest, strict=False)
        except ValueError:
            raise BadAnswer(f"it printed a solution that is not JSON: {solution[:80]!r}") from None
        return self._problem.solution_from(printed)


class _TranslatedSearch(WrittenSearch):
    """MiniZinc gets a model that is written with the standard global constraints."""

    def __init__(self, program: Program, model: FlatModel) -> None:
        super().__init__(program, model)
        self._writing = MiniZincWriting(model)

    def _file(self, shown: Sequence[int], restarts: bool = False) -> Iterable[str]:
        return self._writing.lines(shown, restarts=restarts)

"""What every outside program shares, whichever protocol it speaks."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence, Sized
from decimal import Decimal
from typing import Any, ClassVar

from solvers.backends.programs.command_line import CommandLine
from solvers.backends.programs.process import FileContent, ProgramRun, command_words
from solvers.errors import BadAnswer, InputError
from solvers.flat.model import FlatModel
from solvers.flat.overflow import MustFit, largest_reach, require_within
from solvers.formats.instance import source_of
from solvers.interface import Search, Solver
from solvers.problem import Problem
from solvers.search.general import GeneralSolver
from solvers.search.statistics import Statistic, add_statistics


class Program:
    """A program as one search uses it. The search may run it several times."""

    flags_to_improve: Sequence[str] = ("-a",)  # with these, a FlatZinc solver prints each better solution

    def __init__(self, words: Sequence[str], suffix: str) -> None:
        self.words = words
        self.statistics: dict[str, Any] = {}  # the search takes these as its own
        self.bound: float | None = None  # on the objective of its file, if it has printed one
        self._suffix = suffix

    def run(self, instance: FileContent, *more_words: str) -> ProgramRun:
        """One run on a file with this content. It starts when its `with` block is entered."""
        return ProgramRun([*self.words, *more_words], instance, self._suffix)

    def add_counters(self, counters: Mapping[str, Statistic]) -> None:
        """Add the counters that one run printed to those of the runs before it."""
        add_statistics(self.statistics, counters)


class ProgramSolver(CommandLine, GeneralSolver):
    """A backend that runs a program on a file. A protocol writes `search_of_file` and `search_of_model`.

    A problem that was read from a file in the program's own format reaches it as that file. Any other problem is
    flattened, checked for overflow and written for it.
    """

    lists_domains = False
    suffix: ClassVar[str]  # of the file that it reads
    own_format: ClassVar[str | None] = None  # the format of the files that reach it as they are
    largest_integer: ClassVar[int | None] = None  # None if no number of the model is written as a number
    must_fit: ClassVar[MustFit] = MustFit.SUMS

    @classmethod
    def running(cls, command: str) -> type[Solver]:
        """The backend that runs this command line. Raises InputError if the command line cannot be used."""
        members = {"words": cls.words_of(command), "__doc__": cls.__doc__, "__module__": cls.__module__}
        return type(cls.__name__, (cls,), members)

    @classmethod
    def words_of(cls, command: str) -> list[str]:
        """The words of a user's command line, checked against what the protocol needs."""
        if "{file}" not in command:
            raise InputError(f"the command {command!r} needs {{file}} where the instance file's name goes")
        return command_words(command)

    def program(self) -> Program:
        """The program for a new search, with its whole command line but for the file's name."""
        return Program(self.filled_words(), self.suffix)

    @abstractmethod
    def search_of_file(self, problem: Problem, data: bytes, optimize: bool) -> Search | None:
        """A search on `data`, the file that the problem was read from; or None, to have the problem translated."""

    @abstractmethod
    def search_of_model(self, model: FlatModel) -> Search:
        """A search on a file that is written for the model. It optimises if the model has a cost."""

    def prepare(self, problem: Problem) -> Search:
        return self._on_own_file(problem, optimize=False) or super().prepare(problem)

    def prepare_to_optimize(self, problem: Problem) -> Search:
        return self._on_own_file(problem, optimize=True) or super().prepare_to_optimize(problem)

    def translate(self, model: FlatModel) -> Search:
        if self.largest_integer is not None:
            require_within(self.largest_integer, largest_reach(model, self.must_fit))
        return self.search_of_model(model)

    def translate_to_optimize(self, model: FlatModel) -> Search:
        return self.translate(model)

    def _on_own_file(self, problem: Problem, optimize: bool) -> Search | None:
        if self.own_format is None or (data := source_of(problem, self.own_format)) is None:
            return None
        return self.search_of_file(problem, data, optimize)


def possible_count(count: int, domains: Iterable[Sized]) -> int:
    """The count that a program claims. Raises BadAnswer if variables with these domains cannot have so many."""
    if count < 0:
        raise BadAnswer("its count is negative")
    assignments = 1
    for size in sorted(map(len, domains)):
        assignments *= size
        if assignments >= count:
            break
    if count > assignments:
        raise BadAnswer(f"its count is {_briefly(count)}, but there are only {_briefly(assignments)} assignments")
    return count


def _briefly(number: int) -> str:
    if number < 10**30:
        return f"{number:,}"
    return f"about {Decimal(number):.3e}"

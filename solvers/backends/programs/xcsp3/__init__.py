"""The protocol xcsp3:, for any solver that reads XCSP3 and answers as in the XCSP competitions.

instances.py  what the program is given, and how its solutions are read back
output.py     its lines
search.py     counting, listing and optimising from those
"""

from typing import ClassVar

from solvers.backends.programs.process import command_words
from solvers.backends.programs.xcsp3.instances import as_it_is, written
from solvers.backends.programs.xcsp3.search import Listing, Optimizing
from solvers.flat.model import FlatModel
from solvers.formats.xcsp3.variables import Xcsp3Model
from solvers.formats.xcsp3.writer import TAKES
from solvers.interface import Search, Solver
from solvers.problem import Problem, Solution
from solvers.search.general import GeneralSolver


class Xcsp3Program(GeneralSolver):
    """A program that reads XCSP3."""

    takes = TAKES
    lists_domains = False
    words: ClassVar[list[str]]

    def prepare(self, problem: Problem) -> Search:
        if not (isinstance(problem, Xcsp3Model) and problem.source):
            return super().prepare(problem)
        return Listing(self.words, as_it_is(problem, optimize=False), problem.decode)

    def prepare_to_optimize(self, problem: Problem) -> Search:
        if not (isinstance(problem, Xcsp3Model) and problem.source):
            return super().prepare_to_optimize(problem)
        sign = 1 if problem.sense == "minimize" else -1
        return Optimizing(self.words, as_it_is(problem, optimize=True), problem.decode, problem.objective_of, sign)

    def translate(self, model: FlatModel) -> Search:
        return Listing(self.words, written(model), tuple)

    def translate_to_optimize(self, model: FlatModel) -> Search:
        cost = model.cost
        assert cost

        def objective_of(values: Solution) -> int:
            return cost.as_stated(cost.of(values))

        return Optimizing(self.words, written(model), tuple, objective_of, cost.sign)

    def warm_up(self, problem: Problem) -> None:
        """Each run starts the program afresh, so nothing stays warm."""


def xcsp3_backend(command: str) -> type[Solver]:
    class Program(Xcsp3Program):
        """A program of the user's, which reads XCSP3."""

        words = command_words(command, "{file}")

    return Program

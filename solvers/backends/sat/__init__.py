"""Our own CNF encoding of a Model, solved by a SAT engine."""

from collections.abc import Iterator
from typing import ClassVar

from solvers.backends.sat.at_most_one import AtMostOne
from solvers.backends.sat.encoding import Encoding
from solvers.backends.sat.engines import Engine, assignments
from solvers.interface import Search, taking
from solvers.modelling.flat import FlatModel
from solvers.problem import Solution
from solvers.search.general import GeneralSolver
from solvers.search.splitting import Part, Split, SplitSearch
from solvers.validation import integer


class Sat(GeneralSolver):
    """A CNF encoding, with a choice of SAT engine and at-most-one encoding."""

    requires = ("pycosat", "python-sat")
    refused_options: ClassVar = {"prop_limit": "it ends the enumeration silently, so the count would be partial"}

    def __init__(self, engine: Engine = "pycosat", amo: AtMostOne = "pairwise", split: Split = "auto") -> None:
        self.engine, self.amo = engine, amo
        self.split: Split = split if split == "auto" else integer(split, "split", 0)

    def translate(self, model: FlatModel) -> Search:
        return SatSearch(model, self)


class SatSearch(SplitSearch):
    patience = 300

    def __init__(self, model: FlatModel, solver: Sat) -> None:
        super().__init__(model, solver.split)
        self.engine = solver.engine
        self.encoding = Encoding(model, solver.amo)
        self.tally(variables=self.encoding.cnf.variables, clauses=len(self.encoding.cnf.clauses))

    def solutions_in(self, part: Part) -> Iterator[Solution]:
        encoding = self.encoding
        clauses = [
            *([encoding.literals[variable][value]] for variable, value in part.fixed.items()),
            *encoding.cnf.clauses,
            *map(encoding.excluding, part.known),
        ]
        with taking(assignments(self.engine, clauses, encoding.primaries, self.tally)) as found:
            yield from map(encoding.decode, found)

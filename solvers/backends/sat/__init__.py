"""Our own CNF encoding of a Model, solved by a SAT engine.

cnf.py       clauses, gates, and five encodings of at-most-one
numbers.py   three ways to write a number, and which one each variable gets
sums.py      totalizers and adders
encoding.py  each kind of constraint
engines.py   the SAT engines, which search.py drives
dimacs.py    the formula as a file
"""

from typing import ClassVar

from solvers.backends.sat.cnf import AtMostOne
from solvers.backends.sat.encoding import TAKES, Encoding
from solvers.backends.sat.engines import Engine, session_on
from solvers.backends.sat.search import SatDescent, SatSearch
from solvers.flat import FlatModel
from solvers.interface import Search
from solvers.search.general import LARGEST_MODEL, GeneralSolver
from solvers.search.splitting import Split
from solvers.validation import integer


class Sat(GeneralSolver):
    """A CNF encoding, with a choice of SAT engine and at-most-one encoding."""

    requires = ("pycosat", "python-sat")
    refused_options: ClassVar = {"prop_limit": "it ends the enumeration silently, so the count would be partial"}
    scope = f"any model, and any puzzle whose model has at most {LARGEST_MODEL:,} values"
    lists_domains = False
    takes = TAKES

    def __init__(self, engine: Engine = "pycosat", amo: AtMostOne = "pairwise", split: Split = "auto") -> None:
        self.engine = engine
        self.amo = amo
        self.split: Split = split if split == "auto" else integer(split, "split", 0)

    def translate(self, model: FlatModel) -> Search:
        return SatSearch(model, Encoding(model, self.amo), self.engine, self.split)

    def translate_to_optimize(self, model: FlatModel) -> Search:
        return SatDescent(model, Encoding(model, self.amo), session_on(self.engine))

"""The model counter Ganak, through pyganak, on the CNF encoding of `sat`."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from solvers.backends.sat.cnf import AtMostOne
from solvers.backends.sat.encoding import TAKES, Encoding
from solvers.flat import FlatModel
from solvers.interface import Search
from solvers.problem import Problem
from solvers.search.general import LARGEST_MODEL, GeneralSolver
from solvers.validation import integer

_STANDARD_OUTPUT = 1


class Ganak(GeneralSolver):
    """The model counter Ganak, which counts solutions without visiting them."""

    tasks = ("count",)
    requires = ("pyganak",)
    modules = ("pyganak",)
    scope = f"any model, and any puzzle whose model has at most {LARGEST_MODEL:,} values, but not up to symmetry"
    caveat = "has a probabilistic cache, which knows subformulas by hashes: there is a tiny chance of a wrong count"
    lists_domains = False
    takes = TAKES

    def __init__(self, amo: AtMostOne = "pairwise", seed: int = 0) -> None:
        self.amo = amo
        self.seed = integer(seed, "seed", 0)

    def supports(self, problem: Problem) -> bool:
        return not problem.drops_solutions and super().supports(problem)

    def translate(self, model: FlatModel) -> Search:
        return _GanakSearch(model, Encoding(model, self.amo), self.seed)


class _GanakSearch(Search):
    projects = True

    def __init__(self, model: FlatModel, encoding: Encoding, seed: int) -> None:
        import pyganak

        cnf = encoding.cnf
        self._counter = pyganak.Counter(seed=seed % 2**31)
        self._counter.new_vars(cnf.variables)  # it would not know of those after the last that is in a clause
        self._counter.add_clauses(cnf.clauses)
        if model.hides_choices:
            self._counter.set_sampling_set(encoding.variables_of(model.outputs))
        self.statistics.update(variables=cnf.variables, clauses=len(cnf.clauses))

    def count(self, limit: int | None = None) -> int:
        with _silenced():
            count: int = self._counter.count()
        return count if limit is None else min(count, limit)


@contextmanager
def _silenced() -> Iterator[None]:
    """Ganak writes notes to standard output, however quiet it is told to be."""
    flush = ctypes.CDLL(None).fflush
    flush(None)
    saved = os.dup(_STANDARD_OUTPUT)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), _STANDARD_OUTPUT)
        yield
    finally:
        flush(None)
        os.dup2(saved, _STANDARD_OUTPUT)
        os.close(saved)

"""OR-Tools CP-SAT: encoding.py translates the Model, search.py drives the solver."""

from typing import ClassVar

from solvers.interface import Search
from solvers.modelling.flat import FlatModel
from solvers.search.cores import thread_count
from solvers.search.general import GeneralSolver
from solvers.search.splitting import Split
from solvers.validation import integer

_SHARED_SEARCH = "several workers on one enumeration lose and repeat solutions; use threads"
_PARTIAL = "the count would be partial; use --timeout or --limit"


class CpSat(GeneralSolver):
    """OR-Tools CP-SAT."""

    requires = ("ortools",)
    refused_options: ClassVar = {
        "workers": _SHARED_SEARCH,
        "num_workers": _SHARED_SEARCH,
        "num_search_workers": _SHARED_SEARCH,
        "keep_all_feasible_solutions_in_presolve": "without it, presolve removes solutions",
        "enumerate_all_solutions": "counting needs it",
        "max_time_in_seconds": _PARTIAL,
        "stop_after_first_solution": _PARTIAL,
    }

    def __init__(self, tuned: bool = True, split: Split = "auto", threads: int | None = 1, seed: int = 0) -> None:
        """`tuned=False` is the tutorial's way: integer variables, default parameters and one search."""
        self.tuned, self.threads, self.seed = tuned, thread_count(threads), integer(seed, "seed", 0)
        self.split: Split = integer(split, "split", 0) if split != "auto" else "auto" if tuned else 0

    def translate(self, model: FlatModel) -> Search:
        from solvers.backends.cpsat.search import CpSatSearch

        return CpSatSearch(model, self.tuned, self.split, self.threads, self.seed)

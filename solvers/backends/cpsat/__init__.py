"""OR-Tools CP-SAT. encoding.py translates a model, and search.py runs the solver."""

from typing import ClassVar

import solvers.flat as flat
from solvers.flat import FlatModel
from solvers.interface import Search
from solvers.search.cores import thread_count
from solvers.search.general import LARGEST_MODEL, GeneralSolver
from solvers.search.splitting import Split
from solvers.validation import integer

_SHARED_SEARCH = "several workers on one enumeration lose and repeat solutions; use threads"
_PARTIAL = "the count would be partial; use --timeout or --limit"


class CpSat(GeneralSolver):
    """OR-Tools CP-SAT."""

    requires = ("ortools",)
    scope = f"any model, and any puzzle whose model has at most {LARGEST_MODEL:,} values"
    lists_domains = False
    takes = (
        flat.Absolute,
        flat.AllDifferent,
        flat.Circuit,
        flat.Cumulative,
        flat.Element,
        flat.ForbiddenTable,
        flat.Inverse,
        flat.Maximum,
        flat.Minimum,
        flat.NoOverlap,
        flat.Regular,
    )
    refused_options: ClassVar = {
        "workers": _SHARED_SEARCH,
        "num_workers": _SHARED_SEARCH,
        "num_search_workers": _SHARED_SEARCH,
        "keep_all_feasible_solutions_in_presolve": "without it, presolve removes solutions",
        "enumerate_all_solutions": "counting needs it",
        "max_time_in_seconds": _PARTIAL,
        "stop_after_first_solution": _PARTIAL,
    }

    def __init__(
        self, tuned: bool = True, split: Split = "auto", threads: int | None = 1, seed: int = 0, hint: bool = False
    ) -> None:
        """`tuned=False` is the tutorial's way: integer variables, default parameters and one search.

        With `hint`, it follows the model's search hint in place of its own search.
        """
        self.tuned = tuned
        self.threads = thread_count(threads)
        self.seed = integer(seed, "seed", 0)
        self.hint = hint
        self.split: Split = "auto" if tuned else 0
        if split != "auto":
            self.split = integer(split, "split", 0)

    def translate(self, model: FlatModel) -> Search:
        from solvers.backends.cpsat.search import CpSatSearch

        return CpSatSearch(model, self)

    def translate_to_optimize(self, model: FlatModel) -> Search:
        from solvers.backends.cpsat.search import CpSatOptimum

        return CpSatOptimum(model, self)

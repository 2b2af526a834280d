"""OR-Tools CP-SAT. encoding.py translates a model, and search.py runs the solver."""

from typing import Any

import solvers.flat as flat
from solvers.backends.cpsat.parameters import REFUSED, checked
from solvers.errors import InputError
from solvers.flat import FlatModel
from solvers.flat.repertoire import Repertoire
from solvers.interface import Search
from solvers.search.cores import thread_count
from solvers.search.general import GLOBALS, LARGEST_MODEL, GeneralSolver
from solvers.search.splitting import Split
from solvers.validation import integer


class CpSat(GeneralSolver):
    """OR-Tools CP-SAT."""

    requires = ("ortools",)
    scope = f"any model, and any puzzle whose model has at most {LARGEST_MODEL:,} values"
    lists_domains = False
    takes = GLOBALS - {flat.LexLess}
    refused_options = REFUSED
    _has_more_options = True

    def __init__(
        self,
        tuned: bool = True,
        split: Split = "auto",
        threads: int | None = 1,
        seed: int = 0,
        hint: bool = False,
        **own: Any,
    ) -> None:
        """`tuned=False` is the tutorial's way: integer variables, default parameters and one search.

        With `hint`, it follows the model's search hint in place of its own search. Any other keyword is one of
        CP-SAT's `own` parameters. Raises InputError for one that is unknown, or could make an answer partial or wrong.
        """
        self.tuned = tuned
        self.threads = thread_count(threads)
        self.parameters = checked(own, ["tuned", "split", "threads", "seed", "hint"]) if own else {}
        self.seed = integer(self.parameters.get("random_seed", seed), "seed", 0)
        if hint and "search_branching" in own:
            raise InputError("cpsat follows a hint by setting search_branching, so give only one of the two")
        self.hint = hint
        self.split: Split = "auto" if tuned else 0
        if split != "auto":
            self.split = integer(split, "split", 0)

    @property
    def options(self) -> dict[str, Any]:
        return super().options | self.parameters

    def _repertoire(self, model: FlatModel) -> Repertoire | None:
        if not self.hint:
            return None
        return Repertoire(orders=("anti-first-fail",), values=("split", "reverse-split", "split-random"))

    def translate(self, model: FlatModel) -> Search:
        from solvers.backends.cpsat.search import CpSatSearch

        return CpSatSearch(model, self)

    def translate_to_optimize(self, model: FlatModel) -> Search:
        from solvers.backends.cpsat.search import CpSatOptimum

        return CpSatOptimum(model, self)

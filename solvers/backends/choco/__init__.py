"""Choco, through pychoco. encoding.py translates a model, and search.py runs the solver."""

import sys

import psutil

import solvers.flat as flat
from solvers.errors import Unsupported
from solvers.flat.repertoire import Repertoire
from solvers.interface import Search
from solvers.modelling.hints import Order, Propagation
from solvers.search.general import GLOBALS
from solvers.search.propagating import USUAL_STRENGTHS, PropagatingSolver, is_wide

_RESERVED = 33 * 2**30  # bytes of address space: 32 GiB for its heap, and room for its code and threads


class Choco(PropagatingSolver):
    """The Choco solver: propagation and depth-first search."""

    requires = ("pychoco",)
    modules = ("pychoco",)
    keeps_threads = True
    bits = 30  # it takes differences in 32 bits, and ends the whole process if one overflows
    takes = GLOBALS

    def __init__(self, hint: bool = True) -> None:
        self.hint = hint

    def _repertoire(self, model: flat.FlatModel) -> Repertoire | None:
        """It has no restarts, since pychoco's methods for them raise TypeError."""
        if not self.hint:
            return None
        strengths: dict[type, tuple[Propagation, ...]] = USUAL_STRENGTHS | {flat.AllDifferent: ("bounds", "domain")}
        if any(is_wide(domain) for domain in model.domains if domain):  # such a domain can lose only its ends
            return Repertoire(("anti-first-fail",), propagation=strengths)
        orders: tuple[Order, ...] = ("anti-first-fail", "max-regret")
        if len(model.hints) == 1 and model.hints[0].values == "min":  # its dom/wdeg cannot be one stage of several
            orders += ("dom-w-deg",)
        return Repertoire(orders, ("median", "middle", "random"), propagation=strengths)

    def search_of(self, model: flat.FlatModel, optimize: bool) -> Search:
        _require_address_space()
        from solvers.backends.choco.search import ChocoOptimum, ChocoSearch

        kind = ChocoOptimum if optimize else ChocoSearch
        return kind(model, self.hint)


def _require_address_space() -> None:
    """Importing pychoco ends the whole process if it cannot reserve its heap."""
    if "pychoco" in sys.modules or not hasattr(psutil, "RLIMIT_AS"):
        return
    process = psutil.Process()
    limit, _ = process.rlimit(psutil.RLIMIT_AS)
    needed = process.memory_info().vms + _RESERVED
    if limit != psutil.RLIM_INFINITY and limit < needed:
        raise Unsupported(
            f"needs {needed / 2**30:.1f} GiB of address space to start, though it uses little of that, "
            f"and ulimit -v allows {limit / 2**30:.1f} GiB; raise that limit, or use another backend"
        )

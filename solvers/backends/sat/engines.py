"""The SAT engines, behind one function that enumerates a formula's models."""

from collections.abc import Callable, Iterator
from typing import Literal, TypeAlias

Engine: TypeAlias = Literal["pycosat", "cadical", "glucose", "minisat"]

_PYSAT_NAMES = {"cadical": "cadical195", "glucose": "glucose4", "minisat": "minisat22"}


def assignments(
    engine: Engine, clauses: list[list[int]], primaries: int, tally: Callable[..., None]
) -> Iterator[tuple[int, ...]]:
    """For each model, its true primary variables. The engine's counters go to `tally` at the end."""
    if not all(clauses):
        return
    if engine == "pycosat":
        import pycosat

        for model in pycosat.itersolve(clauses):
            yield tuple([literal for literal in model[:primaries] if literal > 0])
        return

    from pysat.solvers import Solver

    with Solver(name=_PYSAT_NAMES[engine], bootstrap_with=clauses) as solver:
        try:
            while solver.solve():
                chosen = tuple([literal for literal in solver.get_model()[:primaries] if literal > 0])
                yield chosen
                solver.add_clause([-literal for literal in chosen])
        finally:
            tally(**solver.accum_stats())

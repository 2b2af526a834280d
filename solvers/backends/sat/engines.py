"""The SAT engines, behind one function that enumerates a formula's models.

PySAT's plain `solve` is never called. It answers Ctrl-C by jumping out of a signal handler, which leaves the engine
broken, the signal blocked, and now and then the heap locked for good. The calls used here leave the signal to Python.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal, TypeAlias

Engine: TypeAlias = Literal["pycosat", "cadical", "glucose", "minisat"]

_PYSAT_CLASSES = {"cadical": "Cadical195", "glucose": "Glucose4", "minisat": "Minisat22"}
_BURST = 20_000  # conflicts, during which Ctrl-C must wait: under a second on most formulas
_NO_BUDGET = -1
_CADICAL_UNDECIDED = 0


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

    from pysat import solvers

    # The engine is freed with its last reference, which a thread that is still stopping may hold.
    solver = getattr(solvers, _PYSAT_CLASSES[engine])(bootstrap_with=clauses)
    solve = _solve_in_bursts if engine == "cadical" else _solve_until_interrupted
    try:
        while solve(solver):
            chosen = tuple([literal for literal in solver.get_model()[:primaries] if literal > 0])
            yield chosen
            solver.add_clause([-literal for literal in chosen])
    finally:
        tally(**solver.accum_stats())


def _solve_in_bursts(solver: Any) -> bool:
    """CaDiCaL cannot be interrupted, so it returns after each burst, and goes on with what it has learnt."""
    import pysolvers

    outcome = _CADICAL_UNDECIDED
    while outcome == _CADICAL_UNDECIDED:
        solver.conf_budget(_BURST)
        # This is `solve_limited`, less the signal handler, which the last argument switches off.
        outcome = pysolvers.cadical195_solve_lim(solver.cadical, [], 0)
    solver.status = outcome > 0
    return outcome > 0


def _solve_until_interrupted(solver: Any) -> bool:
    """A search that outlasts one burst goes on in a thread, and this one stays free to stop it."""
    solver.conf_budget(_BURST)
    satisfiable = solver.solve_limited(expect_interrupt=True)
    if satisfiable is None:
        solver.conf_budget(_NO_BUDGET)
        with ThreadPoolExecutor(1) as thread:
            try:
                satisfiable = thread.submit(solver.solve_limited, expect_interrupt=True).result()
            except BaseException:
                solver.interrupt()
                raise
    if satisfiable is None:
        raise RuntimeError("the SAT engine stopped without an answer")
    return bool(satisfiable)

"""The SAT engines, behind one interface.

PySAT's plain `solve` is never called. It answers Ctrl-C by jumping out of a signal handler, which leaves the engine
broken, the signal blocked, and now and then the heap locked for good. The calls used here leave the signal to Python.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal, TypeAlias

Engine: TypeAlias = Literal["pycosat", "cadical", "glucose", "minisat"]

_PYSAT_CLASSES = {"cadical": "Cadical195", "glucose": "Glucose4", "minisat": "Minisat22"}
_BURST = 20_000  # conflicts, during which Ctrl-C must wait: under a second on most formulas
_NO_BUDGET = -1
_CADICAL_UNDECIDED = 0


class Session(ABC):
    """One formula in one engine, which may be solved again after more clauses are added."""

    @abstractmethod
    def add(self, clauses: Iterable[list[int]]) -> None: ...

    @abstractmethod
    def solve(self, assumptions: Sequence[int] = ()) -> list[int] | None:
        """A model in which the assumptions are true, or None if there is none."""

    def counters(self) -> dict[str, int]:
        return {}


class _Pycosat(Session):
    """It keeps nothing between two calls."""

    def __init__(self) -> None:
        self._clauses: list[list[int]] = []

    def add(self, clauses: Iterable[list[int]]) -> None:
        self._clauses += clauses

    def solve(self, assumptions: Sequence[int] = ()) -> list[int] | None:
        import pycosat

        model = pycosat.solve([*self._clauses, *([literal] for literal in assumptions)])
        return None if model == "UNSAT" else list(model)


class _PySat(Session):
    """The engine is freed with its last reference, which a thread that is still stopping may hold."""

    def __init__(self, engine: Engine) -> None:
        from pysat import solvers

        self._solver = getattr(solvers, _PYSAT_CLASSES[engine])()
        self._solve = _solve_in_bursts if engine == "cadical" else _solve_until_interrupted
        self._has_empty_clause = False

    def add(self, clauses: Iterable[list[int]]) -> None:
        for clause in clauses:
            if clause:
                self._solver.add_clause(clause)
            else:
                self._has_empty_clause = True

    def solve(self, assumptions: Sequence[int] = ()) -> list[int] | None:
        if self._has_empty_clause or not self._solve(self._solver, list(assumptions)):
            return None
        model: list[int] = self._solver.get_model()
        return model

    def counters(self) -> dict[str, int]:
        return dict(self._solver.accum_stats())


class Cadical(_PySat):
    """The engine that can also say why a formula has no model."""

    def __init__(self) -> None:
        super().__init__("cadical")

    def core(self, assumptions: Sequence[int]) -> list[int]:
        """After `solve` has failed on these assumptions: those of them that its refutation used, in order."""
        import pysolvers

        if self._has_empty_clause:
            return []
        used = set(pysolvers.cadical195_core(self._solver.cadical, list(assumptions)) or ())
        return [literal for literal in assumptions if literal in used]

    @classmethod
    def refute(cls, clauses: Iterable[list[int]], path: Path) -> bool:
        """Whether the clauses, none of them empty, have no model. If so, the file has a DRAT proof, as text."""
        import pysolvers

        engine = cls()
        solver = engine._solver
        # PySAT's own `with_proof` writes binary, and turns it into text in Python, which takes longer than solving.
        solver.configure({"binary": 0})
        with path.open("w+b") as solver.prfile:
            stream = pysolvers.cadical195_tracepr(solver.cadical, solver.prfile)
            engine.add(clauses)
            is_refuted = engine.solve() is None
            pysolvers.flushpr(stream)
            solver.delete()
        return is_refuted


def session_on(engine: Engine) -> Session:
    return _Pycosat() if engine == "pycosat" else _PySat(engine)


def all_models(clauses: list[list[int]]) -> Iterator[list[int]]:
    """pycosat's own enumeration, which keeps what it learns but blocks each model on all the variables."""
    import pycosat

    yield from pycosat.itersolve(clauses)


def _solve_in_bursts(solver: Any, assumptions: list[int]) -> bool:
    """CaDiCaL cannot be interrupted, so it returns after each burst, and goes on with what it has learnt."""
    import pysolvers

    outcome = _CADICAL_UNDECIDED
    while outcome == _CADICAL_UNDECIDED:
        solver.conf_budget(_BURST)
        # This is `solve_limited`, less the signal handler, which the last argument switches off.
        outcome = pysolvers.cadical195_solve_lim(solver.cadical, assumptions, 0)
    solver.status = outcome > 0
    return outcome > 0


def _solve_until_interrupted(solver: Any, assumptions: list[int]) -> bool:
    """A search that outlasts one burst goes on in a thread, and this one stays free to stop it."""
    solver.conf_budget(_BURST)
    satisfiable = solver.solve_limited(assumptions, expect_interrupt=True)
    if satisfiable is None:
        solver.conf_budget(_NO_BUDGET)
        with ThreadPoolExecutor(1) as thread:
            try:
                satisfiable = thread.submit(solver.solve_limited, assumptions, expect_interrupt=True).result()
            except BaseException:
                solver.interrupt()
                raise
    if satisfiable is None:
        raise RuntimeError("the SAT engine stopped without an answer")
    return bool(satisfiable)

"""A competition's scores: instances solved, PAR-2, the MiniZinc Challenge's Borda scores, and the virtual best.

Every backend is scored on every instance that any backend attempted. One that did not take an instance has no answer.
"""

from collections.abc import Sequence
from statistics import fmean, geometric_mean, median
from typing import NamedTuple

from experiments.analysis.summary import Cell, Row
from experiments.records import Case, is_better

TOTAL = "all"  # the family that has every instance


class Attempt(NamedTuple):
    """What one backend's runs on one instance are worth."""

    is_solved: bool  # when optimising, with a proof
    objective: int | None
    seconds: float  # the limit, unless it is solved

    @property
    def is_answer(self) -> bool:
        return self.is_solved or self.objective is not None

    @property
    def par2(self) -> float:
        return self.seconds if self.is_solved else 2 * self.seconds


class Score(NamedTuple):
    """How one backend did on a set of instances."""

    backend: str
    attempted: int
    solved: int
    par2: float
    borda: float
    borda_incomplete: float
    solved_alone: int  # the instances that the virtual best would not solve without it
    par2_saved: float  # how far the virtual best's PAR-2 would rise without it


def family_of(case: Case) -> str:
    """Its folder, or else its model or problem. No family has the name of the totals."""
    name = case.folder or case.family or case.problem
    return f"{name} (family)" if name == TOTAL else name


def contested(rows: Sequence[Row]) -> list[Row]:
    """The instances that count: those that some backend attempted."""
    return [row for row in rows if any(map(row.attempted_by, row.cells))]


def attempt_of(row: Row, backend: str) -> Attempt:
    """Repetitions give their median time and objective, and solve an instance only if they all finished."""
    limit = _limit_of(row)
    cell = row.cells.get(backend)
    if cell is None or cell.status == "error" or _is_withdrawn(row, cell):
        return Attempt(False, None, limit)
    if cell.finished and (not cell.blame_anywhere or _is_confirmed(row)):
        return Attempt(True, cell.objective, cell.seconds)
    return Attempt(False, cell.objective, limit)


def _limit_of(row: Row) -> float:
    return max(cell.limit for cell in row.cells.values())


def _is_withdrawn(row: Row, cell: Cell) -> bool:
    """Whether the backend, or the model that it was given, is wrong or disputed on this instance."""
    return bool(cell.blame or row.verdict.blame_of_formulation(row.formulation) or row.verdict.miscompiled_by)


def _is_confirmed(row: Row) -> bool:
    if row.verdict.verdict == "agree":
        return row.verdict.independent
    return row.verdict.upheld is not None


def _borda(row: Row, own: Attempt, rival: Attempt) -> float:
    """The share of one point that `own` takes. Stuckey and others, "The MiniZinc Challenge 2008-2013" (2014)."""
    if not own.is_answer:
        return 0.0
    if own.is_solved != rival.is_solved:
        return float(own.is_solved)
    if not _are_equal(row, own, rival):
        return _incomplete_borda(row, own, rival)
    if own.seconds == rival.seconds:  # both may be zero
        return 0.5
    return rival.seconds / (own.seconds + rival.seconds)


def _incomplete_borda(row: Row, own: Attempt, rival: Attempt) -> float:
    """As `_borda`, but neither proofs nor times count."""
    if not own.is_answer:
        return 0.0
    if not rival.is_answer:
        return 1.0
    if _are_equal(row, own, rival):
        return 0.5
    return float(is_better(own.objective, rival.objective, row.sense))


def _are_equal(row: Row, own: Attempt, rival: Attempt) -> bool:
    """Whether two answers are as good as each other, apart from any proof of an optimum."""
    if own.objective is None or rival.objective is None:
        return own.objective == rival.objective and own.is_answer == rival.is_answer
    return row.task.is_same(own.objective, rival.objective)


def _fastest(row: Row, attempts: Sequence[Attempt]) -> Attempt:
    solved = [attempt for attempt in attempts if attempt.is_solved]
    return min(solved, key=lambda attempt: attempt.seconds, default=Attempt(False, None, _limit_of(row)))


def virtual_best(rows: Sequence[Row]) -> list[Attempt]:
    """The fastest backend's attempt on each instance."""
    return [_fastest(row, [attempt_of(row, backend) for backend in row.cells]) for row in rows]


def scores_on(rows: Sequence[Row], backends: Sequence[str]) -> list[Score]:
    """Each backend's score against all the others, in the order given. There must be at least one instance."""
    attempts = [{backend: attempt_of(row, backend) for backend in backends} for row in rows]
    return [_score(backend, rows, attempts) for backend in backends]


def _score(backend: str, rows: Sequence[Row], attempts: Sequence[dict[str, Attempt]]) -> Score:
    borda = 0.0
    borda_incomplete = 0.0
    solved_alone = 0
    saved = 0.0
    for row, everyone in zip(rows, attempts, strict=True):
        own = everyone[backend]
        rivals = [attempt for name, attempt in everyone.items() if name != backend]
        borda += sum(_borda(row, own, rival) for rival in rivals)
        borda_incomplete += sum(_incomplete_borda(row, own, rival) for rival in rivals)
        without_it = _fastest(row, rivals)
        solved_alone += own.is_solved and not without_it.is_solved
        saved += max(0.0, without_it.par2 - own.par2)
    return Score(
        backend,
        attempted=sum(row.attempted_by(backend) for row in rows),
        solved=sum(everyone[backend].is_solved for everyone in attempts),
        par2=fmean(everyone[backend].par2 for everyone in attempts),
        borda=borda,
        borda_incomplete=borda_incomplete,
        solved_alone=solved_alone,
        par2_saved=saved / len(rows),
    )


def scores_by_family(rows: Sequence[Row], backends: Sequence[str]) -> dict[str, list[Score]]:
    """The scores on each family, and last the totals. It is empty if no instance was attempted."""
    families: dict[str, list[Row]] = {}
    for row in contested(rows):
        families.setdefault(family_of(row.case), []).append(row)
    if families:
        families[TOTAL] = contested(rows)
    return {family: scores_on(members, backends) for family, members in families.items()}


class RelativeTime(NamedTuple):
    """A backend's time as a multiple of the fastest on each instance: the geometric mean."""

    factor: float | None  # None if no instance gives a ratio
    is_lower_bound: bool
    omits_start_up: bool  # whether an instance was left out, because much of its time there was start-up


def relative_time(rows: Sequence[Row], backend: str) -> RelativeTime:
    """Over the instances that any backend solved, and on which this one finished or timed out."""
    ratios = []
    is_lower_bound = False
    omits_start_up = False
    for row in rows:
        cell = row.cells.get(backend)
        if cell is None or cell.blame_anywhere or row.fastest is None or _is_withdrawn(row, cell):
            continue
        best = row.cells[row.fastest]
        if cell is best:
            ratios.append(1.0)
        elif cell.is_mostly_start_up:
            omits_start_up = True
        elif cell.finished or cell.status == "timeout":
            ratios.append(median(cell.times_or_limit) / best.seconds)
            # The limit understates this one's time, and start-up overstates the best's.
            is_lower_bound |= not cell.finished or best.is_mostly_start_up
    return RelativeTime(geometric_mean(ratios) if ratios else None, is_lower_bound, omits_start_up)

"""From a backend to its mark."""

from experiments.check.entry import FindEntry
from experiments.check.marking import Fails, Mark, Marker
from experiments.check.slips import RUNS_ON_IMPORT
from experiments.check.solver_marking import SolverMarker
from experiments.check.submission_marking import SubmissionMarker
from experiments.check.trials import Assignment
from experiments.isolation.backend import Backend
from experiments.isolation.channel import Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits


def mark_of(pool: Pool, backend: Backend, limits: Limits, assignment: Assignment) -> Mark:
    """Put one solver through the tests."""
    mark = Mark(backend.label)
    try:
        marker = _marker(pool, backend, limits, assignment)
        mark = marker.mark
        marker.run()
    except Fails as fails:
        fails.write_in(mark)
    return mark


def _marker(pool: Pool, backend: Backend, limits: Limits, assignment: Assignment) -> Marker:
    try:
        entries = list(pool.run(backend, FindEntry(backend, assignment.puzzle), limits, None))
    except Failure as failure:
        started_work = failure.status == "timeout" or "EOFError" in failure.message
        raise Fails(None, failure, *[RUNS_ON_IMPORT] * started_work) from None
    if entries:
        return SubmissionMarker(pool, backend, limits, assignment, entries[0])
    return SolverMarker(pool, backend, limits, assignment)

"""From a backend to its mark."""

from experiments.isolation.backend import Backend
from experiments.isolation.channel import Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.teaching.check.entry import FindEntry
from experiments.teaching.check.marking import Fails, Mark, Marker
from experiments.teaching.check.slips import RUNS_ON_IMPORT
from experiments.teaching.check.solver_marking import SolverMarker
from experiments.teaching.check.submission_marking import SubmissionMarker
from experiments.teaching.check.trials import Assignment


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

"""Which audits an instance still needs, and the evidence where two sets of solutions differ."""

from collections.abc import Callable
from dataclasses import dataclass

from experiments.isolation.backend import Backend
from experiments.planning.plan import Group, Plan
from experiments.records import Audit, Case, Run
from experiments.running.audit import AuditJob, audit, canonical, with_example
from experiments.running.site import Site
from experiments.storage.store import Store
from experiments.tasks import Task, task_named
from experiments.tasks.optimize import best_run
from solvers.problem import Problem, Solution


@dataclass
class Auditor:
    """Makes and stores the untimed passes of one instance, once its timed runs are done."""

    plan: Plan
    store: Store
    site: Site
    group: Group
    case: Case
    problem: Problem
    doing: Callable[[str], None]

    def run(self) -> None:
        stored = self.store.results.audits.setdefault(self.case.key, {})
        finished = [run for run in map(self._first_run, self.group.backends) if run.finished]
        due = {run.backend for run in self._task.to_audit(finished, list(stored))}
        self.site.for_each([backend for backend in self.group.backends if backend.label in due], self._audit)
        if len({record.digest for record in stored.values() if record.digest}) > 1:
            self._find_missing(list(stored.values()))
        self._draw_best()

    @property
    def _task(self) -> Task:
        return task_named(self.case.task)

    def _draw_best(self) -> None:
        """An optimising run keeps its best solution, so that is drawn for the report with no second search."""
        results = self.store.results
        best = best_run([run for runs in results.runs[self.case.key].values() for run in runs])
        if best and best.solutions and best.backend not in results.audits[self.case.key]:
            record = Audit(**self.case.key._asdict(), backend=best.backend, status="skipped")
            self.store.add(with_example(record, self.problem, canonical(best.solutions[0])))

    def _first_run(self, backend: Backend) -> Run:
        return self.store.results.cell(self.case.key, backend.label)[0]

    def _blank(self, backend: Backend) -> Audit:
        return Audit(**self.case.key._asdict(), backend=backend.label, status="listed")

    def _list(self, backend: Backend, return_set: bool) -> tuple[Audit, list[Solution]]:
        self.doing(f"{self.case.problem} {self.case.instance}: checking the solutions of {backend.label}")
        settings = self.plan.settings
        job = AuditJob(self.problem, self._task, self._blank(backend), settings.seed, self.group.heap, return_set)
        return self.site.call(audit, backend, job, settings.limits)

    def _audit(self, backend: Backend) -> None:
        record, _ = self._list(backend, return_set=False)
        self.store.add(record)

    def _find_missing(self, records: list[Audit]) -> None:
        """Only digests are stored, so each different set is listed again."""
        sets: dict[str, set[Solution]] = {}
        for record in records:
            if record.digest and record.digest not in sets and (backend := self.plan.backends.get(record.backend)):
                again, solutions = self._list(backend, return_set=True)
                if again.digest == record.digest:
                    sets[record.digest] = set(solutions)
        every = set().union(*sets.values())
        for record in records:
            if record.digest in sets and not record.fault and (lacking := every - sets[record.digest]):
                self.store.add(with_example(record, self.problem, min(lacking), fault="missing"))

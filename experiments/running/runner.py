"""Measure whatever a plan asks for that the store does not have yet."""

import random
from collections.abc import Callable, Generator, Iterator
from dataclasses import asdict, replace
from itertools import chain
from threading import Lock

from experiments.isolation.backend import Backend
from experiments.isolation.channel import Failure
from experiments.isolation.pool import Pool
from experiments.planning.cases import Cases
from experiments.planning.plan import Group, Plan
from experiments.planning.streaks import Streaks
from experiments.records import Case, Key, Run
from experiments.running.auditor import Auditor
from experiments.running.site import Site, ThisMachine
from experiments.running.timing import measure
from experiments.storage.environment import environment
from experiments.storage.store import Store
from experiments.tasks import task_named
from solvers.errors import InputError
from solvers.formats.instance import Instance
from solvers.problem import Problem
from solvers.search.threads import in_threads


class Runner:
    """Takes each instance through its timed runs and its audits, storing each as it ends."""

    def __init__(
        self,
        plan: Plan,
        store: Store,
        pool: Pool,
        site: Site | None = None,
        doing: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.plan = plan
        self.settings = plan.settings
        self.store = store
        self.results = store.results
        self._pool = pool
        self._site = site or ThisMachine(pool, plan.settings.jobs)
        self._doing = doing
        self._cases = Cases(self.results.cases)
        self._case_locks: dict[Key, Lock] = {}

    def run(self) -> Generator[Case, None, None]:
        """Yield each case once it is measured, in the plan's order."""
        for group in self.plan.groups:
            for instance in group.instances:
                self._cases.case_for(group, instance)
        self._begin()
        waiting: dict[int, list[Case | None]] = {}
        turn = 0
        for lane, case in in_threads(self._lane, enumerate(self._lanes()), self._site.slots, self._site.close):
            waiting.setdefault(lane, []).append(case)
            while waiting.get(turn):
                if ready := waiting[turn].pop(0):
                    yield ready
                else:
                    turn += 1
        self.store.finish()

    def _lanes(self) -> Iterator[tuple[Group, list[Instance]]]:
        """Lanes are independent, so several can run at once; the growing sizes within one cannot."""
        for group in self.plan.groups:
            if group.grows:
                yield group, group.instances
            else:
                yield from ((group, [instance]) for instance in group.instances)

    def _begin(self) -> None:
        """Record what will be measured, and under which conditions."""
        backends = {}
        for label, backend in self.plan.backends.items():
            try:
                description = self._pool.describe(backend)
            except Failure as failure:
                if failure.bad_input:
                    raise InputError(failure.message) from None
                description = {}
            backends[label] = {
                "general": description.get("general", False),
                "models": description.get("models", False),
                "built_in": backend.capabilities.trusted,
                "program": backend.capabilities.starts_program or bool(description.get("programs")),
                "versions": description.get("versions", {}),
                "digest": "".join(filter(None, [backend.digest(), description.get("code")])) or None,
            }
            if caveat := description.get("caveat"):
                backends[label]["caveat"] = caveat
        manifest = {"title": self.plan.title, "command": self.plan.command, "suite": self.plan.suite}
        series = list(dict.fromkeys(case.series for case in self._cases.planned.values()))
        conditions = asdict(self.settings) | environment()
        self.store.begin(
            manifest | {"series": series, "backends": backends},
            conditions,
            self._cases.changed,
            self.plan.allow_changes,
        )

    def _lane(self, numbered: tuple[int, tuple[Group, list[Instance]]]) -> Iterator[tuple[int, Case | None]]:
        """Yield the lane's number with each case as it is measured, and then with None."""
        lane, (group, instances) = numbered
        streaks = Streaks(backend.label for backend in group.backends)
        for instance in chain(instances, group.more or ()):
            streaks.move_to(instance.size)
            case = self._cases.case_for(group, instance)
            with self._case_locks.setdefault(case.key, Lock()):  # two groups may share an instance
                self._measure(group, case, instance.problem, streaks)
                Auditor(self.plan, self.store, self._site, group, case, instance.problem, self._doing).run()
            for backend in group.backends:
                streaks.record(backend.label, self.results.cell(case.key, backend.label)[-1].status)
            yield lane, case
            if group.more and streaks.all_failing():
                break
        yield lane, None

    def _measure(self, group: Group, case: Case, problem: Problem, streaks: Streaks) -> None:
        if self.results.cases.get(case.key) != case:
            self.store.add(case)
        for repeat in range(self.settings.repeats):
            backends = group.backends[:]
            random.Random(f"{self.settings.seed} {case.key} {repeat}").shuffle(backends)
            due = [backend for backend in backends if self._is_due(case, backend, repeat)]
            self._site.for_each(due, lambda backend: self._run(case, problem, backend, streaks.is_spent(backend.label)))

    def _is_due(self, case: Case, backend: Backend, repeat: int) -> bool:
        """A cell is not repeated after a run that did not finish."""
        runs = self._settled_runs(case, backend)
        return len(runs) == repeat and all(run.finished for run in runs)

    def _settled_runs(self, case: Case, backend: Backend) -> list[Run]:
        """A cell's runs, less one that says "not installed", since that may have been mended."""
        return [run for run in self.results.cell(case.key, backend.label) if not run.lacks_library]

    def _run(self, case: Case, problem: Problem, backend: Backend, skip: bool) -> None:
        settings = self.settings
        repeat = len(self._settled_runs(case, backend))
        run = Run(
            **case.key._asdict(),
            parameters=case.parameters,
            backend=backend.label,
            status="skipped",
            task=case.task,
            repeat=repeat,
            seed=settings.seed + repeat,
            timeout=settings.timeout,
            threads=settings.threads,
            jobs=self._site.per_host,
        )
        if reason := backend.refusal(problem, task_named(case.task).ability):
            run = replace(run, status="unsupported", message=reason)
        elif repeat or not skip:
            self._doing(f"{case.problem} {case.instance}: {backend.label}, run {repeat + 1}")
            run = self._site.call(measure, backend, problem, run, settings.limits)
        self.store.add(run)

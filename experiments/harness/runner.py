"""Measure whatever a plan asks for that the store does not have yet."""

import random
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import asdict, replace
from itertools import chain
from threading import Lock, Semaphore
from typing import Any, Protocol, TypeVar

from experiments.harness.audit import MOST_AUDITED, AuditJob, audit, with_example
from experiments.harness.backend import Backend
from experiments.harness.cases import Cases
from experiments.harness.channel import Failure
from experiments.harness.environment import environment
from experiments.harness.plan import Group, Plan
from experiments.harness.pool import Pool
from experiments.harness.store import Store
from experiments.harness.timing import measure
from experiments.records import Audit, Case, Key, Run, Status
from solvers.errors import InputError
from solvers.formats.instance import Instance
from solvers.problem import Problem, Solution
from solvers.threads import in_threads

Result = TypeVar("Result")

FAILURES_BEFORE_SKIPPING = 2  # sizes in a row


class Site(Protocol):
    """Where runs happen: here, or on a cluster."""

    slots: int  # how many at once
    per_host: int  # the most of those on one machine

    def call(self, function: Callable[..., Result], backend: Backend, *arguments: Any) -> Result:
        """function(pool, backend, *arguments), with the pool of the machine that it runs on."""

    def close(self) -> None: ...


class Here:
    def __init__(self, pool: Pool, slots: int) -> None:
        self._pool, self.slots, self.per_host = pool, slots, slots

    def call(self, function: Callable[..., Result], backend: Backend, *arguments: Any) -> Result:
        return function(self._pool, backend, *arguments)

    def close(self) -> None:
        self._pool.close()


class Runner:
    def __init__(
        self,
        plan: Plan,
        store: Store,
        pool: Pool,
        site: Site | None = None,
        doing: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.plan, self.settings, self.store, self.results = plan, plan.settings, store, store.results
        self._pool, self._site, self._doing = pool, site or Here(pool, plan.settings.jobs), doing
        self._slots = Semaphore(self._site.slots)
        self._cases = Cases(self.results.cases)
        self._case_locks: dict[Key, Lock] = {}

    def run(self) -> Generator[Case, None, None]:
        """Yield each case once it is measured, in the plan's order."""
        for group in self.plan.groups:
            for instance in group.instances:
                self._cases.case_for(group, instance)
        self._begin()
        lanes = [
            (group, instances)
            for group in self.plan.groups
            for instances in ([group.instances] if group.grows else ([one] for one in group.instances))
        ]
        # Lanes are independent, so several can run at once; the sizes within one cannot.
        waiting: dict[int, list[Case | None]] = {}
        turn = 0
        for lane, case in in_threads(self._lane, enumerate(lanes), self._site.slots, self._site.close):
            waiting.setdefault(lane, []).append(case)
            while waiting.get(turn):
                if ready := waiting[turn].pop(0):
                    yield ready
                else:
                    turn += 1
        self.store.finish()

    def _begin(self) -> None:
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
                "built_in": backend.is_built_in,
                "program": backend.is_command,
                "versions": description.get("versions", {}),
                "digest": backend.digest(),
            }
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
        lane, (group, instances) = numbered
        history: dict[str, list[Status]] = {backend.label: [] for backend in group.backends}
        size = None
        for instance in chain(instances, group.more or ()):
            if size is not None and instance.size is not None and instance.size < size:
                history = {label: [] for label in history}  # a new, smaller start
            size = instance.size
            recent = {label: statuses[-FAILURES_BEFORE_SKIPPING:] for label, statuses in history.items()}
            stuck = {label: set(last) for label, last in recent.items() if len(last) == FAILURES_BEFORE_SKIPPING}
            if group.more and len(stuck) == len(history) and not any(s & {"complete", "limit"} for s in stuck.values()):
                break
            spent = {label for label, statuses in stuck.items() if statuses <= {"timeout", "memory", "skipped"}}
            case = self._cases.case_for(group, instance)
            with self._case_locks.setdefault(case.key, Lock()):  # two groups may share an instance
                self._measure(group, case, instance.problem, spent)
                self._audit(group, case, instance.problem)
            for label, statuses in history.items():
                statuses.append(self.results.cell(case.key, label)[-1].status)
            yield lane, case
        yield lane, None

    def _measure(self, group: Group, case: Case, problem: Problem, spent: set[str]) -> None:
        if self.results.cases.get(case.key) != case:
            self.store.add(case)
        for repeat in range(self.settings.repeats):
            backends = group.backends[:]
            random.Random(f"{self.settings.seed} {case.key} {repeat}").shuffle(backends)
            due = [
                backend
                for backend in backends
                if len(cell := self.results.cell(case.key, backend.label)) == repeat
                and all(run.finished for run in cell)
            ]
            self._each(due, lambda backend: self._run(case, problem, backend, backend.label in spent))

    def _run(self, case: Case, problem: Problem, backend: Backend, skip: bool) -> None:
        settings, repeat = self.settings, len(self.results.cell(case.key, backend.label))
        run = Run(
            **case.key._asdict(),
            backend=backend.label,
            status="skipped",
            task=case.task,
            repeat=repeat,
            seed=settings.seed + repeat,
            timeout=settings.timeout,
            threads=settings.threads,
            jobs=self._site.per_host,
        )
        if reason := backend.refusal(problem, case.task):
            run = replace(run, status="unsupported", message=reason)
        elif repeat or not skip:
            self._doing(f"{case.problem} {case.instance}: {backend.label}, run {repeat + 1}")
            run = self._call(measure, backend, problem, run, settings.limits)
        self.store.add(run)

    def _audit(self, group: Group, case: Case, problem: Problem) -> None:
        def job(backend: Backend) -> AuditJob:
            record = Audit(**case.key._asdict(), backend=backend.label, status="listed")
            return AuditJob(problem, case.task, record, self.settings.seed, group.heap)

        def audit_one(backend: Backend) -> None:
            found = self.results.cell(case.key, backend.label)[0].found or 0
            if found > MOST_AUDITED:
                message = f"more than {MOST_AUDITED:,} solutions"
                self.store.add(replace(job(backend).record, status="skipped", message=message))
            else:
                self._doing(f"{case.problem} {case.instance}: checking the solutions of {backend.label}")
                self.store.add(self._call(audit, backend, job(backend), self.settings.limits)[0])

        audits = self.results.audits.setdefault(case.key, {})
        finished = [b for b in group.backends if self.results.cell(case.key, b.label)[0].finished]
        if case.task == "solve":  # each run has checked its own solution; one more is fetched for the picture
            finished = (
                [] if audits else sorted(finished, key=lambda b: self.results.cell(case.key, b.label)[0].seconds)[:1]
            )
        self._each([backend for backend in finished if backend.label not in audits], audit_one)

        # Where sets differ, list them again to find a solution that each one lacks.
        if len({record.digest for record in audits.values() if record.digest}) < 2:
            return
        sets: dict[str, set[Solution]] = {}
        for label, record in audits.items():
            if record.digest and record.digest not in sets and (backend := self.plan.backends.get(label)):
                again, solutions = self._call(
                    audit, backend, replace(job(backend), return_set=True), self.settings.limits
                )
                if again.digest == record.digest:
                    sets[record.digest] = set(solutions)
        every = set().union(*sets.values())
        for record in list(audits.values()):
            if record.digest in sets and not record.fault and (lacking := every - sets[record.digest]):
                self.store.add(with_example(record, problem, min(lacking), fault="missing"))

    def _call(self, function: Callable[..., Result], backend: Backend, *arguments: Any) -> Result:
        with self._slots:
            return self._site.call(function, backend, *arguments)

    def _each(self, backends: list[Backend], work: Callable[[Backend], None]) -> None:
        def done(backend: Backend) -> Iterable[None]:
            work(backend)
            return ()

        list(in_threads(done, backends, max(1, min(self._site.slots, len(backends))), self._site.close))

"""Measure whatever a plan asks for that the store does not have yet."""

import random
from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import asdict, replace
from functools import partial
from itertools import chain
from threading import Lock
from typing import NamedTuple, TypeAlias

from experiments.isolation.backend import Backend
from experiments.isolation.channel import Failure
from experiments.isolation.pool import Pool
from experiments.isolation.programs import facts_of
from experiments.planning.cases import Cases
from experiments.planning.plan import Group, Pending, Plan
from experiments.planning.reading import Builder
from experiments.records import NOT_BUILT, Case, Key, Run, Status, cell_name, representative
from experiments.running.auditor import Auditor, Contraster
from experiments.running.site import Site, ThisMachine
from experiments.running.timing import measure, start_up_of
from experiments.storage.environment import environment
from experiments.storage.store import Store
from experiments.tasks import task_named
from solvers.errors import InputError
from solvers.formats.instance import Instance
from solvers.modelling.model import Model
from solvers.problem import Problem
from solvers.search.cores import available_cores
from solvers.search.threads import in_threads

SIZES_IN_A_ROW = 2

_MOST_AT_ONCE = 4  # a compiler takes some hundreds of megabytes

_Lane: TypeAlias = tuple[Group, Iterable[tuple[Instance, Case]]]


class Streaks:
    """How each cell fared on the last few sizes, which says when to stop trying it on larger ones."""

    def __init__(self) -> None:
        self._latest: dict[str, deque[Status]] = defaultdict(lambda: deque(maxlen=SIZES_IN_A_ROW))
        self._size: int | None = None

    def move_to(self, size: int | None) -> None:
        if size is not None and self._size is not None and size < self._size:  # a new, smaller start
            for statuses in self._latest.values():
                statuses.clear()
        self._size = size

    def record(self, cell: str, status: Status) -> None:
        self._latest[cell].append(status)

    def record_failure(self) -> None:
        """A size that could not be built, which no backend is to blame for."""
        for statuses in self._latest.values():
            statuses.append("unsupported")

    def is_spent(self, cell: str) -> bool:
        """Whether it keeps hitting a limit."""
        return sum(status in ("timeout", "memory", "skipped") for status in self._latest[cell]) == SIZES_IN_A_ROW

    def all_failing(self) -> bool:
        """Whether no backend finishes any more, for whatever reason. That ends a range with no end."""
        return all(
            sum(status not in ("complete", "limit") for status in statuses) == SIZES_IN_A_ROW
            for statuses in self._latest.values()
        )


class _Cell(NamedTuple):
    """One backend on one model of an instance."""

    backend: Backend
    formulation: str | None
    problem: Problem

    @property
    def name(self) -> str:
        return cell_name(self.backend.label, self.formulation)


def _cells_of(group: Group, instance: Instance) -> list[_Cell]:
    return [_Cell(backend, *model) for model in instance.problems.items() for backend in group.backends]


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
        self._builder = Builder(plan.settings.build_limits, plan.note)
        self._case_locks: dict[Key, Lock] = {}
        self._models: dict[Key, dict[str, Model]] = {}  # the formulations measured so far
        self._start_ups: dict[str, float | None] = {}  # of each outside program, by its backend's label

    def run(self) -> Generator[Case, None, None]:
        """Yield each case once it is measured, in the plan's order."""
        for group in self.plan.groups:
            for instance in group.built:
                self._cases.case_for(group, instance)
        self._begin()
        if isinstance(self._site, ThisMachine):
            self._doing("importing and compiling the backends")
            warm_up(self._pool, self._first_needs())
        with closing(self._builder), closing(self._in_order()) as cases:
            for case in cases:
                self.store.add_series(case.series)
                yield case
        self.store.finish()

    def _in_order(self) -> Generator[Case, None, None]:
        waiting: dict[int, list[Case | None]] = {}
        turn = 0
        for lane, case in in_threads(self._lane, enumerate(self._lanes()), self._site.slots, self._interrupt):
            waiting.setdefault(lane, []).append(case)
            while waiting.get(turn):
                if ready := waiting[turn].pop(0):
                    yield ready
                else:
                    turn += 1

    def _interrupt(self) -> None:
        self._site.close()
        self._builder.close()

    def _first_needs(self) -> Iterator[tuple[Backend, Problem]]:
        """Each built-in backend, with the first problem of each group, if it has yet to run on that."""
        for group in self.plan.groups:
            for instance in group.built[:1]:
                case = self._cases.case_for(group, instance)
                for cell in _cells_of(group, instance):
                    is_wanted = cell.backend.capabilities.trusted and self._is_due(case, cell, 0)
                    if is_wanted and not cell.backend.refusal(cell.problem, task_named(case.task).ability):
                        yield cell.backend, cell.problem

    def _lanes(self) -> Iterator[_Lane]:
        """Lanes are independent, so several can run at once; the growing sizes within one cannot.

        A lane is taken only when there is room for it, and in order, so that labels do not depend on timing.
        """
        for group in self.plan.groups:
            if group.grows:
                yield group, map(partial(self._reach, group), chain(group.instances, group.more or ()))
            else:
                yield from ((group, [self._reach(group, instance)]) for instance in group.instances)

    def _reach(self, group: Group, instance: Instance | Pending) -> tuple[Instance, Case]:
        """Build the instance if it is pending, and find its case. Raises InputError if it may not have changed."""
        if isinstance(instance, Pending):
            with self._site.slot():
                self._doing(f"{instance.label}: building")
                stored = self.results.cases.get(Key(instance.problem, instance.label))
                instance = group.build(instance, self._builder, stored)
        case = self._cases.case_for(group, instance)
        if changed := self._cases.take_changes():
            self.store.change(changed, self.plan.allow_changes)
        return instance, case

    def _first_series(self) -> list[str]:
        """The report's sections, as far as they are known before anything more is built."""
        titles: list[str] = []
        for group in self.plan.groups:
            for instance in group.instances:
                if isinstance(instance, Pending):
                    return titles
                titles.append(group.series_of(instance))
        return titles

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
                "summary": description.get("summary", ""),
                "general": description.get("general", False),
                "models": description.get("models", False),
                "built_in": backend.capabilities.trusted,
                "program": backend.capabilities.starts_program or bool(description.get("programs")),
                "versions": description.get("versions", {}),
                "digest": "".join(filter(None, [backend.digest(), description.get("code")])) or None,
            }
            backends[label] |= facts_of(backend)
            if backend.stands_for:
                backends[label]["spec"] = backend.stands_for
            if caveat := description.get("caveat"):
                backends[label]["caveat"] = caveat
        manifest = {"title": self.plan.title, "command": self.plan.command, "suite": self.plan.suite}
        series = list(dict.fromkeys(self._first_series()))
        parts = self.results.manifest.get("parts", [])
        if self.plan.part and list(self.plan.part) not in parts:
            parts = [*parts, list(self.plan.part)]
        conditions = asdict(self.settings) | environment()
        self.store.begin(
            manifest | {"series": series, "backends": backends, "parts": parts if self.plan.part else []},
            conditions,
            self._cases.take_changes(),
            self.plan.allow_changes,
        )

    def _lane(self, numbered: tuple[int, _Lane]) -> Iterator[tuple[int, Case | None]]:
        """Yield the lane's number with each case as it is measured, and then with None."""
        lane, (group, instances) = numbered
        streaks = Streaks()
        for instance, case in instances:
            streaks.move_to(instance.size)
            cells = _cells_of(group, instance)
            with self._case_locks.setdefault(case.key, Lock()):  # two groups may share an instance
                if self.results.cases.get(case.key) != case:
                    self.store.add(case)
                if instance.is_blank:
                    self._excuse(case, cells)
                    streaks.record_failure()
                else:
                    self._measure(case, cells, streaks)
                    self._audit(group, case, instance)
                    for cell in cells:
                        streaks.record(cell.name, representative(self._runs(case, cell)).status)
            yield lane, case
            if group.more and streaks.all_failing():
                break
        yield lane, None

    def _excuse(self, case: Case, cells: list[_Cell]) -> None:
        """Give each backend a row that says why it was not run, unless the instance was measured before."""
        if not case.is_blank:
            return
        for cell in cells:
            message = f"{NOT_BUILT}: {case.unbuilt}"
            if [run.message for run in self._runs(case, cell)] != [message]:
                run = replace(self._new_run(case, cell), status="unsupported", message=message, seed=None, threads=None)
                self.store.add(run)

    def _measure(self, case: Case, cells: list[_Cell], streaks: Streaks) -> None:
        for repeat in range(self.settings.repeats):
            shuffled = cells[:]
            random.Random(f"{self.settings.seed} {case.key} {repeat}").shuffle(shuffled)
            due = [cell for cell in shuffled if self._is_due(case, cell, repeat)]
            self._site.for_each(due, lambda cell: self._run(case, cell, streaks.is_spent(cell.name)))

    def _audit(self, group: Group, case: Case, instance: Instance) -> None:
        """Formulations are also held to those that earlier groups had for the instance."""
        models = {**self._models.get(case.key, {}), **instance.formulations}
        site = self._site.for_audits(group.backends)
        auditors = {
            name: Auditor(self.plan, self.store, site, group, case, problem, name, self._doing)
            for name, problem in (instance.problems | models).items()
        }
        for name in instance.problems:
            auditors[name].run()
        if models:
            if group is not self.plan.groups[-1]:
                self._models[case.key] = models
            self._doing(f"{case.problem} {case.instance}: comparing the formulations")
            Contraster(self.plan, self.store, self._site, case, models, auditors).run()

    def _runs(self, case: Case, cell: _Cell) -> list[Run]:
        return self.results.cell(case.key, cell.backend.label, cell.formulation)

    def _is_due(self, case: Case, cell: _Cell, repeat: int) -> bool:
        """A cell is not repeated after a run that did not finish, unless its best solution is a result."""
        runs = self._settled_runs(case, cell)
        improves = task_named(case.task).improves
        has_results = all(run.finished or (improves and run.status in ("timeout", "gave-up")) for run in runs)
        return len(runs) == repeat and has_results

    def _settled_runs(self, case: Case, cell: _Cell) -> list[Run]:
        """A cell's runs, less one that says "not installed" or "not built", since that may have been mended."""
        return [run for run in self._runs(case, cell) if not run.is_provisional]

    def _new_run(self, case: Case, cell: _Cell) -> Run:
        settings = self.settings
        repeat = len(self._settled_runs(case, cell))
        return Run(
            **case.key._asdict(),
            parameters=case.parameters,
            backend=cell.backend.label,
            formulation=cell.formulation,
            status="skipped",
            task=case.task,
            repeat=repeat,
            seed=settings.seed + repeat,
            timeout=settings.timeout,
            threads=settings.threads,
            jobs=self._site.per_host,
        )

    def _run(self, case: Case, cell: _Cell, skip: bool) -> None:
        run = self._new_run(case, cell)
        if reason := cell.backend.refusal(cell.problem, task_named(case.task).ability):
            run = replace(run, status="unsupported", message=reason)
        elif run.repeat or not skip:
            self._doing(f"{case.problem} {case.instance}: {cell.name}, run {run.repeat + 1}")
            run = self._site.call(measure, cell.backend, cell.problem, run, self.settings.limits)
            if run.program_starts and run.status != "error":
                run = replace(run, start_up_seconds=self._start_up(cell, run))
        seed = run.seed if run.status not in ("skipped", "unsupported") else None
        self.store.add(replace(run, **cell.backend.given(run.options, seed)))

    def _start_up(self, cell: _Cell, run: Run) -> float | None:
        """It is measured once for each backend, after its first run."""
        label = cell.backend.label
        if label not in self._start_ups:
            self._start_ups[label] = self._site.call(start_up_of, cell.backend, cell.problem, run, self.settings.limits)
        return self._start_ups[label]


def warm_up(pool: Pool, needs: Iterable[tuple[Backend, Problem]]) -> None:
    """Get each built-in backend ready for its problems. One that fails here fails again in its run, which says why."""
    families: dict[str, list[tuple[Backend, Problem]]] = {}
    for backend, problem in sorted(needs, key=lambda need: not _compiles(need[0])):  # the longest first
        families.setdefault(backend.family, []).append((backend, problem))

    def in_one_worker(family: list[tuple[Backend, Problem]]) -> Iterable[None]:
        for backend, problem in family:
            with suppress(Failure):
                pool.warm_up(backend, problem)
            yield None

    if len(families) > 1:
        threads = min(available_cores() + 1, _MOST_AT_ONCE)  # one more, so that no core waits for the last to start
        list(in_threads(in_one_worker, families.values(), threads, pool.close))


def _compiles(backend: Backend) -> bool:
    return "numba" in backend.load().requires

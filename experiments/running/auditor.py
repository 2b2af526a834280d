"""Which untimed checks an instance still needs, and the evidence where backends or formulations differ."""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256

from experiments.analysis.formulations import judge_together
from experiments.analysis.verdict import voter_of, votes_among
from experiments.isolation.backend import Backend
from experiments.planning.plan import Group, Plan
from experiments.records import MOST_AUDITED, Audit, Case, Contrast, Recheck, Run, cell_name
from experiments.running.audit import AuditJob, ContrastJob, audit, canonical, contrast, untimed_limits, with_example
from experiments.running.recheck import is_native, recheck, sample_of
from experiments.running.site import Site
from experiments.running.timing import measure
from experiments.storage.store import Store
from experiments.tasks import Task, task_named
from experiments.tasks.optimize import best_run
from solvers.formats.flatzinc.reader import FlatZincModel
from solvers.formats.instance import is_minizinc
from solvers.modelling.model import Model
from solvers.problem import Problem, Solution
from solvers.unread import UnreadProblem

_HOST = "backtracking"  # a contrast runs in this backend's worker, because that has no library to load
_SECOND_OPINIONS = ("cpsat", "sat")  # the first of these that has not answered is asked


@dataclass
class Auditor:
    """Makes and stores the untimed passes of one model of an instance, once its timed runs are done."""

    plan: Plan
    store: Store
    site: Site
    group: Group
    case: Case
    problem: Problem
    formulation: str | None
    doing: Callable[[str], None]
    _sets: dict[str, set[Solution]] = field(default_factory=dict)  # the whole listings in hand, by their digests
    _listed: dict[str, set[Solution]] = field(default_factory=dict)  # each backend's listing in hand, whole or not

    def run(self) -> None:
        finished = [run for run in map(self._first_run, self.group.backends) if run.finished]
        due = {run.backend for run in self._task.to_audit(finished, list(self._stored))}
        self.site.for_each([backend for backend in self.group.backends if backend.label in due], self._audit)
        sets_differ = len({record.digest for record in self._stored.values() if record.digest}) > 1
        if sets_differ:
            self._recall_sets()
        self._recheck()
        if sets_differ:
            self._find_missing()
        self._draw_best()

    def valid_solutions(self) -> set[Solution]:
        """The solutions that any backend has given. Those that were not stored are listed again."""
        if kept := {canonical(solution) for run in self._runs() for solution in run.solutions or ()}:
            return kept  # an optimising run stores its best solution
        self._recall_sets()
        return self._listed_by(set(self._stored))

    def whole_listings(self) -> set[str]:
        """The digests of the complete listings that `valid_solutions` drew on."""
        return set(self._sets) if self._task.compares_sets else set()

    @property
    def _task(self) -> Task:
        return task_named(self.case.task)

    @property
    def _stored(self) -> dict[str, Audit]:
        return self.store.results.audits_of(self.case.key, self.formulation)

    def _runs(self) -> list[Run]:
        return [run for runs in self.store.results.cells_of(self.case.key, self.formulation).values() for run in runs]

    def _draw_best(self) -> None:
        """An optimising run keeps its best solution, so that is drawn for the report with no second search."""
        rechecks = self.store.results.rechecks_of(self.case.key)
        rejected = {record.backend for record in rechecks if record.rejected is not None}
        best = best_run([run for run in self._runs() if run.backend not in rejected])
        if best and best.solutions and best.backend not in self._stored:
            record = replace(self._blank(best.backend), status="skipped")
            plain = tuple if isinstance(self.problem, UnreadProblem) else canonical
            self.store.add(with_example(record, self.problem, plain(best.solutions[0])))

    def _recheck(self) -> None:
        """Give solutions back to MiniZinc: once for our compilation, and once for each backend that has its own."""
        results = self.store.results
        stored = results.native_rechecks.get(self.case.key, {})
        natives = [backend.label for backend in self.group.backends if is_native(backend, self.problem)]
        for label in natives:
            runs = [run for run in self._runs() if run.backend == label]
            if label not in stored or (stored[label].rejected is None and stored[label].runs != len(runs)):
                self.store.add(replace(self._rechecked(runs, label), runs=len(runs)))
        runs = [run for run in self._runs() if run.backend not in natives and run.backend not in stored]
        best = best_run(runs)
        ours = results.rechecks.get(self.case.key)
        if ours and (ours.rejected is not None or ours.objective == (best.objective if best else None)):
            return
        if is_minizinc(self.problem) and any(run.found for run in runs):
            record = self._rechecked(runs, None)
            if record.accepted or record.rejected is not None or record.message:
                self.store.add(record)

    def _rechecked(self, runs: list[Run], native: str | None) -> Recheck:
        """The check of each run's own solution, the best first, or else of a sample of those that were listed."""
        if not is_minizinc(self.problem):
            message = self.problem.unchecked if isinstance(self.problem, FlatZincModel) else None
            return Recheck(**self.case.key._asdict(), compiler="", backend=native, message=message)
        self.doing(f"{self.case.problem} {self.case.instance}: giving solutions back to MiniZinc")
        best_first = filter(None, [best_run(runs), *runs])
        kept = dict.fromkeys((tuple(run.solutions[0]), run.objective) for run in best_first if run.solutions)
        if kept:
            return recheck(self.problem, self.case.instance, list(kept), native, seconds=math.inf)
        listed = self._listed_by({run.backend for run in runs})
        lacking = {solution for solution in listed if any(solution not in whole for whole in self._sets.values())}
        return recheck(self.problem, self.case.instance, sample_of(listed, first=lacking), native)

    def _listed_by(self, backends: set[str]) -> set[Solution]:
        """The solutions that these backends list. If none is in hand, the longest listing is made again."""
        records = [record for label, record in self._stored.items() if label in backends and record.checked]
        fruitful = [record for record in records if record.backend in self.plan.backends]
        if fruitful and not any(map(self._listed.get, backends)):
            longest = max(fruitful, key=lambda record: record.checked or 0)
            self._list(self.plan.backends[longest.backend], return_set=True)
        return set().union(*(self._listed.get(backend, ()) for backend in backends))

    def _first_run(self, backend: Backend) -> Run:
        return self.store.results.cell(self.case.key, backend.label, self.formulation)[0]

    def _blank(self, backend: str) -> Audit:
        return Audit(**self.case.key._asdict(), backend=backend, formulation=self.formulation, status="listed")

    def _list(self, backend: Backend, return_set: bool) -> Audit:
        cell = cell_name(backend.label, self.formulation)
        self.doing(f"{self.case.problem} {self.case.instance}: checking the solutions of {cell}")
        settings = self.plan.settings
        job = AuditJob(self.problem, self._task, self._blank(backend.label), settings.seed, self.group.heap, return_set)
        job.sample = self._is_too_long_to_list()
        record, solutions = self.site.call(audit, backend, job, settings.limits)
        self._listed.setdefault(backend.label, set()).update(solutions)
        if return_set and record.digest:
            self._sets[record.digest] = set(solutions)
        return record

    def _is_too_long_to_list(self) -> bool:
        """Whether every count says so. A lower one could still be refuted by listing more solutions than it."""
        cells = self.store.results.runs[self.case.key].values()
        return all((run.count or 0) > MOST_AUDITED for runs in cells for run in runs if run.finished)

    def _audit(self, backend: Backend) -> None:
        """The solutions are kept if other formulations will be held to them, or MiniZinc will check them."""
        are_needed = len(self.case.formulations) > 1 or is_minizinc(self.problem)
        self.store.add(self._list(backend, return_set=are_needed))

    def _recall_sets(self) -> None:
        """Only digests are stored, so each different set is listed again."""
        for record in self._stored.values():
            if record.digest and record.digest not in self._sets and record.backend in self.plan.backends:
                self._list(self.plan.backends[record.backend], return_set=True)

    def _find_missing(self) -> None:
        """Only a solution that is known to be valid can be missing. A wrong compilation explains any difference."""
        rechecks = self.store.results.rechecks_of(self.case.key)
        if any(record.is_miscompiled for record in rechecks):
            return
        unproven = {record.backend for record in rechecks if not record.is_proof}
        digests = {record.digest for record in self._stored.values() if record.backend not in unproven}
        every = set().union(*(solutions for digest, solutions in self._sets.items() if digest in digests))
        for record in self._stored.values():
            if record.digest in self._sets and not record.fault and (lacking := every - self._sets[record.digest]):
                self.store.add(with_example(record, self.problem, min(lacking), fault="missing"))


@dataclass
class Contraster:
    """Makes and stores the contrast of one instance's formulations, once each has been audited."""

    plan: Plan
    store: Store
    site: Site
    case: Case
    models: Mapping[str, Model]
    auditors: Mapping[str | None, Auditor]

    def run(self) -> None:
        stored = self.store.results.contrasts.get(self.case.key, {}).get(frozenset(self.models))
        record = Contrast(**self.case.key._asdict(), formulations=list(self.models), basis=self._basis())
        if stored and stored.basis == record.basis:
            record = stored
        elif len(self.models) > 1 and not self._sets_are_equal():
            record = self._cross_checked(record)
            self.store.add(record)
        asked = {opinion.formulation for opinion in record.opinions}
        unsure = judge_together(self.store.results, self.case).unexplained
        opinions = [self._second_opinion(name) for name in self.models if name in unsure - asked]
        if any(opinions):
            self.store.add(replace(record, opinions=[*record.opinions, *filter(None, opinions)]))

    @property
    def _task(self) -> Task:
        return task_named(self.case.task)

    def _runs(self, name: str) -> list[Run]:
        return [run for runs in self.store.results.cells_of(self.case.key, name).values() for run in runs]

    def _digests(self, name: str) -> set[str]:
        audits = self.store.results.audits_of(self.case.key, name).values()
        return {audit.digest for audit in audits if audit.digest and self._task.compares_sets}

    def _basis(self) -> str:
        facts = {}
        for name, model in self.models.items():
            outcomes = {f"{run.backend} {run.status} {run.objective}" for run in self._runs(name)}
            facts[name] = [model.breaks_symmetry, sorted(outcomes)]
        return sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:16]

    def _sets_are_equal(self) -> bool:
        digests = list(map(self._digests, self.models))
        return all(digests) and len(set().union(*digests)) == 1

    def _cross_checked(self, record: Contrast) -> Contrast:
        listed = {name: self.auditors[name].valid_solutions() for name in self.models}
        digests = {name: self.auditors[name].whole_listings() for name in self.models}
        answers = {self._task.answer_of(run) for name in self.models for run in self._runs(name) if run.finished}
        thorough = len(answers) > 1 or any(model.breaks_symmetry for model in self.models.values())
        job = ContrastJob(self.models, listed, digests, self._task, thorough)
        return self.site.call(contrast, Backend.of(_HOST), job, record, self.plan.settings.limits)

    def _second_opinion(self, name: str) -> Run | None:
        """An untimed run, if one backend alone has answered for this formulation."""
        answered = {voter_of(self.store.results, run) for run in self._runs(name) if run.finished}
        if votes_among(answered) != 1:
            return None
        backend = Backend.of(next(spec for spec in _SECOND_OPINIONS if spec not in answered))
        limits = untimed_limits(self.plan.settings.limits)
        run = Run(
            **self.case.key._asdict(),
            backend=backend.label,
            formulation=name,
            status="skipped",
            task=self.case.task,
            timeout=limits.seconds,
        )
        return self.site.call(measure, backend, self.models[name], run, limits)

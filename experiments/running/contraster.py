"""What is still needed to tell a broken formulation from a broken backend, and getting it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import sha256

from experiments.analysis.formulations import judge_together
from experiments.analysis.voters import voter_of, votes_among
from experiments.isolation.backend import Backend
from experiments.planning.plan import Plan
from experiments.records import Case, Contrast, Run
from experiments.running.audit import untimed_limits
from experiments.running.auditor import Auditor
from experiments.running.contrast import ContrastJob, contrast
from experiments.running.site import Site
from experiments.running.timing import measure
from experiments.storage.store import Store
from experiments.tasks import Task, task_named
from solvers.modelling.model import Model

_HOST = "backtracking"  # its worker has no library to load
_SECOND_OPINIONS = ("cpsat", "sat")  # the first of these that has not answered is asked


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
            record = self._by_the_rules(record)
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

    def _by_the_rules(self, record: Contrast) -> Contrast:
        listed = {name: self.auditors[name].valid_solutions() for name in self.models}
        digests = {name: self.auditors[name].whole_listings() for name in self.models}
        answers = {self._task.answer_of(run) for name in self.models for run in self._runs(name) if run.finished}
        thorough = len(answers) > 1 or any(model.breaks_symmetry for model in self.models.values())
        job = ContrastJob(self.models, listed, digests, self._task.improves, thorough)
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

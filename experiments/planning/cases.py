"""Gives each instance of a plan a label that names nothing else in its results folder."""

import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count
from threading import Lock

from experiments.analysis.published import published_about
from experiments.planning.plan import Group
from experiments.records import Case, Key
from experiments.storage.identity import fingerprint, was_stored_as
from experiments.tasks import BEST
from solvers.formats.instance import Instance, ReadModel, is_minizinc
from solvers.modelling.model import Model
from solvers.problem import Problem
from solvers.unread import UnreadProblem

_MOST_ARGUMENTS = 40  # each instance stores them, so a long list of words or files is left out


class Cases:
    """The plan's instances as records, matched with those that the folder already has."""

    def __init__(self, stored: Mapping[Key, Case]) -> None:
        self._stored = stored
        self._lock = Lock()
        self.planned: dict[Key, Case] = {}
        self._changed: list[str] = []  # stored instances whose label now stands for something else
        self._known: dict[tuple[object, ...], list[Key]] = {}

    def case_for(self, group: Group, instance: Instance) -> Case:
        """Groups that share an instance share its case, which then has the formulations of them all."""
        case = replace(_unlabelled(group, instance), position=group.positions.get(instance.label))
        occurrence = id(instance) if group.keeps_repeats else None
        with self._lock:
            known = self._known.setdefault((instance.label, case.task, case.series, occurrence), [])
            key = next((key for key in known if case.is_same_instance(self.planned[key])), None)
            if key is None:
                key = self._stored_key(group, instance, case) or self._new_key(group, instance)
                known.append(key)
                self.planned[key] = _joined(replace(case, instance=key.instance), self._stored.get(key))
            elif case.formulations:
                self.planned[key] = _joined(replace(case, instance=key.instance), self.planned[key])
            return self.planned[key]

    def take_changes(self) -> list[str]:
        """A sentence for each instance that has been found to have changed since the last call."""
        with self._lock:
            changed, self._changed = self._changed, []
        return changed

    def _stored_key(self, group: Group, instance: Instance, case: Case) -> Key | None:
        """The label under which the folder has this instance and task, if the plan has not used it."""
        for keys in _labels(group, instance):
            if not any(map(self._holder, keys)):
                break
            for key in keys:
                stored = self._stored.get(key)
                if key in self.planned or stored is None:
                    continue
                if stored.is_blank or case.is_blank:
                    if _is_same_input(group, case, stored):
                        return key
                    continue
                if stored.task != case.task:
                    continue
                is_plain = not case.formulations and not stored.formulations
                if case.is_same_instance(stored) or (is_plain and was_stored_as(instance.problem, stored.fingerprint)):
                    return key
        return None

    def _new_key(self, group: Group, instance: Instance) -> Key:
        """The first free label. It names the task only where another task holds the plain one."""
        displaced = None
        for plain, with_task in _labels(group, instance):
            holder = self._holder(plain)
            key = with_task if holder and holder.task != group.task_of(instance).name else plain
            if not self._holder(key):
                break
            if key not in self.planned:
                displaced = key
        if displaced and not self._stored[displaced].is_blank:
            self._changed.append(f"the instance {' '.join(displaced)} has changed")
        return key

    def _holder(self, key: Key) -> Case | None:
        return self.planned.get(key) or self._stored.get(key)


def _is_same_input(group: Group, case: Case, stored: Case) -> bool:
    """For two cases of one label, of which one was not built: it has no fingerprint, and its task is a guess."""
    if group.task and group.task is not BEST and stored.task != case.task:
        return False
    return stored.is_blank or stored.arguments == case.arguments


def _unlabelled(group: Group, instance: Instance) -> Case:
    """The record of an instance, before its label is settled."""
    published = published_about(instance)
    formulations = {
        name: {"fingerprint": fingerprint(model), "breaks_symmetry": model.breaks_symmetry}
        for name, model in instance.formulations.items()
    }
    return Case(
        problem=instance.problem.name,
        instance=instance.label,
        task=group.task_of(instance).name,
        series=group.series_of(instance),
        size=instance.size,
        parameters=dict(instance.parameters),
        axis=instance.axis,
        family=instance.family,
        folder=instance.folder,
        unbuilt=instance.unbuilt,
        arguments=shlex.join(instance.arguments) if len(instance.arguments) <= _MOST_ARGUMENTS else "",
        fingerprint="" if instance.is_blank else fingerprint(instance.problem),
        formulations=formulations,
        source=instance.source,
        read_as=_read_as(instance.problem),
        is_passed_on=isinstance(instance.problem, ReadModel) and instance.problem.source is not None,
        compiler=_compiler_of(instance.problem),
        unchecked=instance.problem.unchecked if isinstance(instance.problem, UnreadProblem) else None,
        published=published.solutions,
        published_objective=published.objective,
        published_in=published.source,
    )


def _read_as(problem: Problem) -> str:
    if isinstance(problem, UnreadProblem):
        return "unread"
    if isinstance(problem, ReadModel) and problem.is_from_flatzinc:
        return "flatzinc"
    if isinstance(problem, ReadModel) and problem.source:
        return problem.source.format
    return "model" if isinstance(problem, Model) else "puzzle"


def _compiler_of(problem: Problem) -> str | None:
    return problem.compiler if is_minizinc(problem) else None


def _joined(case: Case, earlier: Case | None) -> Case:
    """The case, with any other formulations that it had before. What was measured stays if it cannot be built now."""
    if earlier and case.is_blank and not earlier.is_blank:
        return replace(earlier, unbuilt=case.unbuilt)
    if earlier is None or not earlier.formulations:
        return case
    return replace(case, fingerprint=earlier.fingerprint, formulations=earlier.formulations | case.formulations)


def _labels(group: Group, instance: Instance) -> Iterator[tuple[Key, Key]]:
    """8, 8 #2, 8 #3 and so on, each without and with the task's name."""
    for number in count(1):
        label = instance.label if number == 1 else f"{instance.label} #{number}"
        yield Key(instance.problem.name, label), Key(instance.problem.name, f"{label} ({group.task_of(instance).name})")

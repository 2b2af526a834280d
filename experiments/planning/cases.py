"""Gives each instance of a plan a label that names nothing else in its results folder."""

import shlex
from collections.abc import Iterator, Mapping
from itertools import count
from threading import Lock

from experiments.analysis.published import published_about
from experiments.planning.plan import Group
from experiments.records import Case, Key
from experiments.storage.identity import fingerprint, was_stored_as
from solvers.formats.instance import Instance

_MOST_ARGUMENTS = 40  # each instance stores them, so a long list of words or files is left out


class Cases:
    """The plan's instances as records, matched with those that the folder already has."""

    def __init__(self, stored: Mapping[Key, Case]) -> None:
        self._stored = stored
        self._lock = Lock()
        self.planned: dict[Key, Case] = {}
        self.changed: list[str] = []  # stored instances whose label now stands for something else
        self._known: dict[tuple[object, ...], Case] = {}

    def case_for(self, group: Group, instance: Instance) -> Case:
        problem = instance.problem
        series = group.series_of(instance)
        content = fingerprint(problem)
        occurrence = id(instance) if group.keeps_repeats else None
        identity = instance.label, content, group.task_of(instance).name, series, occurrence
        with self._lock:
            if identity not in self._known:
                key = self._stored_key(group, instance, content) or self._new_key(group, instance)
                published = published_about(instance)
                self._known[identity] = self.planned[key] = Case(
                    **key._asdict(),
                    task=group.task_of(instance).name,
                    series=series,
                    size=instance.size,
                    parameters=dict(instance.parameters),
                    arguments=shlex.join(instance.arguments) if len(instance.arguments) <= _MOST_ARGUMENTS else "",
                    fingerprint=content,
                    published=published.solutions,
                    published_objective=published.objective,
                    published_in=published.source,
                )
            return self._known[identity]

    def _stored_key(self, group: Group, instance: Instance, content: str) -> Key | None:
        """The label under which the folder has this instance and task, if the plan has not used it."""
        for keys in _labels(group, instance):
            if not any(map(self._holder, keys)):
                break
            for key in keys:
                stored = self._stored.get(key)
                if key in self.planned or stored is None or stored.task != group.task_of(instance).name:
                    continue
                if stored.fingerprint == content or was_stored_as(instance.problem, stored.fingerprint):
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
        if displaced:
            self.changed.append(f"the instance {' '.join(displaced)} has changed")
        return key

    def _holder(self, key: Key) -> Case | None:
        return self.planned.get(key) or self._stored.get(key)


def _labels(group: Group, instance: Instance) -> Iterator[tuple[Key, Key]]:
    """8, 8 #2, 8 #3 and so on, each without and with the task's name."""
    for number in count(1):
        label = instance.label if number == 1 else f"{instance.label} #{number}"
        yield Key(instance.problem.name, label), Key(instance.problem.name, f"{label} ({group.task_of(instance).name})")

"""Gives each instance of a plan a label that names nothing else in its results folder."""

from collections.abc import Iterator, Mapping
from itertools import count
from threading import Lock

from experiments.analysis.published import published_count
from experiments.planning.plan import Group
from experiments.records import Case, Key
from experiments.storage.identity import fingerprint, was_stored_as
from solvers.formats.instance import Instance


class Cases:
    """The plan's instances as records, matched with those that the folder already has."""

    def __init__(self, stored: Mapping[Key, Case]) -> None:
        self._stored, self._lock = stored, Lock()
        self.planned: dict[Key, Case] = {}
        self.changed: list[str] = []  # stored instances whose label now stands for something else
        self._known: dict[tuple[str, ...], Case] = {}

    def case_for(self, group: Group, instance: Instance) -> Case:
        problem = instance.problem
        series = group.series_of(instance)
        content = fingerprint(problem)
        identity = instance.label, content, group.task.name, series
        with self._lock:
            if identity not in self._known:
                key = self._free_key(group, instance, content)
                published, source = published_count(problem) or (None, None)
                self._known[identity] = self.planned[key] = Case(
                    **key._asdict(),
                    task=group.task.name,
                    series=series,
                    size=instance.size,
                    fingerprint=content,
                    published=published,
                    published_in=source,
                )
            return self._known[identity]

    def _free_key(self, group: Group, instance: Instance, content: str) -> Key:
        """The first label that the plan has not used, and under which nothing else is stored."""
        displaced = None
        for suffix in _suffixes(group):
            key = Key(instance.problem.name, instance.label + suffix)
            if key in self.planned:
                continue
            if (stored := self._stored.get(key)) is None:
                break
            if stored.task != group.task.name:
                continue
            if stored.fingerprint == content or was_stored_as(instance.problem, stored.fingerprint):
                return key
            displaced = key
        if displaced:
            self.changed.append(f"the instance {' '.join(displaced)} has changed")
        return key


def _suffixes(group: Group) -> Iterator[str]:
    yield ""
    if group.task.title:
        yield f" ({group.task.name})"
    yield from (f" #{number}" for number in count(2))

"""Problems that are given from Python: as objects, or as the paths of files."""

import os
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from experiments.planning.plan import Group
from experiments.tasks import Task
from solvers.errors import InputError, unknown
from solvers.formats.instance import Instance
from solvers.loading.formulations import fault_in_comparing, fault_in_name
from solvers.loading.sweep import SEED
from solvers.modelling.model import Model
from solvers.modelling.naming import Naming
from solvers.problem import Problem


def groups_of(
    given: Sequence[Any], task: Task | None, axis: str | None = None, note: Callable[[str], None] = lambda _: None
) -> list[Group]:
    """One group for each stretch of the same kind. Each entry is a problem, a dict of formulations, or a path."""
    if not given or not all(isinstance(entry, Problem | Mapping) or _is_path(entry) for entry in given):
        raise InputError("compare needs problems, such as [Queens(8)], or the paths of model files")
    instances = iter(_placed([entry for entry in given if not _is_path(entry)], axis))
    groups = []
    for are_paths, stretch in groupby(given, _is_path):
        entries = list(stretch)
        if are_paths:
            group = Group([], [], task, keeps_repeats=True)
            group.add_input("model", list(map(os.fsdecode, entries)), {}, Path(), note)
            groups.append(group)
        else:
            kinds = groupby(islice(instances, len(entries)), lambda one: (one.problem.name, one.problem.variant))
            groups += [Group(list(alike), [], task, keeps_repeats=True) for _, alike in kinds]
    return groups


def _is_path(entry: object) -> bool:
    return isinstance(entry, str | os.PathLike)


def _placed(given: Sequence[Problem | Mapping[str, Model]], axis: str | None) -> list[Instance]:
    """An instance for each entry. Models of one name make a series."""
    instances = list(map(_instance, given))
    namings = list(filter(None, map(_naming, instances)))
    if axis is not None:
        _require_axis(namings, axis)
    names = {naming.name for naming in namings}
    alike = {name: [naming for naming in namings if naming.name == name] for name in names}
    sweeps = {name: _Sweep(members, axis) for name, members in alike.items()}
    for index, instance in enumerate(instances):
        if naming := _naming(instance):
            instances[index] = sweeps[naming.name].placed(instance, naming)
    return instances


def _instance(entry: Problem | Mapping[str, Model]) -> Instance:
    if isinstance(entry, Problem):
        return Instance(entry.label, entry, entry.series_size)
    if not entry or not all(isinstance(model, Model) for model in entry.values()):
        raise InputError('formulations are a dict from names to models, such as {"primal": f(7), "dual": g(7)}')
    for fault in [*map(fault_in_name, entry), fault_in_comparing(entry)]:
        if fault:
            raise InputError(fault)
    [(name, first), *_] = entry.items()
    return Instance(first.label, first, formulation=name, formulations=dict(entry))


def _naming(instance: Instance) -> Naming | None:
    """Of several formulations, the first that has a name speaks for all."""
    models = [problem for problem in instance.problems.values() if isinstance(problem, Model)]
    return next((model.naming for model in models if model.naming), None)


def _require_axis(namings: Sequence[Naming], axis: str) -> None:
    known = dict.fromkeys(name for naming in namings for name in naming.parameters)
    if not known:
        raise InputError(f'the axis {axis} must be a parameter of the models, as in m.named("mine", {axis}=8)')
    if axis not in known:
        raise unknown("axis", axis, known)
    if any(type(naming.parameters.get(axis, 0)) not in (int, float) for naming in namings):
        raise InputError(f"the axis {axis} must have numbers as its values")


class _Sweep:
    """The models of one name. Their axis is chosen as for --param."""

    def __init__(self, namings: Sequence[Naming], axis: str | None) -> None:
        names = dict.fromkeys(name for naming in namings for name in naming.parameters)
        values = {name: [naming.parameters.get(name) for naming in namings] for name in names}
        swept = [name for name in names if len(set(values[name])) > 1]
        candidates = [name for name in swept if name != SEED] or swept or list(names)
        if axis is not None and axis in names:
            candidates = [axis]
        kinds = {type(value) for name in candidates for value in values[name]}
        self._axis = candidates[0] if len(candidates) == 1 and kinds <= {int, float} else None
        self._is_whole = kinds == {int}
        self._pooled = [SEED] if SEED in swept else []

    def placed(self, instance: Instance, naming: Naming) -> Instance:
        """The instance, with its label and its place in a series."""
        instance = instance._replace(label=naming.label, parameters=naming.parameters, family=naming.name)
        if self._axis is None:
            return instance
        size = int(naming.parameters[self._axis]) if self._is_whole else None
        return instance._replace(axis=self._axis, size=size, family=naming.label_without([self._axis, *self._pooled]))

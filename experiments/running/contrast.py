"""The untimed pass between formulations: hold the solutions of each to the rules of the others."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import zip_longest
from reprlib import repr as brief

from experiments.isolation.backend import Backend
from experiments.isolation.channel import Channel, Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.records import Contrast, Exhibit
from experiments.running.audit import LONGEST_KEPT, drawing_of, untimed_limits
from solvers.modelling.model import Model
from solvers.problem import Solution

SAMPLE = 100  # solutions of one kind, where more would probably show nothing new


@dataclass
class ContrastJob:
    """The job. It sends each exhibit as it is found, and how many solutions it has checked."""

    models: Mapping[str, Model]
    listed: Mapping[str, set[Solution]]  # valid solutions of each formulation, from any backend
    digests: Mapping[str, set[str]]  # of the listings among those that came to their end
    optimises: bool
    thorough: bool  # whether a solution may be hiding among those that could not be compared as sets

    def __call__(self, channel: Channel) -> None:
        channel.send(clock="start")
        patterns = set()
        for checked, solution in enumerate(self._candidates(), 1):
            exhibit = self._exhibit(solution)
            pattern = tuple(exhibit.allowed.items()), tuple(exhibit.absent_from)
            if pattern not in patterns:
                patterns.add(pattern)
                channel.send(self._drawn(exhibit))
            channel.send(checked)

    def _candidates(self) -> Iterator[Solution]:
        """Solutions are of one kind if the same formulations listed them. The kinds take turns."""
        kinds: dict[frozenset[str], list[Solution]] = {}
        for solution in sorted(set().union(*self.listed.values())):
            holders = frozenset(name for name in self.models if solution in self.listed[name])
            kinds.setdefault(holders, []).append(solution)
        queues = [solutions[: self._how_many(holders)] for holders, solutions in kinds.items()]
        for turn in zip_longest(*queues):
            yield from (solution for solution in turn if solution is not None)

    def _how_many(self, holders: frozenset[str]) -> int | None:
        """None for all of them."""
        others = self.models.keys() - holders
        if not others and not self.optimises:
            return 0
        if self.thorough and any(not self.digests[name] and not self.models[name].breaks_symmetry for name in others):
            return None
        return SAMPLE

    def _exhibit(self, solution: Solution) -> Exhibit:
        exhibit = Exhibit(solution=solution, allowed={}, forbidden={}, absent_from=[])
        for name, model in self.models.items():
            is_listed = solution in self.listed[name]
            if not is_listed and (reason := model.violation(solution)):
                exhibit.forbidden[name] = reason
            elif not self.optimises:
                exhibit.allowed[name] = None
                if not is_listed:
                    exhibit.absent_from += sorted(self.digests[name])
            elif (objective := model.objective_of(solution)) is None:
                exhibit.forbidden[name] = "the objective is undefined for it"
            else:
                exhibit.allowed[name] = objective
        return exhibit

    def _drawn(self, exhibit: Exhibit) -> Exhibit:
        if len(exhibit.solution) > LONGEST_KEPT:
            return replace(exhibit, solution=brief(exhibit.solution))
        owner = next(name for name in self.models if exhibit.solution in self.listed[name])
        return replace(exhibit, drawing=drawing_of(self.models[owner], exhibit.solution))


def contrast(pool: Pool, host: Backend, job: ContrastJob, record: Contrast, limits: Limits) -> Contrast:
    """`record`, filled in. The job runs in a worker of `host`, but does not use that backend."""
    try:
        for message in pool.run(host, job, untimed_limits(limits), None):
            if isinstance(message, Exhibit):
                record = replace(record, exhibits=[*record.exhibits, message])
            else:
                record = replace(record, checked=message)
    except Failure as failure:
        return replace(record, message=failure.message)
    return record

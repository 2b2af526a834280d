"""Whether a solver's time grows with the board, as that of any search must."""

from collections.abc import Sequence
from dataclasses import dataclass

from experiments.isolation.backend import Backend
from experiments.isolation.channel import Channel
from experiments.tasks import task_named
from solvers import Problem, get_solver
from solvers.interface import Solver

_PASSES = 7  # the quickest is the least disturbed
_SETS_GROWTH = 4  # if the times of `sets` differ by this factor, a search's must differ
_LEAST_GROWTH = 1.5  # by this one


@dataclass
class Growth:
    """A job that sends whether the solver's time is flat over these boards."""

    backend: Backend
    boards: Sequence[Problem]
    task: str

    def __call__(self, channel: Channel) -> None:
        channel.send(clock="start")
        solver, _ = self.backend.create(threads=1)
        channel.send(is_flat(self._times(solver, _PASSES), self._times(get_solver("sets"), 2)))

    def _times(self, solver: Solver, passes: int) -> list[float]:
        task = task_named(self.task)
        return [min(task.perform(solver, board).seconds for _ in range(passes)) for board in self.boards]


def is_flat(own: Sequence[float], sets: Sequence[float]) -> bool:
    """Whether its times stay level where those of `sets` grow."""
    return max(sets) > _SETS_GROWTH * min(sets) and max(own) < _LEAST_GROWTH * min(own)

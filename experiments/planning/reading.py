"""Reading input. A file that is code is run in a worker, under the limits of a run."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from experiments.isolation.backend import Backend
from experiments.isolation.channel import Channel, Failure
from experiments.isolation.server import FORK, IN_SERVER
from experiments.isolation.worker import Limits, Worker
from solvers import loading
from solvers.errors import InputError
from solvers.formats.files import decode
from solvers.formats.instance import Instance, Note, Reading, Recipe

MOST_INSTANCES = 200_000
_STANDARD_ERROR = 2


class Unbuilt(InputError):
    """An instance that passed a limit while it was being made, before any backend saw it."""

    def __init__(self, problem: str, recipe: Recipe, failure: Failure) -> None:
        super().__init__(f"{problem} {recipe.label} was not built: {failure.message}")
        self.label = recipe.label
        self.parameters = dict(recipe.parameters)
        self.status = failure.status


def read(
    problem: str, inputs: loading.Inputs, flags: Mapping[str, Any], folder: Path, limits: Limits, compares: bool = False
) -> Reading:
    """As `loading.read`, with each recipe followed in a worker."""
    builder = _Builder(problem, limits)
    return builder.closing_after(loading.read(problem, inputs, flags, folder, builder.follow, compares))


def reading_limits(limits: Limits, backends: Iterable[Backend]) -> Limits:
    """The time limit is an outside program's own. So where one is named, our reading has a longer limit."""
    if limits.seconds and any(backend.capabilities.starts_program for backend in backends):
        return replace(limits, seconds=limits.for_our_work)
    return limits


@dataclass
class _Builder:
    problem: str
    limits: Limits
    _worker: Worker | None = None  # started for the first recipe, since most inputs have none

    def follow(self, recipe: Recipe) -> list[Instance | Note | InputError]:
        try:
            if self._worker is None or not self._worker.alive:
                self._worker = Worker(None, _STANDARD_ERROR, None)
                list(self._worker.run(_warm_up, Limits(), IN_SERVER))
            return list(self._worker.run(partial(_make, recipe), self.limits, FORK))
        except Failure as failure:
            if failure.status in ("timeout", "memory"):
                return [Unbuilt(self.problem, recipe, failure)]
            raise InputError(failure.message if failure.bad_input else f"{recipe.label}: {failure.message}") from None

    def closing_after(self, reading: Reading) -> Reading:
        try:
            yield from reading
        finally:
            if self._worker:
                self._worker.close()


def _warm_up(channel: Channel) -> None:
    """Import the library that decodes text once, and not again in the fork for each recipe."""
    decode(b"")


def _make(recipe: Recipe, channel: Channel) -> None:
    channel.send(clock="start")
    made = list(recipe.make())
    channel.send(clock="stop")
    for item in made:
        channel.send(item)


def check_instance_count(instances: int) -> None:
    if instances > MOST_INSTANCES:
        raise InputError(f"an experiment takes at most {MOST_INSTANCES:,} instances from one input")


def instances_in(reading: Reading, note: Callable[[str], None]) -> Iterator[Instance]:
    """The instances alone. An experiment does not start on input that is partly broken."""
    instances = 0
    for item in reading:
        if isinstance(item, InputError):
            raise item
        if isinstance(item, Note):
            note(item)
        else:
            instances += 1
            check_instance_count(instances)
            if clash := item.problem.clash():
                note(f"{item.problem.name} {item.label} has no solution: {clash}")
            yield item

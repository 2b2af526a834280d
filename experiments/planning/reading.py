"""Reading input. A file that is code is run in a worker, under limits."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any

from experiments.isolation.backend import Backend
from experiments.isolation.channel import Channel, Failure
from experiments.isolation.server import FORK, IN_SERVER
from experiments.isolation.worker import Limits, Worker
from experiments.records import Case
from solvers import loading
from solvers.errors import InputError
from solvers.formats.files import decode
from solvers.formats.instance import Instance, Note, Reading, Recipe
from solvers.modelling.model import Model

MOST_INSTANCES = 200_000
_STANDARD_ERROR = 2


class Unbuilt(InputError):
    """An instance that passed a limit while it was being made, before any backend saw it."""

    def __init__(self, problem: str, recipe: Recipe, failure: Failure, limits: Limits) -> None:
        super().__init__(f"{problem} {recipe.label} was not built: {failure.message}")
        self.label = recipe.label
        self.parameters = dict(recipe.parameters)
        self.status = failure.status
        self.cause = f"building it took {failure.message}"
        if failure.status == "timeout":
            self.cause = f"building it took more than {limits.seconds:g} s, the limit that --build-timeout sets"


def read(
    problem: str,
    inputs: loading.Inputs,
    flags: Mapping[str, Any],
    folder: Path,
    limits: Limits,
    backends: Iterable[Backend] = (),
) -> Reading:
    """As `loading.read`, with each recipe followed in a worker. `backends` are those that will be given the result."""
    builder = Builder(limits)
    follow = partial(builder.follow, problem, may_stay_unread=any(map(_runs_minizinc, backends)))
    return builder.closing_after(loading.read(problem, inputs, flags, folder, follow))


def _runs_minizinc(backend: Backend) -> bool:
    return backend.protocol == "minizinc"


def reading_limits(limits: Limits, backends: Iterable[Backend]) -> Limits:
    """The time limit is an outside program's own. So where one is named, our reading has a longer limit."""
    if limits.seconds and any(backend.capabilities.starts_program for backend in backends):
        return replace(limits, seconds=limits.for_our_work)
    return limits


class Builder:
    """Follows recipes in a worker, one at a time, each under the limits. Any thread may use it."""

    def __init__(self, limits: Limits, note: Callable[[str], None] = lambda _: None) -> None:
        self._limits = limits
        self._note = note
        self._noted: set[str] = set()
        self._lock = Lock()
        self._worker: Worker | None = None  # started for the first recipe, since most inputs have none

    def follow(self, problem: str, recipe: Recipe, may_stay_unread: bool = False) -> list[Instance | Note | InputError]:
        """What the recipe makes, or Unbuilt at a limit. Raises InputError for a mistake in its input."""
        try:
            return self._run(recipe.make, self._limits)
        except Failure as failure:
            if failure.status not in ("timeout", "memory"):
                message = failure.message if failure.bad_input else f"{recipe.label}: {failure.message}"
                raise InputError(message) from None
            unbuilt = Unbuilt(problem, recipe, failure, self._limits)
        if may_stay_unread and (unread := self._unread(recipe, unbuilt.cause)):
            return [unread]
        return [unbuilt]

    def instance(self, problem: str, recipe: Recipe, backends: Iterable[Backend], stored: Case | None) -> Instance:
        """What the recipe makes, or else a blank that says why not. `stored` is an earlier case of its label.

        A file keeps the form that it was measured in, since the read and the unread form write solutions differently.
        """
        may_stay_unread = any(map(_runs_minizinc, backends))
        if stored and stored.fingerprint:
            may_stay_unread = stored.read_as == "unread"
            if may_stay_unread and stored.unbuilt and (unread := self._unread(recipe, stored.unbuilt)):
                return unread
        try:
            made = self.follow(problem, recipe, may_stay_unread)
            [instance] = instances_in(iter(made), self.note)
        except Unbuilt as error:
            return blank_for(recipe, error.cause)
        except InputError as error:
            return blank_for(recipe, str(error))
        return instance

    def note(self, text: str) -> None:
        """Many recipes may come from one file, so each note is passed on once."""
        subject = getattr(text, "subject", "") or str(text)
        if subject not in self._noted:
            self._noted.add(subject)
            self._note(text)

    def _unread(self, recipe: Recipe, cause: str) -> Instance | None:
        """Nothing is flattened for it, so a short limit on building is not meant for this."""
        limits = replace(self._limits, seconds=self._limits.for_our_work if self._limits.seconds else None)
        if recipe.make_unread:
            with suppress(Failure):
                instance: Instance = self._run(partial(recipe.make_unread, cause), limits)[0]
                return instance._replace(unbuilt=cause)
        return None

    def _run(self, make: Callable[[], Iterable[Instance | Note]], limits: Limits) -> list[Any]:
        with self._lock:
            if self._worker is None or not self._worker.alive:
                self._worker = Worker(None, _STANDARD_ERROR, None)
                list(self._worker.run(_warm_up, Limits(), IN_SERVER))
            return list(self._worker.run(partial(_make, make), limits, FORK))

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    def closing_after(self, reading: Reading) -> Reading:
        with closing(self):
            yield from reading


def blank_for(recipe: Recipe, cause: str) -> Instance:
    """What holds the place of an instance that could not be made."""
    return recipe.place(Model())._replace(unbuilt=cause, parameters=dict(recipe.parameters))


def _warm_up(channel: Channel) -> None:
    """Import the library that decodes text once, and not again in the fork for each recipe."""
    decode(b"")


def _make(make: Callable[[], Iterable[Instance | Note]], channel: Channel) -> None:
    channel.send(clock="start")
    made = list(make())
    channel.send(clock="stop")
    for item in made:
        channel.send(item)


def check_instance_count(instances: int) -> None:
    if instances > MOST_INSTANCES:
        raise InputError(f"an experiment takes at most {MOST_INSTANCES:,} instances from one input")


def instances_in(reading: Reading, note: Callable[[str], None]) -> Iterator[Instance]:
    """The instances alone. Raises the first error that the reading has."""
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

"""Reading input. A file that is code is run in a worker, under the limits of a run."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from experiments.isolation.channel import Channel, Failure
from experiments.isolation.server import FORK
from experiments.isolation.worker import Limits, Worker
from solvers import formats
from solvers.errors import InputError
from solvers.formats.instance import Instance, Note, Reading
from solvers.formats.model import label_of, sizes_of

MOST_INSTANCES = 200_000
_STANDARD_ERROR = 2


class Unbuilt(InputError):
    """A model whose own code passed a limit, before any backend saw it."""

    def __init__(self, label: str, failure: Failure) -> None:
        super().__init__(f"model {label} was not built: {failure.message}")
        self.label, self.status = label, failure.status


def read(problem: str, text: str, flags: Mapping[str, Any], folder: Path, limits: Limits) -> Reading:
    reading = formats.read(problem, text, flags, folder)  # checks the flags, and is lazy
    return _models(text, flags.get("size"), folder, limits) if problem == "model" else reading


def _models(text: str, size: str | None, folder: Path, limits: Limits) -> Reading:
    """One job for each size, so that nothing is built while the size before is being timed."""
    with closing(Worker(None, _STANDARD_ERROR, None)) as worker:
        for n in [None] if size is None else sizes_of(size):
            try:
                yield from list(worker.run(partial(_build, text, n, folder), limits, FORK))
            except Failure as failure:
                if failure.status not in ("timeout", "memory"):
                    raise InputError(failure.message if failure.bad_input else f"{text}: {failure.message}") from None
                yield Unbuilt(label_of(text, n), failure)


def _build(text: str, n: int | None, folder: Path, channel: Channel) -> None:
    channel.send(clock="start")
    for instance in formats.read("model", text, {} if n is None else {"size": str(n)}, folder):
        channel.send(instance, "stop")


def instances_in(reading: Reading, note: Callable[[str], None]) -> Iterator[Instance]:
    """The instances alone. An experiment does not start on input that is partly broken."""
    for number, item in enumerate(reading):
        if isinstance(item, InputError):
            raise item
        if number > MOST_INSTANCES:
            raise InputError(f"an experiment takes at most {MOST_INSTANCES:,} instances from one input")
        if isinstance(item, Note):
            note(item)
        else:
            if clash := item.problem.clash():
                note(f"{item.problem.name} {item.label} has no solution: {clash}")
            yield item

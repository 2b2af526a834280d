"""A child process under limits, and the jobs that `prove` and `verify` give it."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from time import monotonic
from typing import Any, Self, TypeAlias, TypeVar

from experiments.isolation.channel import Channel
from experiments.isolation.server import FORK, IN_SERVER
from experiments.isolation.worker import Job, Limits, Worker
from experiments.running.recheck import recheck, sample_of
from solvers.errors import BadAnswer, InputError
from solvers.formats.instance import Instance, Note, is_minizinc

Given = TypeVar("Given")
Made = TypeVar("Made")
Notes: TypeAlias = Callable[[str], None]

_STANDARD_ERROR = 2


class Workshop:
    """A child process whose jobs share one time limit. Their temporary files go when it ends, however it does."""

    def __init__(self, limits: Limits, note: Notes) -> None:
        self._limits = limits
        self._note = note
        self._spent = 0.0
        self.seconds = 0.0  # what the latest job took
        self._worker = Worker(None, _STANDARD_ERROR, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._worker.close()

    def prepare(self, job: Job) -> None:
        """Do a job off the clock. The later ones find loaded what it loads."""
        list(self._worker.run(job, Limits(), IN_SERVER))

    def run(self, work: Callable[[Given, Notes], Iterator[Made]], given: Given) -> Iterator[Made]:
        """Yield what the work yields. Raises Failure if it fails, or passes a limit."""
        for item in self._worker.run(partial(_perform, work, given, self._spent), self._limits, FORK):
            if isinstance(item, Note):
                self._note(item)
            elif isinstance(item, float):
                self.seconds = item
                self._spent += item
            else:
                yield item


def _perform(work: Callable[[Given, Notes], Iterator[object]], given: Given, spent: float, channel: Channel) -> None:
    """Send the work's notes and results, and then the seconds that it took."""
    channel.send(clock=spent)
    started = monotonic()
    for item in work(given, lambda text: channel.send(Note(text))):
        channel.send(item)
    channel.send(monotonic() - started)


def proving(instance: Instance, note: Notes) -> Iterator[Path]:
    """Yields the temporary folder of a certificate that has not been verified yet."""
    from experiments.proofs.prover import write_certificate

    folder = Path(mkdtemp())
    solutions = write_certificate(instance, folder, note)
    problem = instance.problem
    if is_minizinc(problem):  # its compiler is a part of the encoding, so that is tested too
        sample = [(solution, problem.objective_of(solutions[0])) for solution, _ in sample_of(solutions)]
        record = recheck(problem, instance.label, sample)
        if record.rejected is not None:
            raise BadAnswer(f"{record.accusation}\n{record.rejected}")
        if record.message:
            note(f"MiniZinc could not check a solution: {record.message}")
    yield folder


def load_checker(channel: Channel) -> None:
    """Numba compiles the checker at its first use ever, and loads it at its first use in a process."""
    from experiments.proofs import drat

    empty_clause = drat.parse(b"0", "")
    drat.check(empty_clause, empty_clause)


def verifying(folder: Path, note: Notes) -> Iterator[dict[str, Any]]:
    """Yields the fields of the verdict."""
    from experiments.proofs.drat import Rejected
    from experiments.proofs.verifier import NewerFormat, verify

    try:
        yield {"verified": True, **verify(folder)._asdict()}
    except Rejected as rejection:
        yield {"verified": False, "reason": str(rejection)}
    except (NewerFormat, OSError) as error:
        raise InputError(str(error)) from None

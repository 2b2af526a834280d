"""The harness's side of a worker: send it a job, and hold that job to its limits of time and memory."""

import math
import os
import resource
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from time import monotonic, process_time
from typing import Any, TypeAlias, cast

import cloudpickle
import psutil

from experiments.isolation.channel import Channel, Clock, Failure
from experiments.isolation.server import DONE, IN_SERVER, NUMBER, main
from experiments.units import format_bytes
from solvers.search.memory import MEMORY_LIMIT
from solvers.search.usage import bytes_of, cpu_seconds_of, family_of, high_water_mark, own_peak_memory
from solvers.sources import ROOT
from solvers.stopwatch import moment_after

# A job whose `stops_when_asked` is true gets SIGINT at its time limit, and a moment to say how far it got.
Job: TypeAlias = Callable[[Channel], None]

UNTIMED_SECONDS = 600.0  # the most that a job with a time limit may spend with its clock stopped
_LEAST_FOR_OUR_WORK = 60.0  # seconds, to translate for an outside program and to check its answers
_POLL_SECONDS = 0.02
_POLLS_PER_SCAN = 5  # finding descendants costs milliseconds, so it is not done at every poll

# The current folder may have a solvers.py of its own, so ours are imported before the caller's path is added.
_BOOTSTRAP = f"""\
import sys
descriptor, root, *callers_path = sys.argv[1:]
if root not in sys.path:
    sys.path.insert(0, root)
from {main.__module__} import main
sys.path += [entry for entry in callers_path if entry not in sys.path]
del sys.argv[1:]
main(int(descriptor))"""

_SAME_EVERYWHERE = {"PYTHONHASHSEED": "0"} | {f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS", "MKL")}
_NEVER_INHERITED = ("MALLOC_TRIM_THRESHOLD_",)  # Dask's nanny sets it, and it changes what allocating costs


@dataclass(frozen=True)
class Limits:
    """What one run may use. None is no limit."""

    seconds: float | None = None
    memory: int | None = None  # resident bytes, over the job and its descendants

    def enforce(self, memory: int) -> None:
        """For a search that has ended, since it can pass the memory limit between two polls."""
        if self.memory and memory > self.memory:
            raise self.out_of_memory()

    def out_of_time(self) -> Failure:
        return Failure("timeout", f"no answer within {self.seconds:g} s")

    @property
    def for_our_work(self) -> float:
        """The seconds that we may spend on an outside program's run, beside its own."""
        return max(_LEAST_FOR_OUR_WORK, self.seconds or math.inf)

    def out_of_our_time(self) -> Failure:
        return Failure("timeout", f"cpbench took more than {self.for_our_work:g} s to translate for it and check it")

    def out_of_memory(self) -> Failure:
        return Failure("memory", f"more than {format_bytes(self.memory or 0)} of memory")


class Worker:
    """A process that has loaded one backend, and does jobs on it one at a time."""

    def __init__(self, folder: Path | None, output: int, errors: int | None) -> None:
        self._control, theirs = socket.socketpair()
        path = [str(Path(entry).absolute()) for entry in sys.path]
        inherited = {name: value for name, value in os.environ.items() if name not in _NEVER_INHERITED}
        with theirs:
            self._keeper = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOTSTRAP, str(theirs.fileno()), str(ROOT), *path],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=errors,
                pass_fds=[theirs.fileno()],
                cwd=folder,
                env=inherited | _SAME_EVERYWHERE,
                start_new_session=True,  # Ctrl-C is for the harness alone, which then closes its workers
                bufsize=0,
            )
        self.alive = True

    def close(self) -> None:
        """End the worker and all that it started. Any thread may call this, at any time."""
        self.alive = False
        assert self._keeper.stdin
        with suppress(OSError, ValueError):
            self._keeper.stdin.write(b"x")
        self._keeper.stdin.close()
        self._keeper.wait()

    def responds(self) -> bool:
        """Whether it is still there. Being killed while idle must not cost the next run."""
        try:
            self._control.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
        except BlockingIOError:
            return True
        except OSError:
            pass
        self.close()
        return False

    def run(self, job: Job, limits: Limits, mode: bytes) -> Generator[Any, None, None]:
        """Yield the job's messages. Raise Failure if it fails, dies or passes a limit."""
        payload = cloudpickle.dumps(partial(_knowing_limit, limits.memory, job))
        ours, theirs = socket.socketpair()
        with ours:
            try:
                with theirs:
                    socket.send_fds(self._control, [mode], [theirs.fileno()])
                    pid = self._number()  # macOS can lose a descriptor that is closed before it is received
                channel = Channel(ours)
                with suppress(ConnectionError):  # if it has died, supervising finds out how
                    channel.send_pickled(payload)
                ending = yield from _supervise(channel, pid, limits, getattr(job, "stops_when_asked", False))
            except (EOFError, ConnectionError):
                self.close()
                raise Failure("error", "its worker process died") from None
            except BaseException:
                self.close()
                raise
        if ending != DONE or mode != IN_SERVER:
            self._end(pid, ending, retire=mode == IN_SERVER)
        else:
            self._number()

    def _end(self, pid: int, ending: str | Failure | None, retire: bool) -> None:
        if isinstance(ending, Failure):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        try:
            code = self._number()
        except (EOFError, ConnectionError):
            code = None
            retire = True
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(pid, signal.SIGKILL)
        if retire:
            self.close()
        if ending != DONE:
            raise ending if isinstance(ending, Failure) else Failure("error", _death(code))

    def _number(self) -> int:
        data = self._control.recv(NUMBER.size, socket.MSG_WAITALL)
        if len(data) < NUMBER.size:
            raise EOFError
        return int(NUMBER.unpack(data)[0])

    def __del__(self) -> None:
        self._control.close()  # not in close(), since another thread may still be reading it


def _knowing_limit(memory: int | None, job: Job, channel: Channel) -> None:
    """So that a backend can refuse what it knows will not fit."""
    MEMORY_LIMIT.set(memory)
    job(channel)


def _supervise(
    channel: Channel, pid: int, limits: Limits, stops_when_asked: bool
) -> Generator[Any, None, str | Failure | None]:
    """Relay messages until the job ends or must be ended. None means that it died."""
    limit = limits.seconds or math.inf
    untimed = UNTIMED_SECONDS if limits.seconds else math.inf
    allowed = {"start": limit, "program": limit + limits.for_our_work, "stop": untimed}
    deadline = monotonic() + untimed
    next_poll = monotonic() + _POLL_SECONDS
    usage = _Usage(pid)
    while True:
        # The clock is read first, so that all that the job sent in time is seen before it is judged late.
        now = monotonic()
        try:
            messages = channel.receive(min(deadline - now, _POLL_SECONDS))
        except EOFError:
            return None
        for clock, message in messages:
            if isinstance(clock, float):
                deadline = monotonic() + limit - clock
            elif clock:
                deadline = monotonic() + allowed[clock]
            if clock in ("start", "program"):
                usage.begin(of_program=clock == "program")
            if _is_ending(clock, message):
                return cast(str | Failure, message)
            if message is not None:
                yield message
        if now > deadline:
            failure = limits.out_of_our_time() if usage.of_program else limits.out_of_time()
            failure.measured = usage.so_far() | {"build_seconds": None, "solve_seconds": limits.seconds}
            if stops_when_asked:
                return (yield from _last_words(channel, pid, moment_after(limit))) or failure
            return failure
        if limits.memory and now > next_poll:
            next_poll = now + _POLL_SECONDS
            if usage.resident() > limits.memory:
                return replace(limits.out_of_memory(), measured=usage.so_far())


def _is_ending(clock: Clock, message: Any) -> bool:
    return isinstance(message, Failure) or (clock == "stop" and isinstance(message, str))


def _last_words(channel: Channel, pid: int, seconds: float) -> Generator[Any, None, Failure | None]:
    """Interrupt a job that is out of time. Returns its own account, if it gives one within so many seconds."""
    deadline = monotonic() + seconds
    with suppress(EOFError, ProcessLookupError):
        while (left := deadline - monotonic()) > 0:
            os.kill(pid, signal.SIGINT)
            for clock, message in channel.receive(min(left, _POLL_SECONDS)):
                if isinstance(message, Failure):
                    return message
                if _is_ending(clock, message) or clock in ("start", "program"):  # it has gone on to something else
                    return None
                if message is not None:
                    yield message
    return None


class _Usage:
    """What a job and its descendants use, as seen from outside."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._polls = 0
        self._family: list[psutil.Process] = []
        self._began = monotonic()
        self._cpu_before: float | None = None
        self.of_program = False

    def begin(self, of_program: bool) -> None:
        """A search begins. A batch has thousands of quick ones, so the processor time is not read for each."""
        self.of_program = of_program
        if self._cpu_before is None or monotonic() > self._began + _POLL_SECONDS:
            self._began = monotonic()
            with suppress(psutil.Error):
                self._cpu_before = cpu_seconds_of([psutil.Process(self._pid)])

    def resident(self) -> int:
        """A program and our work for it each have the memory limit to themselves."""
        if self._polls % _POLLS_PER_SCAN == 0:
            self._family = family_of(self._pid)
        self._polls += 1
        job = _resident(self._family[:1])
        descendants = _resident(self._family[1:])
        return max(job, descendants) if self.of_program else job + descendants

    def so_far(self) -> dict[str, Any]:
        """As fields of a run, for a job that cannot say."""
        family = family_of(self._pid)
        cpu_before = self._cpu_before or 0.0
        if self.of_program:
            family = family[1:]
            cpu_before = 0.0
        if not family:
            return {}
        peak = sum(high_water_mark(process.pid) for process in family) or _resident(family)
        return {"cpu_seconds": max(0.0, cpu_seconds_of(family) - cpu_before), "peak_memory_bytes": peak}


def _resident(processes: list[psutil.Process]) -> int:
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def _death(code: int | None) -> str:
    if code is None:
        return "its worker process died"
    if code < 0:
        return f"it was killed by signal {-code} ({signal.strsignal(-code)})"
    return f"it exited with code {code} before answering"


def cpu_seconds() -> float:
    """The processor time that this process has used, with any program that it ran."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return process_time() + children.ru_utime + children.ru_stime


def peak_memory() -> int:
    """The most bytes that this process, or a program that it ran, has had resident."""
    return max(own_peak_memory(), bytes_of(resource.getrusage(resource.RUSAGE_CHILDREN)))

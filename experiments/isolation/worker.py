"""The harness's side of a worker: send it a job, and hold that job to its limits of time and memory."""

import math
import os
import re
import resource
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic, process_time
from typing import Any, TypeAlias

import cloudpickle
import psutil

from experiments.isolation.channel import Channel, Failure
from experiments.isolation.server import DONE, IN_SERVER, NUMBER, main
from experiments.units import format_bytes
from solvers.sources import ROOT

Job: TypeAlias = Callable[[Channel], None]

UNTIMED_SECONDS = 600.0  # the most that a job with a time limit may spend with its clock stopped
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

    def enforce(self, seconds: float, memory: int) -> None:
        """For a job that has ended, since it can pass a limit between two polls."""
        if self.seconds and seconds > self.seconds:
            raise self.out_of_time()
        if self.memory and memory > self.memory:
            raise self.out_of_memory()

    def out_of_time(self) -> Failure:
        return Failure("timeout", f"no answer within {self.seconds:g} s")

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
        payload = cloudpickle.dumps(job)
        ours, theirs = socket.socketpair()
        with ours:
            try:
                with theirs:
                    socket.send_fds(self._control, [mode], [theirs.fileno()])
                    pid = self._number()  # macOS can lose a descriptor that is closed before it is received
                channel = Channel(ours)
                with suppress(ConnectionError):  # if it has died, supervising finds out how
                    channel.send_pickled(payload)
                ending = yield from _supervise(channel, pid, limits)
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


def _supervise(channel: Channel, pid: int, limits: Limits) -> Generator[Any, None, str | Failure | None]:
    """Relay messages until the job ends or must be ended. None means that it died."""
    untimed = UNTIMED_SECONDS if limits.seconds else math.inf
    deadline = monotonic() + untimed
    next_poll = monotonic() + _POLL_SECONDS
    memory = _Memory(pid)
    while True:
        # The clock is read first, so that all that the job sent in time is seen before it is judged late.
        now = monotonic()
        try:
            messages = channel.receive(min(deadline - now, _POLL_SECONDS))
        except EOFError:
            return None
        for clock, message in messages:
            if isinstance(clock, float):
                deadline = monotonic() + (limits.seconds or math.inf) - clock
            elif clock:
                deadline = monotonic() + (limits.seconds or math.inf if clock == "start" else untimed)
            if isinstance(message, Failure) or (clock == "stop" and isinstance(message, str)):
                return message
            if message is not None:
                yield message
        if now > deadline:
            return limits.out_of_time()
        if limits.memory and now > next_poll:
            next_poll = now + _POLL_SECONDS
            if memory.resident() > limits.memory:
                return limits.out_of_memory()


class _Memory:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._polls = 0
        self._family: list[psutil.Process] = []

    def resident(self) -> int:
        total = 0
        with suppress(psutil.Error):
            if self._polls % _POLLS_PER_SCAN == 0:
                job = psutil.Process(self._pid)
                self._family = [job, *job.children(recursive=True)]
        self._polls += 1
        for process in self._family:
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
    unit = 1 if sys.platform == "darwin" else 1024
    programs = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit
    status = Path(f"/proc/{os.getpid()}/status")
    # ru_maxrss can be inherited from a larger parent; VmHWM cannot.
    if status.exists() and (peak := re.search(r"VmHWM:\s*(\d+) kB", status.read_text())):
        return max(programs, int(peak[1]) * 1024)
    return max(programs, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit)

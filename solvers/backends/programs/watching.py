"""Watching a running program: its time, processor time and memory, and stopping it at its limit."""

import os
import signal
from collections.abc import Iterable
from contextlib import suppress
from subprocess import Popen
from threading import Event, Thread

import psutil

from solvers.search.usage import bytes_of, cpu_seconds_of, family_of, high_water_mark, own_peak_memory
from solvers.stopwatch import Stopwatch

_SECONDS_TO_PRINT = 1.0  # between being told to stop and being killed. Most programs end at once
_FIRST_LOOK = 0.001  # seconds. The waits between looks at its memory then double, so that a short run is seen too
_LONGEST_WAIT = 0.05
_RELAY_SECONDS = 0.05  # after a program has ended, a child such as tee has this long to pass its output on


class Watch:
    """Two threads follow the process, so that its time and its limit hold however slowly its output is read."""

    def __init__(self, process: Popen[bytes], stopwatch: Stopwatch) -> None:
        self._process = process
        self._stopwatch = stopwatch
        self._ended = Event()
        self._told: list[psutil.Process] = []  # to stop
        self._cpu_seconds = 0.0
        self._peak = 0
        self.was_stopped = False
        self._threads = [Thread(target=work, daemon=True) for work in (self._follow, self._await_end)]
        for thread in self._threads:
            thread.start()

    @property
    def has_ended(self) -> bool:
        return self._ended.is_set()

    @property
    def relay_seconds(self) -> float:
        """How long its children may go on printing after its end. A script that is stopped ends before its solver."""
        return _SECONDS_TO_PRINT if self.was_stopped else _RELAY_SECONDS

    def exit_code(self) -> int:
        self._ended.wait()
        return self._process.returncode

    def close(self) -> None:
        """End it if it still runs, with all that it started."""
        if not self.has_ended:
            self._look_at_memory()
            _send(signal.SIGKILL, self._family_at_the_end())
        for thread in self._threads:
            thread.join()
        _send(signal.SIGKILL, self._told)

    def _await_end(self) -> None:
        _, status, usage = os.wait4(self._process.pid, 0)
        self._process.returncode = os.waitstatus_to_exitcode(status)
        # A child inherits our own peak. So the system's figure, which is exact, is the program's only if it is larger.
        if bytes_of(usage) > own_peak_memory():
            self._peak = max(self._peak, bytes_of(usage))
        self._stopwatch.end_program(max(self._cpu_seconds, usage.ru_utime + usage.ru_stime), self._peak)
        self._ended.set()

    def _follow(self) -> None:
        stopwatch = self._stopwatch
        deadline = stopwatch.limit
        if stopwatch.program_knows_limit:  # Chuffed prints its statistics only if it ends by itself
            deadline += stopwatch.moment
        wait = _FIRST_LOOK
        while (left := deadline - stopwatch.program_seconds) > 0:
            self._look_at_memory()
            if self._ended.wait(min(wait, left)):
                return
            wait = min(2 * wait, _LONGEST_WAIT)
        if self.has_ended:
            return
        self.was_stopped = stopwatch.is_up = True
        self._told = self._family_at_the_end()
        _tell_to_stop(self._told)
        if not self._ended.wait(_SECONDS_TO_PRINT):
            _send(signal.SIGKILL, family_of(self._process.pid))

    def _look_at_memory(self) -> None:
        self._peak = max(self._peak, high_water_mark(self._process.pid, with_descendants=True))

    def _family_at_the_end(self) -> list[psutil.Process]:
        """Their processor time is noted now, since that of a solver is lost if its script ends before it."""
        family = family_of(self._process.pid)
        self._cpu_seconds = cpu_seconds_of(family)
        return family


def _tell_to_stop(family: list[psutil.Process]) -> None:
    """SIGTERM goes to every process, since a script may not pass it on. There are two exceptions.

    Gecode prints its statistics only on SIGINT. MiniZinc is left to pass on what its solver prints, and then ends.
    """
    names = {}
    for process in family:
        with suppress(psutil.Error):
            names[process] = process.name()
    if gecodes := [process for process, name in names.items() if name == "fzn-gecode"]:
        _send(signal.SIGINT, gecodes)
    else:
        solvers = [process for process, name in names.items() if name != "minizinc" or process is family[-1]]
        _send(signal.SIGTERM, solvers)


def _send(number: signal.Signals, processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.Error):
            process.send_signal(number)

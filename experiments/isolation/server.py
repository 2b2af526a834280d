"""The child side of a worker. It is three kinds of process:

keeper   waits for the harness to close its standard input or die, then kills everything below
server   loads and warms up one backend, then forks for each job
job      one run, in a process group of its own
"""

import ctypes
import os
import shutil
import signal
import socket
import struct
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import psutil

from experiments.isolation.channel import Channel, Failure
from solvers.errors import BadAnswer, GaveUp, InputError, Unsupported
from solvers.loading.user_code import users_traceback

IN_SERVER = b"s"
FORK = b"f"
FORK_IF_SAFE = b"i"
NUMBER = struct.Struct("!i")
DONE = "done"

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else lambda *_: 0


def main(descriptor: int) -> NoReturn:
    control = socket.socket(fileno=descriptor)
    control.set_inheritable(False)
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)  # orphans stay our descendants, so that they can be found
    scratch = _own_scratch_folder()
    if os.fork() == 0:
        try:
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            _prctl(_PR_SET_CHILD_SUBREAPER, 1)
            _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
            _serve(control)
        finally:
            os._exit(0)
    control.close()
    os.read(0, 1)
    _kill_descendants()
    if scratch:
        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


def _own_scratch_folder() -> str | None:
    """Where jobs' temporary files go from now on. A job that is killed at a limit cannot remove them itself."""
    with suppress(OSError):
        tempfile.tempdir = tempfile.mkdtemp(prefix="cpbench-")
        return tempfile.tempdir
    return None


def _serve(control: socket.socket) -> None:
    for jobs in ("timing", "audit", "chunk"):  # once here, and not again in every fork
        import_module(f"experiments.running.{jobs}")
    while True:
        mode, descriptors, _, _ = socket.recv_fds(control, 1, 1)
        if not mode:
            return
        with socket.socket(fileno=descriptors[0]) as connection:
            connection.set_inheritable(False)
            # A fork would lose any threads that the backend has started: run this job here, and retire.
            unsafe = mode == FORK_IF_SAFE and psutil.Process().num_threads() > 1
            job = 0 if mode == IN_SERVER or unsafe else os.fork()
            if mode == IN_SERVER or unsafe:
                control.sendall(NUMBER.pack(os.getpid()))
                _perform(Channel(connection))
                if unsafe:
                    return
            elif job == 0:
                try:
                    control.close()
                    os.setpgid(0, 0)
                    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
                    _perform(Channel(connection))
                finally:
                    os._exit(0)
        control.sendall(NUMBER.pack(_await(control, job) if job else 0))


def _await(control: socket.socket, job: int) -> int:
    control.sendall(NUMBER.pack(job))
    _, status = os.waitpid(job, 0)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(job, signal.SIGKILL)
    _kill_descendants()
    return os.waitstatus_to_exitcode(status)


def _kill_descendants() -> None:
    with suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for process in psutil.Process().children(recursive=True):
                    with suppress(psutil.Error):
                        process.kill()
                os.waitpid(-1, 0)


def _perform(channel: Channel) -> None:
    ending: str | Failure = DONE
    try:
        channel.receive_one()(channel)
    except BaseException as error:
        ending = failure_from(error)
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):
            stream.flush()
    channel.send(ending, "stop")


def failure_from(error: BaseException) -> Failure:
    match error:
        case Failure():
            return error
        case InputError():
            return Failure("error", str(error), bad_input=True)
        case Unsupported():
            return Failure("unsupported", str(error))
        case GaveUp():
            return Failure("gave-up", str(error))
        case BadAnswer():
            return Failure("error", str(error))
        case MemoryError():
            return Failure("memory", "it ran out of memory")
    return Failure("error", users_traceback(error))

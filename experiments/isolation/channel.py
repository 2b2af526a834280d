"""Messages between the harness and a job in a child process."""

import pickle
import select
import socket
import struct
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, Literal, TypeAlias

from experiments.records import Status

# What a message does to the job's time limit. A number starts the clock with that many seconds already spent.
# With "program", the job holds an outside program to the limit itself, and our work for it has a limit of its own.
Clock: TypeAlias = Literal["start", "program", "stop"] | float | None

_LENGTH = struct.Struct("!Q")
_READ_SIZE = 1 << 20


@dataclass
class Failure(Exception):
    """How a job ended, if not by returning."""

    status: Status
    message: str
    bad_input: bool = False
    measured: dict[str, Any] = field(default_factory=dict)  # fields of the run, as far as it got

    def __reduce__(self) -> tuple[Any, ...]:
        return Failure, (self.status, self.message, self.bad_input, self.measured)


class Channel:
    """Pickled messages over a socket, each with its length in front."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self._buffer = bytearray()
        self._sending = Lock()
        self._poller = select.poll()
        self._poller.register(connection, select.POLLIN)

    @property
    def is_sending(self) -> bool:
        return self._sending.locked()

    def send(self, message: Any = None, clock: Clock = None) -> None:
        self.send_pickled(pickle.dumps((clock, message), pickle.HIGHEST_PROTOCOL))

    def send_pickled(self, data: bytes) -> None:
        with self._sending:
            self.connection.sendall(_LENGTH.pack(len(data)) + data)

    def receive(self, wait: float | None = None) -> list[Any]:
        """The whole messages that have arrived, after waiting at most `wait` seconds for more data."""
        if not self._poller.poll(None if wait is None else 1000 * max(0.0, wait)):
            return []
        try:
            data = self.connection.recv(_READ_SIZE)
        except ConnectionResetError:
            data = b""
        if not data:
            raise EOFError
        self._buffer += data
        messages = []
        start = 0
        while start + _LENGTH.size <= len(self._buffer):
            stop = start + _LENGTH.size + _LENGTH.unpack_from(self._buffer, start)[0]
            if stop > len(self._buffer):
                break
            messages.append(pickle.loads(self._buffer[start + _LENGTH.size : stop]))
            start = stop
        del self._buffer[:start]
        return messages

    def receive_one(self) -> Any:
        while not (messages := self.receive()):
            pass
        return messages[0]

"""Append-only files of JSON lines that survive a kill at any moment."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from time import monotonic
from typing import Any

from experiments.storage.files import cannot_write
from solvers.errors import InputError

_SYNC_SECONDS = 1.0


class Journal:
    """Each line carries the version of its format. A last line with no line ending may be torn."""

    def __init__(self, path: Path, version: int) -> None:
        self.path = path
        self.version = version
        self._descriptor: int | None = None
        self._synced = 0.0
        self._failed = False

    def read(self) -> Iterator[tuple[int, dict[str, Any]]]:
        if not self.path.exists():
            return
        with self.path.open("rb") as file:
            for number, line in enumerate(file, 1):
                entry = _parse(line)
                if entry is None and (not line.strip() or not line.endswith(b"\n")):
                    continue
                if entry is None:
                    raise self.damaged(number, "it is not a JSON object")
                check_version(entry.pop("format", None), self.version, f"{self.path}:{number}")
                yield number, entry

    def damaged(self, line: int, cause: object) -> InputError:
        return InputError(f"{self.path}:{line}: this line is damaged: {cause}")

    def append(self, entry: dict[str, Any]) -> None:
        line = (json.dumps({"format": self.version, **entry}) + "\n").encode()
        try:
            if self._failed:  # another line after a torn one would turn it into damage
                raise OSError(0, "an earlier write failed")
            if self._descriptor is None:
                self._descriptor = os.open(self.path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o666)
                line = self._mend_ending(self._descriptor) + line
            while line:
                line = line[os.write(self._descriptor, line) :]
            if monotonic() > self._synced + _SYNC_SECONDS:
                os.fsync(self._descriptor)
                self._synced = monotonic()
        except OSError as error:
            self._failed = True
            raise cannot_write(self.path, error) from None

    def _mend_ending(self, descriptor: int) -> bytes:
        """Drop a torn last line, or return the line ending that a whole one lacks."""
        content = self.path.read_bytes()
        last = content.rpartition(b"\n")[2]
        if last and _parse(last) is None:
            os.ftruncate(descriptor, len(content) - len(last))
            return b""
        return b"\n" if last else b""

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None


def _parse(line: bytes) -> dict[str, Any] | None:
    try:
        entry = json.loads(line)
    except ValueError:
        return None
    return entry if isinstance(entry, dict) else None


def check_version(found: object, known: int, where: object) -> None:
    if type(found) is not int or found < 1:
        raise InputError(f"{where}: this has no valid format version, so cpbench did not write it")
    if found > known:
        raise InputError(f"{where}: format version {found} needs a newer cpbench")

"""Writing files so that a kill, a full disk or a second writer loses nothing: whole files, locks and journals."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from time import monotonic
from typing import TYPE_CHECKING, Any

from solvers.errors import InputError

if TYPE_CHECKING:
    from filelock import BaseFileLock

_STORE_IS_SAFE = "What is stored is safe; mend that, and repeat the command"

_SYNC_SECONDS = 1.0


def write_whole(path: Path, text: str, advice: str = _STORE_IS_SAFE) -> None:
    """Replace a file in one step, so that a kill or a full disk leaves the old one."""
    draft = path.with_name(f".{path.name}.tmp")
    try:
        draft.write_text(text, encoding="utf-8", errors="replace", newline="")
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise cannot_write(path, error, advice) from None


def cannot_write(path: Path, error: OSError, advice: str = _STORE_IS_SAFE) -> InputError:
    return InputError(f"cannot write {path}: {error.strerror}. {advice}")


def check_output(path: Path) -> None:
    """Refuse, before the work, a name under which no file can be written."""
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: its folder does not exist")


def acquire_lock(lock_file: Path, what: Path, patience: float = 0) -> "BaseFileLock":
    """Become the only writer of `what`.

    The system releases the lock however the process ends. Never remove `lock_file`: one writer could then hold the
    old file, and another a new one. Where the system cannot lock, a second file stands for the lock.
    """
    from filelock import FileLock, SoftFileLock, Timeout  # a tenth of a worker's start-up, and few workers lock

    in_use = f"{what} is in use: another cpbench is writing to it"
    lock: BaseFileLock
    try:
        if _can_lock_in(lock_file.parent):
            lock = FileLock(lock_file, thread_local=False)
        else:
            lock = SoftFileLock(f"{lock_file}.held", thread_local=False)
            in_use += f". If none is, delete {lock.lock_file}"
        lock.acquire(timeout=patience)
    except Timeout:
        raise InputError(in_use) from None
    except OSError as error:
        raise cannot_write(what, error) from None
    return lock


def _can_lock_in(folder: Path) -> bool:
    """Some network file systems have no flock, and each version of filelock does something else about that."""
    import fcntl  # Windows lacks it, and can still read results

    with TemporaryFile(dir=folder) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
    return True


class Journal:
    """An append-only file of JSON lines that survives a kill at any moment.

    Each line carries the version of its format. A last line with no line ending may be torn.
    """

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

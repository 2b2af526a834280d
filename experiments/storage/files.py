"""Writing files so that a kill, a full disk or a second writer loses nothing."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

from solvers.errors import InputError

if TYPE_CHECKING:
    from filelock import BaseFileLock

_STORE_IS_SAFE = "What is stored is safe; mend that, and repeat the command"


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

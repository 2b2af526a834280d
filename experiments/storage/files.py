"""Writing files so that a kill, a full disk or a second writer loses nothing."""

from pathlib import Path

from filelock import FileLock, Timeout

from solvers.errors import InputError


def write_whole(path: Path, text: str) -> None:
    """Replace a file in one step, so that a kill or a full disk leaves the old one."""
    draft = path.with_name(f".{path.name}.tmp")
    try:
        draft.write_text(text, encoding="utf-8", errors="replace", newline="")
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise cannot_write(path, error) from None


def cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(
        f"cannot write {path}: {error.strerror}. What is stored is safe; mend that, and repeat the command"
    )


def acquire_lock(lock_file: Path, what: Path, patience: float = 0) -> FileLock:
    """Become the only writer of `what`. The system releases the lock however the process ends."""
    lock = FileLock(lock_file, thread_local=False)
    try:
        lock.acquire(timeout=patience)
    except Timeout:
        raise InputError(f"{what} is in use: another cpbench is writing to it") from None
    except OSError as error:
        raise cannot_write(what, error) from None
    return lock

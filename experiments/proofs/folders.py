"""Putting a finished certificate where the user asked for it. Nothing else in that folder is touched."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from experiments.storage.files import cannot_write
from solvers.errors import InputError

# Without the last one, the others claim nothing.
_FILES = ("formula.cnf", "proof.drat", "certificate.json")


def require_room(out: Path) -> None:
    """Raises InputError if `out` cannot be written, or if a certificate would replace anything but an earlier one."""
    nearest = next(path for path in (out, *out.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(f"cannot write to {out}: {nearest} is not a folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"cannot write to {out}: permission denied")
    for name in _FILES:
        if os.path.lexists(out / name) and not ((out / name).is_file() and _has_certificate(out)):
            raise InputError(f"{out / name} is in the way, and is no part of a certificate; choose another --out")


def _has_certificate(folder: Path) -> bool:
    with suppress(OSError, ValueError, TypeError, RecursionError):
        return {"format", "encoding_clauses", "solutions"} <= set(json.loads((folder / _FILES[-1]).read_bytes()))
    return False


def publish(certificate: Path, out: Path) -> None:
    """The files are copied to the disk of `out` first, so a full disk leaves an earlier certificate whole."""
    require_room(out)
    is_new = not out.exists()
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".cpbench-", dir=out.parent if is_new else out) as drafts:
            draft = Path(drafts, "certificate")
            draft.mkdir()
            for name in _FILES:
                shutil.copyfile(certificate / name, draft / name)
            if is_new:
                draft.rename(out)
            else:
                for name in _FILES:
                    (draft / name).replace(out / name)
    except OSError as error:
        raise cannot_write(out, error, "No certificate was saved") from None

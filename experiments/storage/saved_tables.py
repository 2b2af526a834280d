"""The tables of a search's long set-up, each in a NumPy file beside the checkpoint."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any
from zipfile import BadZipFile

import numpy as np

from experiments.storage.files import cannot_write, check_version
from solvers.errors import InputError
from solvers.search.shards import SavedTables

FORMAT = 1
SECONDS_BETWEEN_SAVES = 10.0
_WORK_FOR_EACH_SAVE = 10  # so that a slow disk takes under a tenth of the time


class TableFiles(SavedTables):
    """The caller must hold the checkpoint's lock."""

    def __init__(self, checkpoint: Path, header: dict[str, Any]) -> None:
        self._checkpoint = checkpoint
        self._header = json.dumps(header)
        self._next_save = monotonic() + SECONDS_BETWEEN_SAVES

    def _path(self, name: str) -> Path:
        return self._checkpoint.with_name(f"{self._checkpoint.name}.{name}.npz")

    def _draft(self, name: str) -> Path:
        return self._checkpoint.with_name(f".{self._path(name).name}.tmp")

    def load(self, name: str) -> tuple[int, Sequence[Any]] | None:
        path = self._path(name)
        if not path.exists():
            return None
        try:
            with path.open("rb") as zipped, np.lib.npyio.NpzFile(zipped) as file:  # a zip file has its own checksums
                check_version(file["format"].item(), FORMAT, path)
                if file["header"] != self._header:
                    raise InputError(f"{path} belongs to another count; delete it, or name a new checkpoint")
                return int(file["stage"]), [file[f"arr_{number}"] for number in range(file["arrays"])]
        except InputError:
            raise
        except (BadZipFile, EOFError, KeyError, OSError, ValueError) as error:
            raise InputError(f"{path} is damaged ({error}); delete it to do that work again") from None

    def offer(self, name: str, stage: int, arrays: Sequence[Any]) -> None:
        began = monotonic()
        if began < self._next_save:
            return
        draft = self._draft(name)
        try:
            with draft.open("wb") as file:
                np.savez(file, *arrays, format=FORMAT, header=self._header, stage=stage, arrays=len(arrays))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self._path(name))
        except OSError as error:
            with suppress(OSError):
                draft.unlink()
            raise cannot_write(self._path(name), error) from None
        ended = monotonic()
        self._next_save = ended + max(SECONDS_BETWEEN_SAVES, _WORK_FOR_EACH_SAVE * (ended - began))

    def discard(self, name: str) -> None:
        self._path(name).unlink(missing_ok=True)
        self._draft(name).unlink(missing_ok=True)

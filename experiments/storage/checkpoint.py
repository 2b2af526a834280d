"""A checkpoint file: a header that names the count, then one line for each finished shard."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias
from zlib import crc32

from experiments.storage.files import Journal, acquire_lock
from solvers.errors import InputError

Former: TypeAlias = Callable[[], str | None]

FORMAT = 1
_LOCK_SECONDS = 2.0  # the worker of a count that was just killed may take a moment to follow


class Checkpoint:
    """The shards of one count that are done, by their numbers."""

    def __init__(self, path: Path, header: dict[str, Any], former: Former) -> None:
        """`former` gives the fingerprint that an earlier release gave the same problem."""
        self._journal = Journal(path, FORMAT)
        self.counts: dict[int, int] = {}
        if path.is_dir() or not _starts_like_a_checkpoint(path):
            raise InputError(f"{path} is not a checkpoint; name a new file")
        entries = self._journal.read()
        _, stored = next(entries, (0, None))
        if stored is None:
            self._journal.append({"checkpoint": header})
        elif stored != {"checkpoint": header} and stored != {"checkpoint": header | {"fingerprint": former()}}:
            raise InputError(_mismatch(path, stored.get("checkpoint"), header))
        for line, entry in entries:
            shard = entry.get("shard", -1)
            count = entry.get("count", -1)
            if entry.get("crc") != _crc(shard, count) or not 0 <= shard < header["shards"]:
                raise self._journal.damaged(line, "its checksum is wrong; delete it to count that shard again")
            if self.counts.setdefault(shard, count) != count:
                raise self._journal.damaged(line, f"shard {shard} has two different counts")

    def add(self, shard: int, count: int) -> None:
        self._journal.append({"shard": shard, "count": count, "crc": _crc(shard, count)})

    def close(self) -> None:
        self._journal.close()


@contextmanager
def open_checkpoint(path: Path, header: dict[str, Any], former: Former = lambda: None) -> Iterator[Checkpoint]:
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: its folder does not exist")
    lock = acquire_lock(path.with_name(f".{path.name}.lock"), path, _LOCK_SECONDS)
    try:
        checkpoint = Checkpoint(path, header, former)
        try:
            yield checkpoint
        finally:
            checkpoint.close()
    finally:
        lock.release()


def _starts_like_a_checkpoint(path: Path) -> bool:
    """So that another file, named by mistake, is not taken for a torn header and cut."""
    if not path.exists():
        return True
    with path.open("rb") as file:
        start = file.read(40).removeprefix(b"\xef\xbb\xbf")
    return b'"checkpoint"' in start or f'{{"format": {FORMAT}, "checkpoint"'.encode().startswith(start)


def _mismatch(path: Path, stored: Any, header: dict[str, Any]) -> str:
    if not isinstance(stored, dict):
        return f"{path} is not a checkpoint; name a new file"
    if stored.get("fingerprint") != header["fingerprint"]:
        if stored.get("instance") == header["instance"]:
            return (
                f"{path} is the checkpoint of a problem with the same name but other variables, constraints or data; "
                "give the problem as it was when that count began, or name a new file"
            )
        return f"{path} is the checkpoint of another board: {stored.get('instance')}, not {header['instance']}"
    return f"{path} has another shard plan: {stored.get('plan')}, not {header['plan']}"


def _crc(shard: object, count: object) -> int:
    return crc32(json.dumps([shard, count]).encode())

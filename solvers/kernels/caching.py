"""Compiled kernels on disk, safe on a full disk and in a home folder that unlike machines share.

Numba's own store numbers a function's versions as they arrive, in an index that has no lock, so two writers can
leave one processor's code under another's entry. Here there is no index: a file is named after all that its code
depends on, and appears in one step.

This uses Numba's private attributes, as compiling.py and records.py do, so pyproject.toml bounds Numba's version.
"""

import pickle
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import uuid4

import numba
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

_CHECKSUM_BYTES = sha256().digest_size


class KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba's cache of one function, in the folder that Numba chooses, but with our files."""

    def __init__(self, function: Callable[..., Any], sources: str) -> None:
        """`sources` is a digest of the code. Raises RuntimeError if no folder is writable."""
        super().__init__(function)
        self._cache_file = _Files(Path(self.cache_path), self._impl.filename_base, sources)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import all that its compiler knows, which is half of a command's start-up."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def has(self, signature: Any) -> bool:
        """Whether a version for this processor is saved."""
        key = self._index_key(signature, cpu_target.target_context.codegen())
        return self._cache_file.path(key).exists()

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # the kernel works all the same, and the next process compiles it again
            super().save_overload(signature, compiled)


class _Files:
    """One file for each of Numba's keys, which hold the argument types, the processor and its features."""

    def __init__(self, folder: Path, function: str, sources: str) -> None:
        self._folder = folder
        self._function = function
        self._sources = sources

    def path(self, key: Any) -> Path:
        """The file for a key."""
        compiler = (numba.__version__, numba.config.BOUNDSCHECK)
        digest = sha256(repr((key, compiler, self._sources)).encode()).hexdigest()
        return self._folder / f"{self._function}.{digest[:24]}.nbc"

    def load(self, key: Any) -> Any:
        """What was saved under `key`, or None if that is missing or damaged."""
        try:
            content = self.path(key).read_bytes()
        except OSError:
            return None
        checksum = content[:_CHECKSUM_BYTES]
        pickled = content[_CHECKSUM_BYTES:]
        if checksum != sha256(pickled).digest():
            return None
        return pickle.loads(pickled)

    def save(self, key: Any, compiled: Any) -> None:
        pickled = dumps(compiled)
        path = self.path(key)
        draft = path.with_suffix(f".{uuid4().hex}.tmp")
        try:
            draft.write_bytes(sha256(pickled).digest() + pickled)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

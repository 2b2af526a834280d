"""The decorators that compile a function, and the sources that its cache depends on."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast
from zlib import crc32

import numpy as np
from numba import njit
from numpy.typing import NDArray

from solvers.kernels.caching import KernelCache
from solvers.kernels.helpers import helper
from solvers.sources import source_files

Function = TypeVar("Function", bound=Callable[..., Any])
Array: TypeAlias = NDArray[Any]

# As an index, an unsigned number spares Numba's test for a negative one.
unsigned: Callable[[Any], Any] = np.uint64


def engine_of(module: str) -> str:
    """The package of the backend that a module is in, such as "solvers.backends.bitset"."""
    return ".".join(module.split(".")[:3])


def kernel_files(engine: str) -> list[Path]:
    """The files whose code can end up in an engine's kernels: this package's, and the engine's that import from it."""
    compiled = [path for path in source_files(engine) if __package__.encode() in path.read_bytes()]
    return [*source_files(__package__), *compiled]


@cache
def _digest(engine: str) -> str:
    """Numba notices a change in a kernel's own file only, so we name its cache after the files of its helpers too.

    No engine uses another's compiled code, so an edit to one leaves the others' caches valid.
    """
    sources = b"".join(path.read_bytes() for path in kernel_files(engine))
    return f"{crc32(sources):08x}"


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk if possible, and run without the interpreter lock."""
    compiled = njit(nogil=True, error_model="numpy")(function)
    keep_on_disk(compiled, function)
    return cast("Function", compiled)


def keep_on_disk(compiled: Any, function: Callable[..., Any]) -> None:
    """What cache=True does, with our own kind of cache."""
    with suppress(RuntimeError):  # neither the package's folder nor the user's cache is writable
        compiled._cache = KernelCache(function, _digest(engine_of(function.__module__)))


def is_on_disk(compiled: Any, signature: Any) -> bool:
    """Whether what was given to `keep_on_disk` can be loaded."""
    return isinstance(compiled._cache, KernelCache) and compiled._cache.has(signature)


def inlined(function: Function) -> Function:
    """A helper that is compiled into each kernel that calls it. It must not allocate."""
    return cast("Function", helper(function, forceinline=True))


def called(function: Function) -> Function:
    """A helper that is too long to be copied to each place that calls it. It must not allocate."""
    return cast("Function", helper(function, forceinline=False))

"""How kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast
from zlib import crc32

import numpy as np
from numba import njit
from numpy.typing import NDArray

from solvers.kernels.caching import KernelCache
from solvers.sources import source_files

Function = TypeVar("Function", bound=Callable[..., Any])
Array: TypeAlias = NDArray[Any]

# As an index, an unsigned number spares Numba's test for a negative one.
unsigned: Callable[[Any], Any] = np.uint64


def kernel_files() -> list[Path]:
    """The files whose code can end up in a kernel: this package's, and all that import from it."""
    own = source_files(__package__)
    return [path for path in source_files("solvers") if path in own or __package__.encode() in path.read_bytes()]


# Numba notices a change in a kernel's own file only, not in those of its helpers.
_DIGEST = f"{crc32(b''.join(map(Path.read_bytes, kernel_files()))):08x}"


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk if possible, and run without the interpreter lock."""
    compiled = njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # neither the package's folder nor the user's cache is writable
        compiled._cache = KernelCache(function, _DIGEST)  # what cache=True does, with Numba's own class
    return cast("Function", compiled)


def inlined(function: Function) -> Function:
    """A helper that is compiled into each kernel that calls it. It must not allocate."""
    return cast("Function", njit(forceinline=True, error_model="numpy", _nrt=False)(function))

"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numba import njit
from numpy.typing import NDArray

Function = TypeVar("Function", bound=Callable[..., Any])
Array: TypeAlias = NDArray[Any]

# As an index, an unsigned number spares Numba's test for a negative one.
unsigned: Callable[[Any], Any] = np.uint64


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk if possible, and run without the interpreter lock."""
    try:
        compiled = njit(nogil=True, error_model="numpy", cache=True)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache is writable
        compiled = njit(nogil=True, error_model="numpy")(function)
    return cast("Function", compiled)


def inlined(function: Function) -> Function:
    """A helper that is compiled into each kernel that calls it. It must not allocate."""
    return cast("Function", njit(forceinline=True, error_model="numpy", _nrt=False)(function))

"""The bridge to Numba: how kernels are compiled, and the few machine instructions that they name."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic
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


def _on_words(emit: Callable[[Any, Any], Any]) -> Callable[[Any], int]:
    def define(_: Any, word: Any) -> Any:
        return types.int64(types.int64), lambda _, builder, __, values: emit(builder, values[0])

    return cast("Callable[[Any], int]", intrinsic(define))


bit_count = _on_words(lambda builder, word: builder.ctpop(word))
lowest_index = _on_words(lambda builder, word: builder.cttz(word, ir.IntType(1)(0)))  # of the lowest set bit

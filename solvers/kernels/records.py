"""Records and routines, for a kernel that is too large to be one function.

A record is named integers and arrays behind one pointer, so a call passes one word however much state there is.
A routine is compiled on its own and called by its address, so that no caller has to compile it again.
"""

import ctypes
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property
from subprocess import DEVNULL, Popen
from typing import Any, ClassVar, get_type_hints

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.ccallback import CFunc
from numba.core.compiler_lock import global_compiler_lock
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)

from solvers.kernels.compiling import Array, is_on_disk, keep_on_disk
from solvers.kernels.helpers import ShortPipeline
from solvers.modelling.model import no_collection
from solvers.search.cores import thread_count
from solvers.sources import ROOT

_WORD = ir.IntType(64)
_LINE = 64  # bytes in a cache line


class Record:
    """A subclass annotates its fields as `int` or `Array`. Python and kernels both use them as attributes.

    Arrays hold int64. In a kernel they can only be indexed, from 0, and Python must not replace one while it runs.
    """

    slots: ClassVar[dict[str, int]]  # each field's place in the table: an integer, or an array's address and length
    kind: ClassVar["_RecordType"]

    def __init_subclass__(cls) -> None:
        fields = {name: hint for name, hint in get_type_hints(cls).items() if name in cls.__annotations__}
        cls.slots = {name: 2 * place for place, name in enumerate(fields)}
        cls.kind = _RecordType(cls.__name__, tuple((name, hint is int) for name, hint in fields.items()))

    def __init__(self) -> None:
        table = np.zeros(2 * len(self.slots), np.int64)
        vars(self).update(table=table, address=table.ctypes.data)

    def __getattr__(self, name: str) -> Any:
        return int(self.table[self.slots[name]])

    def __setattr__(self, name: str, value: Any) -> None:
        slot = self.slots[name]
        if isinstance(value, np.ndarray):
            assert value.dtype == np.int64 and value.flags.c_contiguous
            vars(self)[name] = value  # which also keeps it alive
            self.table[slot] = value.ctypes.data
            self.table[slot + 1] = len(value)
        else:
            self.table[slot] = value


def aligned_zeros(length: int) -> Array:
    """An array that starts on a cache line, so that no vector of it lies across two."""
    room = np.zeros(length + _LINE // 8, np.int64)
    start = (-room.ctypes.data % _LINE) // 8
    return room[start : start + length]


class _RecordType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, fields: tuple[tuple[str, bool], ...]) -> None:
        self.slots = {field: 2 * place for place, (field, _) in enumerate(fields)}
        self.integers = {field for field, is_integer in fields if is_integer}
        super().__init__(f"Record_{name}")

    def type_of(self, field: str) -> Any:
        """A bare pointer is faster than an array, but only an array can have its bounds checked."""
        if field in self.integers:
            return types.int64
        if numba.config.BOUNDSCHECK:
            return types.int64[::1]
        return types.CPointer(types.int64)


@register_model(_RecordType)
class _RecordModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _RecordType) -> None:
        super().__init__(manager, kind, _WORD.as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = _RecordType

    def generic_resolve(self, kind: _RecordType, field: str) -> Any:
        return kind.type_of(field) if field in kind.slots else None


@lower_getattr_generic(_RecordType)  # type: ignore[untyped-decorator]
def _read(context: Any, builder: Any, kind: _RecordType, table: Any, field: str) -> Any:
    slot = kind.slots[field]
    word = builder.load(builder.gep(table, [_WORD(slot)]))
    if field in kind.integers:
        return word
    word.set_metadata("invariant.load", builder.module.add_metadata([]))  # so it can stay in a register
    items = builder.inttoptr(word, _WORD.as_pointer())
    if not numba.config.BOUNDSCHECK:
        return items
    length = builder.load(builder.gep(table, [_WORD(slot + 1)]))
    array = context.make_array(kind.type_of(field))(context, builder)
    context.populate_array(array, data=items, shape=[length], strides=[_WORD(8)], itemsize=8, meminfo=None)
    return array._getvalue()


@lower_setattr_generic(_RecordType)  # type: ignore[untyped-decorator]
def _write(context: Any, builder: Any, signature: Any, values: Any, field: str) -> None:
    kind, given = signature.args
    table, value = values
    builder.store(context.cast(builder, value, given, types.int64), builder.gep(table, [_WORD(kind.slots[field])]))


class Routine:
    """A decorator for a function of a record and some integers, which returns an integer or a truth value.

    A kernel uses `call` and its address. Python can call one that takes one integer, without the interpreter lock.
    """

    def __init__(self, function: Callable[..., int]) -> None:
        self.module = function.__module__
        self.name = function.__name__
        record, *integers, _ = get_type_hints(function).values()
        options = {"nopython": True, "error_model": "numpy", "_nrt": False}
        arguments = (record.kind, *[types.int64] * len(integers))
        self._compiled = CFunc(function, (arguments, types.int64), {}, options, ShortPipeline)
        keep_on_disk(self._compiled, function)

    def is_on_disk(self) -> bool:
        """Whether it has been compiled before."""
        return is_on_disk(self._compiled, self._compiled._sig)

    def load(self) -> None:
        """From disk, or else by compiling it."""
        with global_compiler_lock:
            if self._compiled.address is None:
                self._compiled.compile()

    @cached_property
    def address(self) -> int:
        """Where its code is."""
        self.load()
        return int(self._compiled.address)

    @cached_property
    def _from_python(self) -> Callable[[int, int], int]:
        return ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_int64)(self.address)

    def __call__(self, record: Record, argument: int = 0) -> int:
        return self._from_python(record.address, argument)


def load_all(routines: Sequence[Routine]) -> None:
    """Load each from disk, or compile it. A second process compiles them from the last back, until the two meet."""
    missing = [routine for routine in routines if not routine.is_on_disk()]
    with no_collection(), _helping(missing[::-1]) if len(missing) > 1 and thread_count(None) > 1 else nullcontext():
        for routine in routines:
            routine.load()


_HELP = """
import gc, importlib, sys
gc.disable()
for module, name in zip(sys.argv[1::2], sys.argv[2::2]):
    getattr(importlib.import_module(module), name).load()
"""


@contextmanager
def _helping(routines: Sequence[Routine]) -> Iterator[None]:
    """What it saves on disk appears in one step, so it can be stopped at any time. If it fails, only time is lost."""
    names = [name for routine in routines for name in (routine.module, routine.name)]
    with Popen(
        [sys.executable, "-c", _HELP, *names], cwd=ROOT, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL
    ) as process:
        try:
            yield
        finally:
            process.kill()


@intrinsic  # type: ignore[untyped-decorator]
def call(_: Any, address: Any, record: Any, *integers: Any) -> Any:
    """call(address, record, ...) runs the routine at that address."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = [values[1], *cgutils.unpack_tuple(builder, values[2])]
        routine = ir.FunctionType(_WORD, [argument.type for argument in arguments])
        return builder.call(builder.inttoptr(values[0], routine.as_pointer()), arguments)

    return types.int64(types.int64, record, types.StarArgTuple.from_types([types.int64] * len(integers))), generate

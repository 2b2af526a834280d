"""Vectors for kernels: eight unsigned integers that one instruction works on together.

All the project's LLVM is in this file. A kernel uses a vector like a number: & | ^ ~ + - * << >> act
on each lane, and a plain integer on the right stands for itself in every lane. The types are LLVM's
generic ones, so the same kernel compiles for AVX-512, AVX2, NEON or no vector unit at all.
"""

import operator
from collections.abc import Callable
from inspect import signature
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, overload, register_model

Vector: TypeAlias = Any

LANES = 8


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(f"Vector{LANES}x{bits}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.IntType(kind.bits), LANES))


def _instruction(result: Callable[..., Any], checked: bool = False) -> Callable[[Callable[..., Any]], Any]:
    """Make `emit(builder, *values)` callable in kernels. `result` gives its type from its arguments' types.

    An array reaches `emit` as a pointer to its first item, and an integer as 64 bits.
    If `checked`, the first two arguments are an array and an index, from which eight items are used.
    Like Numba's own indexing, that is tested only under NUMBA_BOUNDSCHECK=1, as the tests set it.
    """

    def decorate(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, called: Any, values: Any) -> Any:
            if checked and context.enable_boundscheck:
                size = context.make_array(called.args[0])(context, builder, values[0]).nitems
                for index in (values[1], builder.add(values[1], values[1].type(LANES - 1))):
                    cgutils.do_boundscheck(context, builder, index, size)
            plain = [
                context.make_array(kind)(context, builder, value).data if isinstance(kind, types.Array) else value
                for kind, value in zip(called.args, values, strict=True)
            ]
            outcome = emit(builder, *plain)
            return context.get_dummy_value() if called.return_type is types.none else outcome

        def typed(*kinds: Any) -> Any:
            return result(*kinds)(*(types.int64 if isinstance(k, types.Integer) else k for k in kinds)), generate

        # Numba reads the number of arguments from the typing function's own signature.
        by_arity = [
            lambda _, a: typed(a),
            lambda _, a, b: typed(a, b),
            lambda _, a, b, c: typed(a, b, c),
            lambda _, a, b, c, d: typed(a, b, c, d),
        ]
        return intrinsic(by_arity[len(signature(emit).parameters) - 2])

    return decorate


def _same(first: Any, *_: Any) -> Any:
    return first


def _indexes(order: Any) -> Any:
    return ir.Constant(ir.VectorType(ir.IntType(32), len(order)), list(order))


def _spread(builder: Any, like: Any, value: Any) -> Any:
    """An integer in every lane of a vector of the type `like`. A vector is left as it is."""
    if isinstance(value.type, ir.VectorType):
        return value
    lane = value if like.element.width == 64 else builder.trunc(value, like.element)
    first = builder.insert_element(ir.Constant(like, None), lane, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _indexes([0] * like.count))


def _address(builder: Any, items: Any, index: Any, lane: Any) -> Any:
    return builder.bitcast(builder.gep(items, [index]), ir.VectorType(lane, LANES).as_pointer())


def _define_operator(python: tuple[Any, Any], name: str) -> None:
    @_instruction(_same)
    def apply(builder: Any, left: Any, right: Any) -> Any:
        return getattr(builder, name)(left, _spread(builder, left.type, right))

    for function in python:
        overload(function, jit_options={"forceinline": True})(
            lambda left, right: (lambda left, right: apply(left, right)) if isinstance(left, _VectorType) else None
        )


_define_operator((operator.and_, operator.iand), "and_")
_define_operator((operator.or_, operator.ior), "or_")
_define_operator((operator.xor, operator.ixor), "xor")
_define_operator((operator.add, operator.iadd), "add")
_define_operator((operator.sub, operator.isub), "sub")
_define_operator((operator.mul, operator.imul), "mul")
_define_operator((operator.lshift, operator.ilshift), "shl")
_define_operator((operator.rshift, operator.irshift), "lshr")


overload(operator.invert, jit_options={"forceinline": True})(
    lambda vector: (lambda vector: vector ^ -1) if isinstance(vector, _VectorType) else None
)


@_instruction(lambda array, _: _VectorType(array.dtype.bitwidth), checked=True)
def load(builder: Any, items: Any, index: Any) -> Vector:
    """load(array, index) is array[index : index + 8]."""
    lane = items.type.pointee
    return builder.load(_address(builder, items, index, lane), align=lane.width // 8)


@_instruction(lambda *_: types.none, checked=True)
def store(builder: Any, items: Any, index: Any, vector: Vector) -> None:
    """store(array, index, vector) sets array[index : index + 8]."""
    lane = vector.type.element
    builder.store(vector, _address(builder, items, index, lane), align=lane.width // 8)


@_instruction(lambda *_: types.int64)
def lane(builder: Any, vector: Vector, index: Any) -> Any:
    """lane(vector, index) is vector[index]."""
    value = builder.extract_element(vector, index)
    return value if value.type.width == 64 else builder.zext(value, ir.IntType(64))


def _zero_lanes(builder: Any, vector: Vector) -> Any:
    return builder.icmp_unsigned("==", vector, ir.Constant(vector.type, None))


@_instruction(_same)
def where_zero(builder: Any, vector: Vector) -> Vector:
    """All ones in each lane that is zero, and zero in the others."""
    return builder.sext(_zero_lanes(builder, vector), vector.type)


@_instruction(lambda _: types.boolean)
def any_set(builder: Any, vector: Vector) -> Any:
    zeros = builder.bitcast(_zero_lanes(builder, vector), ir.IntType(LANES))
    return builder.icmp_unsigned("!=", zeros, zeros.type(-1))


def permutation(*order: int) -> Any:
    """A function for kernels that rearranges a vector: lane i of its result is lane order[i]."""

    @_instruction(_same)
    def permute(builder: Any, vector: Vector) -> Vector:
        return builder.shuffle_vector(vector, vector, _indexes(order))

    return permute


@_instruction(lambda _: types.int64)
def bit_count(builder: Any, word: Any) -> Any:
    """How many bits of an integer are set."""
    return builder.ctpop(word)


@_instruction(lambda _: types.int64)
def lowest_index(builder: Any, word: Any) -> Any:
    """The position of an integer's lowest set bit."""
    return builder.cttz(word, ir.IntType(1)(0))


@_instruction(_same)
def bit_counts(builder: Any, vector: Vector) -> Vector:
    """bit_count, in each lane."""
    return _call(builder, f"llvm.ctpop.v{LANES}i{vector.type.element.width}", vector.type, vector)


@_instruction(lambda _: types.int64)
def lane_sum(builder: Any, vector: Vector) -> Any:
    return _call(builder, f"llvm.vector.reduce.add.v{LANES}i64", ir.IntType(64), vector)


@_instruction(lambda *_: types.int64, checked=True)
def append_where_zero(builder: Any, items: Any, end: Any, vector: Vector, test: Vector) -> Any:
    """Put the 64-bit lanes of `vector` for which `test` is zero at array[end:], and return the new end.

    The eight items from `end` are all overwritten.
    """
    word = ir.IntType(64)
    features = cpu_target.target_context.codegen().magic_tuple()[2]
    if "+avx2" not in features or "+avx512f" in features:
        kept = _zero_lanes(builder, test)
        packed = _call(builder, f"llvm.experimental.vector.compress.v{LANES}i64", vector.type, vector, kept, vector)
        builder.store(packed, _address(builder, items, end, word), align=8)
        return builder.add(end, builder.ctpop(builder.zext(builder.bitcast(kept, ir.IntType(LANES)), word)))
    # AVX2 cannot compress, so each four lanes are shuffled, as eight half lanes, by a table of orders.
    halves = ir.VectorType(ir.IntType(32), 8)
    kept_lanes = [[lane for lane in range(4) if mask >> lane & 1] for mask in range(16)]
    orders = [_indexes([2 * lane + half for lane in (lanes + [0] * 4)[:4] for half in (0, 1)]) for lanes in kept_lanes]
    table = cgutils.global_constant(builder, "compress_orders", ir.Constant(ir.ArrayType(halves, 16), orders))
    for four in (_indexes(range(4)), _indexes(range(4, 8))):
        signs = builder.sext(_zero_lanes(builder, builder.shuffle_vector(test, test, four)), ir.VectorType(word, 4))
        as_doubles = builder.bitcast(signs, ir.VectorType(ir.DoubleType(), 4))
        mask = builder.zext(_call(builder, "llvm.x86.avx.movmsk.pd.256", ir.IntType(32), as_doubles), word)
        lanes = builder.bitcast(builder.shuffle_vector(vector, vector, four), halves)
        packed = _call(builder, "llvm.x86.avx2.permd", halves, lanes, builder.load(builder.gep(table, [word(0), mask])))
        builder.store(packed, builder.bitcast(builder.gep(items, [end]), halves.as_pointer()), align=8)
        end = builder.add(end, builder.ctpop(mask))
    return end


@_instruction(lambda *_: types.none)
def prefetch(builder: Any, items: Any, index: Any) -> None:
    """Start fetching array[index] into the cache."""
    address = builder.bitcast(builder.gep(items, [index]), ir.IntType(8).as_pointer())
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *map(ir.IntType(32), (0, 3, 1)))


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)

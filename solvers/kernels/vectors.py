"""Vectors for kernels: unsigned integers, usually eight, that one instruction works on together.

All the project's LLVM is here and in records.py. A kernel uses a vector like a number: & | ^ ~ + - * << >> act
on each lane, and a plain integer on the right stands for itself in every lane. The types are LLVM's
generic ones, so the same kernel compiles for AVX-512, AVX2, NEON or no vector unit at all.
"""

import operator
import time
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
WIDE_LANES = 32  # LLVM spreads such a vector over as many registers as it takes


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int, lanes: int = LANES) -> None:
        self.bits = bits
        self.lanes = lanes
        super().__init__(f"Vector{lanes}x{bits}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.IntType(kind.bits), kind.lanes))


def _instruction(result: Callable[..., Any], checked: bool = False) -> Callable[[Callable[..., Any]], Any]:
    """Make `emit(builder, *values)` callable in kernels. `result` gives its type from its arguments' types.

    An array reaches `emit` as a pointer to its first item, and an integer as 64 bits.
    If `checked`, the first two arguments are an array and an index, from which a vector's worth of items is used.
    Like Numba's own indexing, that is tested only under NUMBA_BOUNDSCHECK=1, as the tests set it.
    """

    def decorate(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, called: Any, values: Any) -> Any:
            if checked and context.enable_boundscheck:
                _check_bounds(context, builder, called, values[0], values[1])
            plain = list(values)
            for position, kind in enumerate(called.args):
                if isinstance(kind, types.Array):
                    plain[position] = context.make_array(kind)(context, builder, values[position]).data
            outcome = emit(builder, *plain)
            if called.return_type is types.none:
                return context.get_dummy_value()
            return outcome

        def typed(*kinds: Any) -> Any:
            return_type = result(*kinds)
            return return_type(*map(_widened, kinds)), generate

        # Numba reads the number of arguments from the typing function's own signature.
        by_arity = [
            lambda _: typed(),
            lambda _, a: typed(a),
            lambda _, a, b: typed(a, b),
            lambda _, a, b, c: typed(a, b, c),
            lambda _, a, b, c, d: typed(a, b, c, d),
        ]
        arity = len(signature(emit).parameters) - 1
        return intrinsic(by_arity[arity])

    return decorate


def _check_bounds(context: Any, builder: Any, called: Any, array: Any, first: Any) -> None:
    size = context.make_array(called.args[0])(context, builder, array).nitems
    lanes = max(kind.lanes for kind in (called.return_type, *called.args) if isinstance(kind, _VectorType))
    last = builder.add(first, first.type(lanes - 1))
    cgutils.do_boundscheck(context, builder, first, size)
    cgutils.do_boundscheck(context, builder, last, size)


def _widened(kind: Any) -> Any:
    if isinstance(kind, types.Integer):
        return types.int64
    return kind


def _type_of_first(first: Any, *_: Any) -> Any:
    return first


def _indexes(order: Any) -> Any:
    return ir.Constant(ir.VectorType(ir.IntType(32), len(order)), list(order))


def _spread(builder: Any, like: Any, value: Any) -> Any:
    """An integer in every lane of a vector of the type `like`. A vector is left as it is."""
    if isinstance(value.type, ir.VectorType):
        return value
    if like.element.width < 64:
        value = builder.trunc(value, like.element)
    first = builder.insert_element(ir.Constant(like, None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _indexes([0] * like.count))


def _address(builder: Any, items: Any, index: Any, lane: Any, lanes: int = LANES) -> Any:
    """A pointer to the vector that starts at items[index]."""
    return builder.bitcast(builder.gep(items, [index]), ir.VectorType(lane, lanes).as_pointer())


def _define_operator(functions: tuple[Any, Any], instruction: str) -> None:
    """Make an operator, and its in-place form, stand for an LLVM instruction when its left side is a vector."""

    @_instruction(_type_of_first)
    def apply(builder: Any, left: Any, right: Any) -> Any:
        return getattr(builder, instruction)(left, _spread(builder, left.type, right))

    # Numba wants the same signature here as on the lambda, which cannot have annotations.
    def implementation(left, right):  # type: ignore[no-untyped-def]
        if isinstance(left, _VectorType):
            return lambda left, right: apply(left, right)
        return None

    for function in functions:
        overload(function, jit_options={"forceinline": True})(implementation)


_define_operator((operator.and_, operator.iand), "and_")
_define_operator((operator.or_, operator.ior), "or_")
_define_operator((operator.xor, operator.ixor), "xor")
_define_operator((operator.add, operator.iadd), "add")
_define_operator((operator.sub, operator.isub), "sub")
_define_operator((operator.mul, operator.imul), "mul")
_define_operator((operator.lshift, operator.ilshift), "shl")
_define_operator((operator.rshift, operator.irshift), "lshr")


@overload(operator.invert, jit_options={"forceinline": True})
def _invert(vector):  # type: ignore[no-untyped-def]
    if isinstance(vector, _VectorType):
        return lambda vector: vector ^ -1
    return None


@_instruction(lambda array, _: _VectorType(array.dtype.bitwidth), checked=True)
def load(builder: Any, items: Any, index: Any) -> Vector:
    """load(array, index) is array[index : index + 8]."""
    lane = items.type.pointee
    return builder.load(_address(builder, items, index, lane), align=lane.width // 8)


@_instruction(lambda array, _: _VectorType(array.dtype.bitwidth, WIDE_LANES), checked=True)
def load_wide(builder: Any, items: Any, index: Any) -> Vector:
    """load_wide(array, index) is array[index : index + 32]."""
    lane = items.type.pointee
    return builder.load(_address(builder, items, index, lane, WIDE_LANES), align=lane.width // 8)


@_instruction(lambda *_: types.none, checked=True)
def store(builder: Any, items: Any, index: Any, vector: Vector) -> None:
    """store(array, index, vector) sets the items from array[index] on."""
    lane = vector.type.element
    builder.store(vector, _address(builder, items, index, lane, vector.type.count), align=lane.width // 8)


@_instruction(lambda *_: types.int64)
def lane(builder: Any, vector: Vector, index: Any) -> Any:
    """lane(vector, index) is vector[index]."""
    value = builder.extract_element(vector, index)
    if value.type.width < 64:
        return builder.zext(value, ir.IntType(64))
    return value


def _zero_lanes(builder: Any, vector: Vector) -> Any:
    return builder.icmp_unsigned("==", vector, ir.Constant(vector.type, None))


@_instruction(_type_of_first)
def where_zero(builder: Any, vector: Vector) -> Vector:
    """All ones in each lane that is zero, and zero in the others."""
    return builder.sext(_zero_lanes(builder, vector), vector.type)


@_instruction(lambda _: types.boolean)
def any_set(builder: Any, vector: Vector) -> Any:
    """Whether any lane is not zero."""
    zeros = builder.bitcast(_zero_lanes(builder, vector), ir.IntType(vector.type.count))
    return builder.icmp_unsigned("!=", zeros, zeros.type(-1))


@_instruction(lambda _: types.int64)
def nonzero_lanes(builder: Any, vector: Vector) -> Any:
    """An integer whose bit i says whether lane i is not zero."""
    bits = builder.bitcast(builder.not_(_zero_lanes(builder, vector)), ir.IntType(vector.type.count))
    return builder.zext(bits, ir.IntType(64))


def _type_of_half(vector: Any) -> Any:
    return _VectorType(vector.bits, vector.lanes // 2)


@_instruction(_type_of_half)
def lower_half(builder: Any, vector: Vector) -> Vector:
    """The first half of the lanes."""
    return builder.shuffle_vector(vector, vector, _indexes(range(vector.type.count // 2)))


@_instruction(_type_of_half)
def upper_half(builder: Any, vector: Vector) -> Vector:
    """The second half of the lanes."""
    return builder.shuffle_vector(vector, vector, _indexes(range(vector.type.count // 2, vector.type.count)))


def permutation(*order: int) -> Any:
    """A function for kernels that rearranges a vector: lane i of its result is lane order[i]."""

    @_instruction(lambda vector: _VectorType(vector.bits, len(order)))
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


@_instruction(lambda _: types.int64)
def highest_index(builder: Any, word: Any) -> Any:
    """The position of an integer's highest set bit."""
    return builder.sub(word.type(63), builder.ctlz(word, ir.IntType(1)(0)))


@_instruction(lambda _: types.int64)
def reversed_bits(builder: Any, word: Any) -> Any:
    """An integer's 64 bits in the opposite order."""
    return _call(builder, "llvm.bitreverse.i64", word.type, word)


@_instruction(lambda *_: types.int64)
def mixed(builder: Any, hashed: Any, word: Any) -> Any:
    """A hash with one more word in it. The product wraps round, which Numba's own must not."""
    product = builder.mul(builder.xor(hashed, word), word.type(0x2545F4914F6CDD1D))
    return builder.xor(product, builder.lshr(product, word.type(32)))


@_instruction(_type_of_first)
def bit_counts(builder: Any, vector: Vector) -> Vector:
    """bit_count, in each lane."""
    return _call(builder, f"llvm.ctpop.v{LANES}i{vector.type.element.width}", vector.type, vector)


@_instruction(lambda _: types.int64)
def lane_sum(builder: Any, vector: Vector) -> Any:
    """The sum of a vector's 64-bit lanes."""
    return _call(builder, f"llvm.vector.reduce.add.v{LANES}i64", ir.IntType(64), vector)


@_instruction(lambda *_: types.int64, checked=True)
def append_where_zero(builder: Any, items: Any, end: Any, vector: Vector, test: Vector) -> Any:
    """Put the 64-bit lanes of `vector` for which `test` is zero at array[end:], and return the new end.

    The eight items from `end` are all overwritten.
    """
    _, _, features = cpu_target.target_context.codegen().magic_tuple()
    if "+avx2" in features and "+avx512f" not in features:
        return _append_by_table(builder, items, end, vector, test)
    word = ir.IntType(64)
    kept = _zero_lanes(builder, test)
    packed = _call(builder, f"llvm.experimental.vector.compress.v{LANES}i64", vector.type, vector, kept, vector)
    builder.store(packed, _address(builder, items, end, word), align=8)
    mask = builder.zext(builder.bitcast(kept, ir.IntType(LANES)), word)
    return builder.add(end, builder.ctpop(mask))


def _append_by_table(builder: Any, items: Any, end: Any, vector: Vector, test: Vector) -> Any:
    """AVX2 cannot compress, so each four lanes are shuffled, as eight half lanes, by a table of orders."""
    word = ir.IntType(64)
    halves = ir.VectorType(ir.IntType(32), 8)
    orders = ir.Constant(ir.ArrayType(halves, 16), [_packing_order(mask) for mask in range(16)])
    table = cgutils.global_constant(builder, "compress_orders", orders)
    for four in (_indexes(range(4)), _indexes(range(4, 8))):
        kept = _zero_lanes(builder, builder.shuffle_vector(test, test, four))
        signs = builder.sext(kept, ir.VectorType(word, 4))
        as_doubles = builder.bitcast(signs, ir.VectorType(ir.DoubleType(), 4))
        mask = builder.zext(_call(builder, "llvm.x86.avx.movmsk.pd.256", ir.IntType(32), as_doubles), word)
        lanes = builder.bitcast(builder.shuffle_vector(vector, vector, four), halves)
        order = builder.load(builder.gep(table, [word(0), mask]))
        packed = _call(builder, "llvm.x86.avx2.permd", halves, lanes, order)
        builder.store(packed, builder.bitcast(builder.gep(items, [end]), halves.as_pointer()), align=8)
        end = builder.add(end, builder.ctpop(mask))
    return end


def _packing_order(mask: int) -> Any:
    """The order of half lanes that brings the lanes in a four-bit mask to the front."""
    kept = [lane for lane in range(4) if (mask >> lane) & 1]
    filler = [0] * (4 - len(kept))
    return _indexes([2 * lane + half for lane in kept + filler for half in (0, 1)])


@_instruction(lambda *_: types.none)
def prefetch(builder: Any, items: Any, index: Any) -> None:
    """Start fetching array[index] into the cache."""
    address = builder.bitcast(builder.gep(items, [index]), ir.IntType(8).as_pointer())
    flag = ir.IntType(32)
    for_reading = flag(0)
    nearest_cache = flag(3)
    is_data = flag(1)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_reading, nearest_cache, is_data)


@_instruction(lambda: types.int64)
def nanoseconds(builder: Any) -> Any:
    """The time on the system's monotonic clock."""
    word = ir.IntType(64)
    reading = cgutils.alloca_once(builder, ir.ArrayType(word, 2))
    _call(builder, "clock_gettime", ir.IntType(32), ir.IntType(32)(time.CLOCK_MONOTONIC), reading)
    seconds, rest = cgutils.unpack_tuple(builder, builder.load(reading), 2)
    return builder.add(builder.mul(seconds, word(10**9)), rest)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    """Call one of LLVM's intrinsics, or a function of the C library, by its name."""
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)

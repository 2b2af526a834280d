"""Count the pairs of a top and a bottom half that share no diagonal, 512 pairs to a vector operation.

A block is 512 tops. Transposed, it gives a plane for each diagonal: one bit for each top that uses
it. From those comes a table for each chunk of a key: for every value of the chunk, the tops that use
none of its diagonals. A bottom then costs one load and one AND for each chunk, and a bit count.

Both sides are sorted into buckets by their busiest diagonals. A block's tops then have some of those
in common, which rules out whole buckets of bottoms.
"""

import numpy as np

from solvers.backends.halves.queens.layout import Layout
from solvers.kernels.bits import low_bits
from solvers.kernels.compiling import Array, inlined, kernel, unsigned
from solvers.kernels.vectors import LANES, Vector, any_set, bit_counts, lane_sum, load, store

BLOCK = 64 * LANES
CHUNK = 7  # bits
TABLE = LANES * ((1 << CHUNK) + 9)  # the spare rows spread the tables' busiest rows over the cache
_LOW_BUCKET = 5  # after the tables of up to five chunks, come two for the halves of a bucket's number
_HIGH_BUCKET = 6
PLANES = 7 * TABLE  # where the planes start, after the tables
WORKSPACE = PLANES + BLOCK
_ROW_BITS = LANES * ((1 << CHUNK) - 1)  # a chunk's value, as an offset into its table


@kernel
def sort_keys(layout: Layout, keys: Array, count: int, kept: int, ordered: Array, ends: Array) -> None:
    """A counting sort by the tie bit and the bucket. The i-th bucket ends at ends[i], and only `kept` bits stay.

    Buckets go in Gray code order, in which neighbours differ in one diagonal and share the rest.
    """
    shift = layout.crossing_bits - layout.bucket_bits
    buckets = 1 << layout.bucket_bits
    tie_and_bucket = 2 * buckets - 1
    cursors = 2 * buckets  # the second half of `ends` is scratch
    for bucket in range(2 * buckets):
        ends[cursors + bucket] = 0
    for index in range(count):
        bucket = (keys[index] >> shift) & tie_and_bucket
        ends[unsigned(cursors + bucket)] += 1

    end = 0
    for position in range(2 * buckets):
        tie = position & buckets
        cursor = cursors + (tie | _gray(position & (buckets - 1)))
        size = ends[cursor]
        ends[cursor] = end
        end += size
        ends[position] = end

    for index in range(count):
        key = keys[index]
        slot = unsigned(cursors + ((key >> shift) & tie_and_bucket))
        at = ends[slot]
        ordered[unsigned(at)] = key & kept
        ends[slot] = at + 1


@inlined
def _gray(position: int) -> int:
    return position ^ (position >> 1)


@inlined
def _transpose(memory: Array) -> None:
    """Eight 64x64 bit matrices at once, one in each lane, by swapping ever smaller corners."""
    shift = 32
    mask = 0xFFFFFFFF
    while shift:
        for pair in range(32):
            upper_at = PLANES + LANES * (pair + (pair & -shift))
            lower_at = upper_at + LANES * shift
            upper = load(memory, upper_at)
            lower = load(memory, lower_at)
            swapped = ((upper >> shift) ^ lower) & mask
            store(memory, upper_at, upper ^ (swapped << shift))
            store(memory, lower_at, lower ^ swapped)
        shift >>= 1
        mask ^= mask << shift


@inlined
def _tabulate(memory: Array, table: int, first_bit: int, bits: int, padding_bit: int) -> None:
    """Fill one table: for each value of the `bits` bits from `first_bit`, the tops that use none of them."""
    store(memory, TABLE * table, ~load(memory, PLANES + LANES * padding_bit))
    for bit in range(bits):
        unused = ~load(memory, PLANES + LANES * (first_bit + bit))
        for value in range(1 << bit):
            row = TABLE * table + LANES * value
            store(memory, row + (LANES << bit), load(memory, row) & unused)


@inlined
def _look_up(memory: Array, chunk: int, key: int) -> Vector:
    """The block's tops that share no diagonal with one chunk of a key, which is not its first."""
    # Shifting three bits less multiplies by LANES for nothing.
    row = (key >> (chunk * CHUNK - 3)) & _ROW_BITS
    return load(memory, chunk * TABLE + row)


@inlined
def _fitting(memory: Array, bottoms: Array, index: int, wide: bool) -> Vector:
    """The block's tops that share no looked-up diagonal with one bottom."""
    key = bottoms[unsigned(index)]
    tops = load(memory, (key * LANES) & _ROW_BITS)
    for chunk in range(1, 4):
        tops &= _look_up(memory, chunk, key)
    if wide:
        tops &= _look_up(memory, 4, key)
    return tops


@inlined
def _add(a: Vector, b: Vector, c: Vector) -> tuple[Vector, Vector]:
    """A full adder on every bit: the sums and the carries."""
    sums = a ^ b ^ c
    carries = (a & b) | ((a ^ b) & c)
    return sums, carries


@kernel
def match_block(
    layout: Layout, tops: Array, start: int, stop: int, bottoms: Array, ends: Array, memory: Array
) -> tuple[int, int]:
    """How many pairs tops[start:stop] make with the bottoms that do not tie, and with those that do."""
    for index in range(stop - start):
        memory[unsigned(PLANES + index)] = tops[unsigned(start + index)]
    for index in range(stop - start, BLOCK):
        memory[unsigned(PLANES + index)] = -1
    _transpose(memory)

    padding_bit = layout.crossing_bits + 1
    looked_up = layout.crossing_bits - layout.bucket_bits
    wide = looked_up > 4 * CHUNK
    for chunk in range(4 + wide):
        bits = max(0, min(CHUNK, looked_up - chunk * CHUNK))
        _tabulate(memory, chunk, chunk * CHUNK, bits, padding_bit)
    low_width = layout.bucket_bits // 2
    _tabulate(memory, _LOW_BUCKET, looked_up, low_width, padding_bit)
    _tabulate(memory, _HIGH_BUCKET, looked_up + low_width, layout.bucket_bits - low_width, padding_bit)

    buckets = 1 << layout.bucket_bits
    untied = pairs = ones = twos = load(memory, 0) & 0
    end = 0
    for position in range(2 * buckets):
        if position == buckets:
            untied = pairs + bit_counts(ones) + (bit_counts(twos) << 1)
        begin = end
        end = ends[position]
        bucket = _gray(position & (buckets - 1))
        open_tops = load(memory, _LOW_BUCKET * TABLE + LANES * (bucket & low_bits(low_width)))
        open_tops &= load(memory, _HIGH_BUCKET * TABLE + LANES * (bucket >> low_width))
        if not any_set(open_tops):
            continue
        # Counting bits costs more than the look-ups, so four results go through an adder first.
        for index in range(begin, end - 3, 4):
            first = _fitting(memory, bottoms, index, wide) & open_tops
            second = _fitting(memory, bottoms, index + 1, wide) & open_tops
            ones, carry = _add(ones, first, second)
            third = _fitting(memory, bottoms, index + 2, wide) & open_tops
            fourth = _fitting(memory, bottoms, index + 3, wide) & open_tops
            ones, other_carry = _add(ones, third, fourth)
            twos, fours = _add(twos, carry, other_carry)
            pairs += bit_counts(fours) << 2
        left_over = (end - begin) % 4
        for index in range(end - left_over, end):
            pairs += bit_counts(_fitting(memory, bottoms, index, wide) & open_tops)
    pairs += bit_counts(ones) + (bit_counts(twos) << 1)
    return lane_sum(untied), lane_sum(pairs - untied)


def aligned(size: int) -> Array:
    """An array that starts at a cache line, so that no vector in it straddles two."""
    words = np.zeros(size + LANES, np.int64)
    skip = -(words.ctypes.data // 8) % LANES
    return words[skip : skip + size]

"""Count the pairs of a top and a bottom half that share no diagonal, 512 pairs to a vector operation.

A block is 512 tops. Transposed, it gives a plane for each diagonal: one bit for each top that uses
it. From those comes a table for each chunk of a key: for every value of the chunk, the tops that use
none of its diagonals. A bottom then costs one load and one AND for each chunk, and a bit count.

Both sides are sorted into buckets by their busiest diagonals. A block's tops then have some of those
in common, which rules out whole buckets of bottoms.
"""

import numpy as np

from solvers.backends.halves.layout import Layout
from solvers.kernels.compiling import Array, inlined, kernel, unsigned
from solvers.kernels.vectors import LANES, Vector, any_set, bit_counts, lane_sum, load, store

BLOCK = 64 * LANES
CHUNK = 7  # bits
TABLE = LANES * ((1 << CHUNK) + 9)  # the spare rows spread the tables' busiest rows over the cache
PLANES = 7 * TABLE  # where the planes start, after the tables of up to five chunks and two for the buckets
WORKSPACE = PLANES + BLOCK


@kernel
def sort_keys(layout: Layout, keys: Array, count: int, kept: int, ordered: Array, ends: Array) -> None:
    """A counting sort by the tie bit and the bucket. The i-th bucket ends at ends[i], and only `kept` bits stay.

    Buckets go in Gray code order, in which neighbours differ in one diagonal and share the rest.
    """
    shift, buckets = layout.crossing_bits - layout.bucket_bits, 1 << layout.bucket_bits
    cursors, mask = 2 * buckets, 2 * buckets - 1  # the second half of `ends` is scratch
    for bucket in range(2 * buckets):
        ends[cursors + bucket] = 0
    for index in range(count):
        ends[unsigned(cursors + (keys[index] >> shift & mask))] += 1
    end = 0
    for position in range(2 * buckets):
        cursor = cursors + (position & buckets | _gray(position & buckets - 1))
        ends[cursor], end = end, end + ends[cursor]
        ends[position] = end
    for index in range(count):
        key = keys[index]
        slot = unsigned(cursors + (key >> shift & mask))
        at = ends[slot]
        ordered[unsigned(at)], ends[slot] = key & kept, at + 1


@inlined
def _gray(position: int) -> int:
    return position ^ position >> 1


@inlined
def _transpose(memory: Array) -> None:
    """Eight 64x64 bit matrices at once, one in each lane, by swapping ever smaller corners."""
    shift, mask = 32, 0xFFFFFFFF
    while shift:
        for pair in range(32):
            low = PLANES + LANES * (pair + (pair & -shift))
            upper, lower = load(memory, low), load(memory, low + LANES * shift)
            swapped = (upper >> shift ^ lower) & mask
            store(memory, low, upper ^ swapped << shift)
            store(memory, low + LANES * shift, lower ^ swapped)
        shift >>= 1
        mask ^= mask << shift


@inlined
def _tabulate(memory: Array, table: int, first_bit: int, bits: int, padding_bit: int) -> None:
    store(memory, TABLE * table, ~load(memory, PLANES + LANES * padding_bit))
    for bit in range(bits):
        unused = ~load(memory, PLANES + LANES * (first_bit + bit))
        for value in range(1 << bit):
            row = TABLE * table + LANES * value
            store(memory, row + (LANES << bit), load(memory, row) & unused)


@inlined
def _fitting(memory: Array, bottoms: Array, index: int, wide: bool) -> Vector:
    """The block's tops that share no looked-up diagonal with one bottom."""
    key, mask = bottoms[unsigned(index)], LANES * ((1 << CHUNK) - 1)
    tops = load(memory, key * LANES & mask)
    for chunk in range(1, 4):
        tops &= load(memory, chunk * TABLE + (key >> chunk * CHUNK - 3 & mask))
    return tops & load(memory, 4 * TABLE + (key >> 4 * CHUNK - 3 & mask)) if wide else tops


@inlined
def _add(a: Vector, b: Vector, c: Vector) -> tuple[Vector, Vector]:
    """A full adder on every bit: the sums and the carries."""
    return a ^ b ^ c, a & b | (a ^ b) & c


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

    padding_bit, looked_up = layout.crossing_bits + 1, layout.crossing_bits - layout.bucket_bits
    low_bits, wide = layout.bucket_bits // 2, looked_up > 4 * CHUNK
    for chunk in range(4 + wide):
        _tabulate(memory, chunk, chunk * CHUNK, max(0, min(CHUNK, looked_up - chunk * CHUNK)), padding_bit)
    _tabulate(memory, 5, looked_up, low_bits, padding_bit)
    _tabulate(memory, 6, looked_up + low_bits, layout.bucket_bits - low_bits, padding_bit)

    buckets = 1 << layout.bucket_bits
    untied = pairs = ones = twos = load(memory, 0) & 0
    end = 0
    for position in range(2 * buckets):
        if position == buckets:
            untied = pairs + bit_counts(ones) + (bit_counts(twos) << 1)
        begin, end, bucket = end, ends[position], _gray(position & buckets - 1)
        open_tops = load(memory, 5 * TABLE + LANES * (bucket & (1 << low_bits) - 1))
        open_tops &= load(memory, 6 * TABLE + LANES * (bucket >> low_bits))
        if not any_set(open_tops):
            continue
        # Counting bits costs more than the look-ups, so four results go through an adder first.
        for index in range(begin, end - 3, 4):
            ones, carry = _add(
                ones,
                _fitting(memory, bottoms, index, wide) & open_tops,
                _fitting(memory, bottoms, index + 1, wide) & open_tops,
            )
            ones, other = _add(
                ones,
                _fitting(memory, bottoms, index + 2, wide) & open_tops,
                _fitting(memory, bottoms, index + 3, wide) & open_tops,
            )
            twos, fours = _add(twos, carry, other)
            pairs += bit_counts(fours) << 2
        for index in range(end - (end - begin) % 4, end):
            pairs += bit_counts(_fitting(memory, bottoms, index, wide) & open_tops)
    pairs += bit_counts(ones) + (bit_counts(twos) << 1)
    return lane_sum(untied), lane_sum(pairs - untied)


def aligned(size: int) -> Array:
    """An array that starts at a cache line, so that no vector in it straddles two."""
    words = np.zeros(size + LANES, np.int64)
    skip = -(words.ctypes.data // 8) % LANES
    return words[skip : skip + size]

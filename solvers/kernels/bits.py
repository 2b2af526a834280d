"""Names for the tricks that kernels play on a set that is kept as the bits of one integer."""

from solvers.kernels.compiling import inlined


@inlined
def lowest_bit(bits: int) -> int:
    """The lowest set bit, alone: 0b10100 gives 0b00100."""
    return bits & -bits


@inlined
def without_lowest(bits: int) -> int:
    """All the set bits but the lowest: 0b10100 gives 0b10000."""
    return bits & (bits - 1)


@inlined
def has_several(bits: int) -> bool:
    """Whether more than one bit is set."""
    return (bits & (bits - 1)) != 0


@inlined
def low_bits(count: int) -> int:
    """The lowest `count` bits: 3 gives 0b111."""
    return (1 << count) - 1

"""Sets of up to 62 neighbouring values, as the bits of one word. The two spare bits keep the arithmetic positive."""

from solvers.kernels.compiling import inlined
from solvers.kernels.vectors import reversed_bits

WORD = 62
FULL = (1 << WORD) - 1


@inlined
def _clamped(position: int) -> int:
    return min(max(position, 0), WORD)


@inlined
def between(first: int, last: int) -> int:
    """The bits from `first` to `last`, as far as they lie in a word."""
    up_to_last = (1 << _clamped(last + 1)) - 1
    from_first = -1 << _clamped(first)
    return up_to_last & from_first


@inlined
def shifted(bits: int, places: int) -> int:
    """Moved up, or down if `places` is negative. What leaves the word is lost."""
    return ((bits << _clamped(places)) & FULL) >> _clamped(-places)


@inlined
def mirrored(bits: int) -> int:
    """Bit 0 changes places with bit 61, and so on."""
    return reversed_bits(bits << (64 - WORD))

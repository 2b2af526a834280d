"""A stack of counts of any size. A number is its digits in base 2**31, the least first, and then how many they are."""

from solvers.backends.bitset.core.engine import Engine
from solvers.kernels.compiling import called, inlined

DIGIT_BITS = 31  # so that a product of two digits, with its carries, fits a word
_DIGIT = (1 << DIGIT_BITS) - 1


def top_number(engine: Engine) -> int:
    """The number on top, for Python."""
    end = engine.numbers_end - 1
    digits = engine.numbers[end - engine.numbers[end] : end].tolist()
    return sum(digit << (DIGIT_BITS * place) for place, digit in enumerate(digits))


@inlined
def top_length(engine: Engine) -> int:
    """The digits in the number on top. Zero has none."""
    return engine.numbers[engine.numbers_end - 1]


@inlined
def close(engine: Engine, start: int, length: int) -> None:
    """Make these digits the number on top."""
    while length and engine.numbers[start + length - 1] == 0:
        length -= 1
    engine.numbers[start + length] = length
    engine.numbers_end = start + length + 1


@called
def push(engine: Engine, value: int) -> None:
    """Put a number of one word on top."""
    start = engine.numbers_end
    for place in range(3):
        engine.numbers[start + place] = (value >> (DIGIT_BITS * place)) & _DIGIT
    close(engine, start, 3)


@inlined
def _top_two(engine: Engine) -> tuple[int, int, int, int]:
    """The start and the length of the lower number, and of the upper one."""
    upper_length = top_length(engine)
    upper = engine.numbers_end - 1 - upper_length
    lower_length = engine.numbers[upper - 1]
    return upper - 1 - lower_length, lower_length, upper, upper_length


@called
def add(engine: Engine) -> None:
    """Replace the top two numbers with their sum."""
    lower, lower_length, upper, upper_length = _top_two(engine)
    length = max(lower_length, upper_length) + 1
    carry = 0
    for place in range(length):
        if place < lower_length:
            carry += engine.numbers[lower + place]
        if place < upper_length:
            carry += engine.numbers[upper + place]
        engine.numbers[lower + place] = carry & _DIGIT
        carry >>= DIGIT_BITS
    engine.work += length
    close(engine, lower, length)


@called
def multiply(engine: Engine) -> None:
    """Replace the top two numbers with their product, which is worked out above them."""
    lower, lower_length, upper, upper_length = _top_two(engine)
    product = engine.numbers_end
    for place in range(lower_length):
        engine.numbers[product + place] = 0
    for row in range(upper_length):
        carry = 0
        for place in range(lower_length):
            carry += engine.numbers[product + row + place] + engine.numbers[lower + place] * engine.numbers[upper + row]
            engine.numbers[product + row + place] = carry & _DIGIT
            carry >>= DIGIT_BITS
        engine.numbers[product + row + lower_length] = carry
    for place in range(lower_length + upper_length):
        engine.numbers[lower + place] = engine.numbers[product + place]
    engine.work += lower_length * upper_length
    close(engine, lower, lower_length + upper_length)

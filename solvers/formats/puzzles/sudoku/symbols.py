"""From cells, as written, to digits. Large grids come as numbers, 1-9A-G, 0-F or A-P."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from math import isqrt
from string import ascii_uppercase, digits
from typing import TypeAlias

from solvers.errors import InputError
from solvers.formats.instance import Note
from solvers.problems.sudoku import LARGEST_GRID, Sudoku, box_of, from_cells

Box: TypeAlias = tuple[int, int] | None  # None for the default shape
Found: TypeAlias = tuple[int, Sudoku | Note | InputError]  # with the number of its line

USUAL_BLANKS = "._*"  # these may be mixed with each other, with 0 and with empty cells

NO_DIGIT = 255
_VALUES = {str(digit): digit for digit in range(10)} | dict.fromkeys(USUAL_BLANKS, 0)
AS_DIGITS = bytes(_VALUES.get(chr(code), NO_DIGIT) for code in range(256))  # for bytes.translate
_FIGURES = frozenset("123456789")
_box_of = cache(box_of)


class _BadCell(InputError):
    index = 0  # counting row by row


def read_cells(cells: Sequence[str], box: Box, lines: Sequence[int]) -> Iterator[Found]:
    """The puzzle that has these cells, row by row. `lines` numbers its rows, or the one line that it is on."""
    try:
        size = isqrt(len(cells))
        box = _box_of(size, box)
        if size <= 9 and isinstance(cells, str):  # the common case, kept fast for files of many puzzles
            values = cells.encode().translate(AS_DIGITS)
            if max(values) <= size:
                yield lines[0], from_cells(values, box)
                return
        symbols = _symbols(cells)
        alphabet = _alphabet(symbols, size)
        values = _values(cells, symbols, alphabet)
        if alphabet[0] == "0":
            yield lines[0], Note(f"read as 0-{alphabet[-1]}, so 0 is a digit; solutions count from 1 to {size}")
        yield lines[0], from_cells(values, box)
    except _BadCell as error:
        yield lines[(error.index * len(lines)) // len(cells)], InputError(error)
    except InputError as error:
        yield lines[0], error


def wrong_length(cells: int) -> InputError:
    limit = f"{LARGEST_GRID}x{LARGEST_GRID}"
    return InputError(f"{cells:,} cells make neither a row nor a puzzle (9x9 has 81; the limit is {limit})")


def strangers(cells: Sequence[str], size: int) -> Counter[str]:
    """The symbols that are no digit of any grid of this size, and no usual blank. One of them may be the blank."""
    used = set(cells)
    others = [cell for cell in used if cell.strip(USUAL_BLANKS) and not cell.isdecimal()]
    unknown: Counter[str] = Counter()
    if others:
        letters = _letters(used, size)
        for cell in sorted(others, key=cells.index):
            if cell.upper() not in letters:
                unknown[cell.upper()] += cells.count(cell)
    return unknown


def givens(cells: Sequence[str], size: int) -> list[str]:
    """The cells that are not blank. Where that is in doubt, 0 counts as a blank."""
    unknown = strangers(cells, size)
    return [cell for cell in cells if cell.strip("0" + USUAL_BLANKS) and cell.upper() not in unknown]


def has_blanks(cells: Sequence[str]) -> bool:
    """Whether the cells of a whole grid are a puzzle, and not a solution."""
    if len(cells) <= 81 and isinstance(cells, str):
        return "0" in cells or not cells.isdecimal()
    size = isqrt(len(cells))
    if any(not cell.strip(USUAL_BLANKS) for cell in set(cells)) or strangers(cells, size):
        return True
    too_many_symbols = len(set(cells)) > size  # then 0 is not one of the digits
    return too_many_symbols or _repeats_zero(cells, size)


def _letters(cells: set[str], size: int) -> set[str]:
    """The letters that can be digits beside these cells."""
    if size <= 9 or any(len(cell) > 1 and cell.isdecimal() for cell in cells):
        return set()
    if _FIGURES.isdisjoint(cells):
        return set(ascii_uppercase[:size])
    return set(ascii_uppercase[: size - 9])


def _symbols(cells: Sequence[str]) -> list[str]:
    """The cells in upper case, with "" for each blank. What 0 means is left to the alphabet."""
    size = isqrt(len(cells))
    symbol_of = {cell: cell.upper() if cell.strip(USUAL_BLANKS) else "" for cell in set(cells)}
    symbols = [symbol_of[cell] for cell in cells]
    if "" in symbols or ("0" in symbols and (size <= 9 or _repeats_zero(symbols, size))):
        return symbols  # it has a usual blank, so any other symbol is a slip
    unknown = strangers(cells, size)
    if not unknown:
        return symbols
    [(blank, _)] = unknown.most_common(1)
    return ["" if symbol == blank else symbol for symbol in symbols]


def _repeats_zero(symbols: Sequence[str], size: int) -> bool:
    """Whether a row has 0 twice, as it would not have a digit."""
    return any(symbols[start : start + size].count("0") > 1 for start in range(0, len(symbols), size))


def _alphabet(symbols: list[str], size: int) -> Sequence[str]:
    """The symbols for the digits 1 to `size`."""
    numbers = [str(number) for number in range(1, size + 1)]
    if size <= 9:
        return numbers
    used = set(symbols)
    has_letters = any(map(str.isalpha, used - set(strangers(list(used), size))))
    has_long_numbers = any(len(symbol) > 1 for symbol in used)
    if has_letters and _FIGURES.isdisjoint(used):
        return ascii_uppercase[:size]

    characters = digits + ascii_uppercase
    from_one = characters[1 : size + 1] if has_letters else numbers
    if "0" not in used:
        return from_one
    has_last_digit = from_one[-1] in used  # which counting from 0 would not reach
    if "" not in used and (has_last_digit or has_long_numbers or _repeats_zero(symbols, size)):
        return from_one  # 0 is the only blank
    if has_last_digit and has_long_numbers:
        return from_one  # 0 is one more blank
    if has_long_numbers or characters[size] in used or _repeats_zero(symbols, size):
        raise InputError("0 could be a digit or a blank here; write every blank the same way, and digits from 1")
    return characters[:size]


def _values(cells: Sequence[str], symbols: list[str], alphabet: Sequence[str]) -> bytes:
    value_of = {symbol: value for value, symbol in enumerate(alphabet, 1)}
    value_of[""] = 0
    if "0" not in value_of:  # then 0 is a blank, and 07 is 7
        padded = [symbol for symbol in set(symbols) if symbol.lstrip("0") in value_of]
        value_of |= {symbol: value_of[symbol.lstrip("0")] for symbol in padded}
    if unknown := set(symbols) - value_of.keys():
        index = min(map(symbols.index, unknown))
        grid = f"{len(alphabet)}x{len(alphabet)} grid ({alphabet[0]} to {alphabet[-1]})"
        error = _BadCell(f"{cells[index]!r} is not a digit of this {grid}, nor the blank that the rest of it uses")
        error.index = index
        raise error
    return bytes([value_of[symbol] for symbol in symbols])

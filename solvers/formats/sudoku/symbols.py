"""From a grid's cells, as written, to digits. Large grids come as numbers, 1-9A-G, 0-F or A-P."""

from collections.abc import Iterator, Sequence
from math import isqrt
from string import ascii_uppercase, digits

from solvers.errors import InputError
from solvers.formats.instance import Note
from solvers.problems.sudoku import Sudoku, box_of, from_cells

_PLAIN = bytes.maketrans(b"0123456789._*", bytes([*range(10), 0, 0, 0]))


class BadCell(InputError):
    row = 0


def puzzle_from(cells: Sequence[str], box: tuple[int, int] | None) -> Iterator[Sudoku | Note | InputError]:
    size = isqrt(len(cells))
    try:
        box = (3, 3) if size == 9 and box is None else box_of(size, box)
        if size == 9 and isinstance(cells, str) and max(plain := cells.encode().translate(_PLAIN)) <= 9:
            yield from_cells(plain, box)  # the common case, kept fast for files of many puzzles
            return
        symbols = [cell.upper() if cell.strip("._*") else "" for cell in cells]
        alphabet = _alphabet(symbols, size)
        values = {symbol: value for value, symbol in enumerate(alphabet, 1)}
        if alphabet[0] == "0":
            yield Note(f"read as 0-{alphabet[-1]}, so 0 is a digit; solutions count from 1 to {size}")
        else:
            symbols = [symbol.lstrip("0") for symbol in symbols]
        for index, symbol in enumerate(symbols):
            if symbol and symbol not in values:
                error = BadCell(
                    f"{cells[index]!r} is not a digit of this {size}x{size} grid ({alphabet[0]} to {alphabet[-1]})"
                )
                error.row = index // size
                raise error
        yield from_cells(bytes(values.get(symbol, 0) for symbol in symbols), box)
    except InputError as error:
        yield error


def _alphabet(symbols: list[str], size: int) -> Sequence[str]:
    """The symbols for the digits 1 to `size`."""
    used = set(symbols) - {""}
    numbers = [str(number) for number in range(1, size + 1)]
    if size <= 9:
        return numbers
    from_zero, from_one = (digits + ascii_uppercase)[:size], (digits + ascii_uppercase)[1 : size + 1]
    has_letters, has_numbers = any(map(str.isalpha, used)), any(len(symbol) > 1 for symbol in used)
    if has_letters and not used & set("123456789"):
        return ascii_uppercase[:size]
    rows = [symbols[start : start + size] for start in range(0, len(symbols), size)]
    if "0" not in used or (any(row.count("0") > 1 for row in rows) and "" not in symbols):
        return from_one if has_letters else numbers
    # 0 may be a blank or a digit. It is a blank if the largest digit counts from 1 and nothing else is one.
    if (from_one if has_letters else numbers)[-1] in used and (has_numbers or "" not in symbols):
        return from_one if has_letters else numbers
    if has_numbers and "" not in symbols:
        return numbers
    if has_numbers or from_one[-1] in used or any(row.count("0") > 1 for row in rows):
        raise InputError("0 could be a digit or a blank here; write every blank the same way, and digits from 1")
    return from_zero

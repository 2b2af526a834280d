"""Squares of a board, written as (row, column) from the top left or in chess notation."""

import re
from string import ascii_lowercase
from typing import Any, TypeAlias

from solvers.errors import InputError
from solvers.validation import as_integers

Square: TypeAlias = tuple[int, int]

_CHESS = re.compile(r"\s* (?P<file> [a-z] ) (?P<rank> [0-9]{1,9} ) \s*", re.VERBOSE)
_PAIR = re.compile(r"\s* (?P<row> -?[0-9]{1,9} ) \s* , \s* (?P<column> -?[0-9]{1,9} ) \s*", re.VERBOSE)


def square_on(rows: int, columns: int, given: Any) -> Square:
    """The square that "b4", "4,1" or (4, 1) names, checked to lie on the board."""
    square = _parse(given, rows) if isinstance(given, str) else as_integers(given)
    if square is None or len(square) != 2:
        raise InputError(f"{given!r} is not a square; write it as b4, or as ROW,COL counted from 0")
    row, column = square
    if not (0 <= row < rows and 0 <= column < columns):
        raise InputError(f"the square {given} is off the {rows}x{columns} board")
    return row, column


def _parse(text: str, rows: int) -> Square | None:
    if chess := _CHESS.fullmatch(text.lower()):
        return rows - int(chess["rank"]), ascii_lowercase.index(chess["file"])
    if pair := _PAIR.fullmatch(text):
        return int(pair["row"]), int(pair["column"])
    return None


def square_name(rows: int, columns: int, square: Square) -> str:
    """Chess notation, where the alphabet reaches across the board."""
    row, column = square
    return f"{ascii_lowercase[column]}{rows - row}" if columns <= 26 else f"{row},{column}"

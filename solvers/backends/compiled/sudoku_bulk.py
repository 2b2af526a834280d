"""Thousands of 9x9 Sudoku in one call, on several threads. Each has the search that it would have alone."""

from array import array
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from solvers.backends.compiled import sudoku_9x9
from solvers.kernels.bursts import NO_LIMIT
from solvers.kernels.compiling import Array, kernel
from solvers.kernels.vectors import nanoseconds
from solvers.search.threads import in_threads

_SHARE = 256  # puzzles that a thread takes at a time
_PATIENCE = 250_000_000  # nanoseconds, after which no share is begun
_DEADLINE = 2_000_000_000  # and after which no puzzle is


class Tallies(NamedTuple):
    """An item of each sequence for each puzzle that was answered."""

    found: Sequence[int]
    guesses: Sequence[int]
    build_nanoseconds: Sequence[int]
    solve_nanoseconds: Sequence[int]
    nanoseconds: Sequence[int]  # the two together
    grids: bytes  # if they were asked for: each puzzle's first solution, or 81 zeros


def answer_leading(cells: bytes, limit: int | None, with_grids: bool, seconds: float | None, threads: int) -> Tallies:
    """Count up to `limit` solutions of each puzzle, for a fraction of a second. `with_grids` needs a limit of 1.

    It stops before the first puzzle that takes more than one burst, or more than `seconds`.
    """
    puzzles = np.frombuffer(cells, np.uint8).reshape(-1, 81)
    table = np.empty((len(puzzles), 4), np.int64)
    grids = np.zeros((len(puzzles) * with_grids, 81), np.uint8)
    wanted = min(limit or NO_LIMIT, NO_LIMIT)
    longest = int(min(1e9 * (seconds or NO_LIMIT), NO_LIMIT))
    began = _now()
    deadline = began + _DEADLINE
    stops: list[int] = []  # each puzzle at which a share was cut short
    begun: list[int] = []

    def starts() -> Iterator[int]:
        for start in range(0, len(puzzles), _SHARE):
            if stops or (begun and _now() > began + _PATIENCE):
                return
            begun.append(start)
            yield start

    def answer_share(start: int) -> Iterator[None]:
        share = slice(start, start + _SHARE)
        answered = _answer_each(puzzles[share], wanted, longest, deadline, table[share], grids[share])
        if answered < len(puzzles[share]):
            stops.append(start + answered)
        yield from ()

    list(in_threads(answer_share, starts(), min(threads, len(puzzles) // _SHARE + 1)))
    answered = min(stops, default=len(begun) * _SHARE)
    found, guesses, build, solve = table[:answered].T
    return Tallies(
        _plain(found), _plain(guesses), _plain(build), _plain(solve), _plain(build + solve), grids[:answered].tobytes()
    )


def _plain(column: Array) -> Sequence[int]:
    """As numbers that can be sent in one piece, and read without NumPy."""
    return array("q", column.tobytes())


@kernel
def _now() -> int:
    return int(nanoseconds())


@kernel
def _answer_each(puzzles: Array, wanted: int, longest: int, deadline: int, table: Array, grids: Array) -> int:
    """Fill in a row of the table for each puzzle, and of the grids if there are any. Returns how many were filled."""
    memory = np.empty(sudoku_9x9.WORKSPACE, np.uint32)
    for index in range(len(puzzles)):
        began = nanoseconds()
        sudoku_9x9.set_up(puzzles[index], memory)
        built = nanoseconds()
        depth, found, guesses = sudoku_9x9.search(memory, 0, wanted, sudoku_9x9.BURST)
        if len(grids) and found:
            sudoku_9x9.read_digits(memory, depth + 1, grids[index])
        ended = nanoseconds()
        is_finished = depth < 0 or found == wanted
        if not is_finished or ended - began > longest:
            return index
        table[index, 0] = found
        table[index, 1] = guesses
        table[index, 2] = built - began
        table[index, 3] = ended - built
        if ended > deadline:
            return index + 1
    return len(puzzles)

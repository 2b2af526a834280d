"""Quasigroup completion, with holes: CSPLib 67."""

from collections.abc import Callable
from itertools import product
from random import Random

from solvers import InputError, Model


def model(n: int, holes: float = 0.42, seed: int = 0) -> Model:
    """Complete a random n by n Latin square from which a share of the cells has been erased.

    So there is always a solution: the cells, row by row, from 1.
    """
    if n < 1:
        raise InputError(f"n must be at least 1, not {n}")
    if not 0 <= holes <= 1:
        raise InputError(f"holes is a share of the cells, from 0 to 1, not {holes}")
    if seed < 0:
        raise InputError(f"seed must be at least 0, not {seed}")
    random = Random(seed).random  # the one method whose results Python keeps from version to version
    hidden: list[list[int]] = []
    for _ in range(n):
        hidden.append(another_row(hidden, n, random))
    cells = sorted(product(range(n), repeat=2), key=lambda _: random())
    givens = sorted(cells[round(holes * n * n) :])

    m = Model()
    rows = m.int_vars("square", (n, n), range(1, n + 1))
    columns = zip(*rows, strict=True)
    m.add(rows[row][column] == hidden[row][column] for row, column in givens)
    for line in [*rows, *columns]:
        m.all_different(line)
    m.search(rows, order="first-fail")
    return m


def another_row(rows: list[list[int]], n: int, random: Callable[[], float]) -> list[int]:
    """A random row that repeats nothing in any column. It is a matching, and by Hall's theorem there is one."""
    choices = []
    for column in range(n):
        unused = set(range(1, n + 1)) - {row[column] for row in rows}
        choices.append(sorted(sorted(unused), key=lambda _: random()))
    column_of: dict[int, int] = {}

    def fill(column: int, tried: set[int]) -> bool:
        """Give the column a number, moving other columns on to their next choices if need be."""
        for number in choices[column]:
            if number not in tried:
                tried.add(number)
                if number not in column_of or fill(column_of[number], tried):
                    column_of[number] = column
                    return True
        return False

    for column in sorted(range(n), key=lambda _: random()):
        fill(column, set())
    return sorted(column_of, key=lambda number: column_of[number])

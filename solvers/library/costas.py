"""Costas arrays: CSPLib 76."""

from solvers import InputError, Model


def model(n: int) -> Model:
    """Put a dot in each row and column of an n by n grid, with no vector between two dots repeated.

    A solution is the dot's column in each row, from 0.
    """
    if n < 1:
        raise InputError(f"n must be at least 1, not {n}")
    m = Model()
    column = m.int_vars("column", n, range(n))
    m.all_different(column)
    for rows_apart in range(1, n - 1):
        m.all_different(column[row + rows_apart] - column[row] for row in range(n - rows_apart))
    m.search(column, order="first-fail")
    return m

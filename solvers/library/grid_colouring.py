"""Proper colourings of a square grid."""

from itertools import pairwise

from solvers import InputError, Model


def model(n: int, colours: int = 3) -> Model:
    """Colour an n by n grid so that cells which share a side differ.

    A solution is the cells' colours, row by row, from 1.
    """
    if n < 1 or colours < 1:
        raise InputError(f"n and colours must be at least 1, not {n} and {colours}")
    m = Model()
    rows = m.int_vars("colour", (n, n), range(1, colours + 1))
    columns = zip(*rows, strict=True)
    for line in [*rows, *columns]:
        m.add(cell != neighbour for cell, neighbour in pairwise(line))
    return m

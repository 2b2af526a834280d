"""Latin squares."""

from solvers import InputError, Model


def model(n: int) -> Model:
    """Fill an n by n square with 1 to n, so that no row or column repeats a number.

    A solution is the cells, row by row.
    """
    if n < 1:
        raise InputError(f"n must be at least 1, not {n}")
    m = Model()
    rows = m.int_vars("square", (n, n), range(1, n + 1))
    columns = zip(*rows, strict=True)
    for line in [*rows, *columns]:
        m.all_different(line)
    m.search(rows, order="first-fail")
    return m

"""Magic squares: CSPLib 19."""

from solvers import InputError, Model


def model(n: int) -> Model:
    """Put 1 to n * n in a square, so that its rows, columns and two diagonals have the same sum.

    A solution is the cells, row by row. Rotations and reflections all count.
    """
    if n < 1:
        raise InputError(f"n must be at least 1, not {n}")
    m = Model()
    rows = m.int_vars("square", (n, n), range(1, n * n + 1))
    columns = zip(*rows, strict=True)
    falling = [rows[i][i] for i in range(n)]
    rising = [rows[i][n - 1 - i] for i in range(n)]
    magic_sum = n * (n * n + 1) // 2

    m.all_different(cell for row in rows for cell in row)
    m.add(sum(line) == magic_sum for line in [*rows, *columns, falling, rising])
    m.search(rows, order="first-fail")
    return m

"""The numbers 1 to n * n in a square whose rows, columns and two diagonals have one sum.

cpbench compare model magic_square.py --size 1..3
"""

from solvers import Model


def model(n: int) -> Model:
    square = Model()
    lines = range(n)
    rows = [[square.int_var(f"r{r}c{c}", range(1, n * n + 1)) for c in lines] for r in lines]
    columns = [[row[c] for row in rows] for c in lines]
    diagonals = [[rows[i][i] for i in lines], [rows[i][n - 1 - i] for i in lines]]
    square.all_different(cell for row in rows for cell in row)
    for line in rows + columns + diagonals:
        square.linear(dict.fromkeys(line, 1), "==", n * (n * n + 1) // 2)
    return square

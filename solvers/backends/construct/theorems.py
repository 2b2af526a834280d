"""Boards that are known to have no knight's tour."""

from solvers.problems.knights_tour import KnightsTour


def has_closed_tour(rows: int, columns: int) -> bool:
    """Schwenk's theorem (1991)."""
    short, long = sorted((rows, columns))
    return not (rows * columns % 2 or short in (1, 2, 4) or (short == 3 and long in (4, 6, 8)))


def has_open_tour(rows: int, columns: int) -> bool:
    short, long = sorted((rows, columns))
    return long == 1 or (short > 2 and (short, long) not in ((3, 3), (3, 5), (3, 6), (4, 4)))


def is_ruled_out(problem: KnightsTour) -> bool:
    rows, columns = problem.rows, problem.columns
    if not (has_closed_tour if problem.closed else has_open_tour)(rows, columns):
        return True
    row, column = problem.start or (0, 0)
    # Colours alternate, so with an odd number of squares the tour starts on the corners' colour.
    wrong_colour = rows * columns % 2 and (row + column) % 2
    # On four lines, the outer two hold half the squares and are never adjacent, so a tour ends on them.
    inner_line = (rows == 4 and row in (1, 2)) or (columns == 4 and column in (1, 2))
    return bool(wrong_colour or inner_line)

"""Boards that are known to have no knight's tour."""

from solvers.problems.knights_tour import KnightsTour


def has_closed_tour(rows: int, columns: int) -> bool:
    """Schwenk's theorem (1991)."""
    short, long = sorted((rows, columns))
    if (rows * columns) % 2 or short in (1, 2, 4):
        return False
    return (short, long) not in ((3, 4), (3, 6), (3, 8))


def has_open_tour(rows: int, columns: int) -> bool:
    """Whether some path, from any start, visits every square."""
    short, long = sorted((rows, columns))
    if short <= 2:
        return long == 1
    return (short, long) not in ((3, 3), (3, 5), (3, 6), (4, 4))


def has_tour(rows: int, columns: int, closed: bool) -> bool:
    if closed:
        return has_closed_tour(rows, columns)
    return has_open_tour(rows, columns)


def is_ruled_out(problem: KnightsTour) -> bool:
    """Whether a theorem shows that there is no such tour. If none does, there may still be no tour."""
    rows = problem.rows
    columns = problem.columns
    if not has_tour(rows, columns, problem.closed):
        return True
    row, column = problem.start or (0, 0)
    # Colours alternate, so with an odd number of squares the tour starts on the corners' colour.
    wrong_colour = (rows * columns) % 2 and (row + column) % 2
    # On four lines, the outer two hold half the squares and are never adjacent, so a tour ends on them.
    inner_line = (rows == 4 and row in (1, 2)) or (columns == 4 and column in (1, 2))
    return bool(wrong_colour or inner_line)

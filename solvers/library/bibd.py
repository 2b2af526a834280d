"""Balanced incomplete block designs: CSPLib 28."""

from itertools import combinations, pairwise

from solvers import InputError, Model


def model(v: int, k: int = 3, meetings: int = 1, ordered: bool = True) -> Model:
    """Put v points in blocks of k, so that every two points meet in the same number of blocks.

    A solution is a matrix of 0 and 1, row by row, with a row for each point and a column for each block. `meetings`
    is the design's lambda. With `ordered`, the rows and the columns descend, which removes most of the symmetry.
    """
    if not 2 <= k < v:
        raise InputError(f"k must be at least 2 and less than v, but k is {k} and v is {v}")
    if meetings < 1:
        raise InputError(f"meetings must be at least 1, not {meetings}")
    blocks_of_a_point, spare_meetings = divmod(meetings * (v - 1), k - 1)
    blocks, spare_places = divmod(v * blocks_of_a_point, k)

    m = Model()
    if spare_meetings or spare_places:  # no whole number of blocks will do, so there is no design
        m.int_var("blocks", [])
        return m
    rows = m.int_vars("in_block", (v, blocks), range(2))
    columns = list(zip(*rows, strict=True))
    m.add(sum(row) == blocks_of_a_point for row in rows)
    m.add(sum(column) == k for column in columns)
    for row, other in combinations(rows, 2):
        m.add(sum(mine & theirs for mine, theirs in zip(row, other, strict=True)) == meetings)
    if ordered:
        for earlier, later in [*pairwise(rows), *pairwise(columns)]:
            m.lex_less(later, earlier, or_equal=True)
    m.search(rows, values="max")
    return m

"""Random binary constraint problems, of the kind known as model B."""

from collections.abc import Iterable
from itertools import combinations, product
from random import Random

from solvers import InputError, Model


def model(n: int, values: int = 10, density: float = 0.5, tightness: float = 0.38, seed: int = 0) -> Model:
    """Give n variables values that avoid random forbidden pairs.

    `density` is the share of the pairs of variables that have a constraint, and `tightness` the share of the pairs of
    values that each forbids. Solutions run out, and search is hardest, where one solution is expected: near a
    tightness of 1 - values ** (-2 / (density * (n - 1))). A solution is the variables' values, from 0.
    """
    if n < 1 or values < 1:
        raise InputError(f"n and values must be at least 1, not {n} and {values}")
    if not (0 <= density <= 1 and 0 <= tightness <= 1):
        raise InputError(f"density and tightness are shares, from 0 to 1, not {density} and {tightness}")
    if seed < 0:
        raise InputError(f"seed must be at least 0, not {seed}")
    random = Random(seed).random  # the one method whose results Python keeps from version to version

    def some(pairs: Iterable[tuple[int, int]], share: float) -> list[tuple[int, int]]:
        shuffled = sorted(pairs, key=lambda _: random())
        return sorted(shuffled[: round(share * len(shuffled))])

    m = Model()
    x = m.int_vars("x", n, range(values))
    for i, j in some(combinations(range(n), 2), density):
        clashes = some(product(range(values), range(values)), tightness)
        m.table([x[i], x[j]], clashes, forbidden=True)
    m.search(x, order="first-fail")
    return m

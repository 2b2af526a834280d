"""All-interval series: CSPLib 7."""

from itertools import pairwise

from solvers import InputError, Model


def model(n: int) -> Model:
    """Order the numbers 0 to n - 1 so that the distances between neighbours all differ.

    A solution is the series.
    """
    if n < 1:
        raise InputError(f"n must be at least 1, not {n}")
    m = Model()
    series = m.int_vars("series", n, range(n))
    intervals = [abs(right - left) for left, right in pairwise(series)]
    m.all_different(series)
    m.all_different(intervals)
    m.add(interval >= 1 for interval in intervals)  # implied; it shows a solver that every distance is used
    m.search(series, order="first-fail")
    return m

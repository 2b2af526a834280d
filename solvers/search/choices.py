"""The choices of a search hint that the searches in Python work out themselves."""

from collections.abc import Iterable
from heapq import nsmallest
from random import Random

from solvers.modelling.hints import Values


def regret(domain: Iterable[int]) -> int:
    """The gap between the two least values."""
    least = nsmallest(2, domain)
    return least[-1] - least[0]


def in_order(domain: Iterable[int], order: Values, random: Random) -> list[int]:
    """The values in the order that they are tried: "min", "max", "median", "middle" or "random"."""
    values = sorted(domain, reverse=order == "max")
    if order == "random":
        random.shuffle(values)
    elif order == "middle" and values:
        twice_the_middle = values[0] + values[-1]
        values.sort(key=lambda value: abs(2 * value - twice_the_middle))
    elif order == "median":  # each is the lower median of those that are left
        values = [values.pop((left - 1) // 2) for left in range(len(values), 0, -1)]
    return values

"""The 0-1 knapsack problem, on random items."""

from random import Random

from solvers import InputError, Model


def model(n: int, largest: int = 100, capacity: float = 0.5, seed: int = 0) -> Model:
    """Pack the most valuable choice of n random items that fits.

    Weights and values are from 1 to `largest`, and `capacity` is a share of the total weight. A solution is 1 for
    each item that is packed, and 0 for the others.
    """
    if n < 1 or largest < 1:
        raise InputError(f"n and largest must be at least 1, not {n} and {largest}")
    if not 0 <= capacity <= 1:
        raise InputError(f"capacity is a share of the total weight, from 0 to 1, not {capacity}")
    if seed < 0:
        raise InputError(f"seed must be at least 0, not {seed}")
    random = Random(seed).random  # the one method whose results Python keeps from version to version
    items = range(n)
    weight = [1 + int(random() * largest) for _ in items]
    value = [1 + int(random() * largest) for _ in items]

    m = Model()
    packed = m.int_vars("packed", n, range(2))
    m.add(sum(weight[item] * packed[item] for item in items) <= round(capacity * sum(weight)))
    m.maximize(sum(value[item] * packed[item] for item in items))

    best_first = sorted(items, key=lambda item: weight[item] / value[item])
    m.search([packed[item] for item in best_first], values="max")
    return m

"""Langford's problem: CSPLib 24."""

from solvers import InputError, Model


def model(n: int) -> Model:
    """Arrange two each of 1 to n in a row, with k numbers between the two k's.

    A solution is the place of the first 1, of the first 2, and so on, from 0. A row and its reversal both count.
    """
    if n < 1:
        raise InputError(f"n must be at least 1, not {n}")
    m = Model()
    first = {k: m.int_var(f"first{k}", range(2 * n - k - 1)) for k in range(1, n + 1)}
    second = {k: first[k] + k + 1 for k in first}
    m.all_different([*first.values(), *second.values()])
    m.search(first.values(), order="first-fail")
    return m


def dual(n: int) -> Model:
    """Decide which of the 2n cards lies at each place, and channel that to the place of each card.

    Cards 0 to n - 1 are the first 1 to the first n, and the rest are the second ones. A solution is as in `model`.
    """
    if n < 1:
        raise InputError(f"n must be at least 1, not {n}")
    m = Model()
    first = [m.int_var(f"first{k}", range(2 * n - k - 1)) for k in range(1, n + 1)]
    second = [place + k + 1 for k, place in enumerate(first, 1)]
    card = m.int_vars("card", 2 * n, range(2 * n))
    m.inverse(first + second, card)
    m.output(first)
    m.search(card, order="first-fail")
    return m


formulations = {"primal": model, "dual": dual}

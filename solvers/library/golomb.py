"""Golomb rulers: CSPLib 6."""

from itertools import combinations, pairwise

from solvers import InputError, Model


def model(n: int) -> Model:
    """Find the shortest ruler with n marks on which no two pairs of marks are equally far apart.

    A solution is the marks, from 0 to at most n * n. Of a ruler and its mirror image, it is the one whose first gap
    is less than its last.
    """
    if n < 1:
        raise InputError(f"n must be at least 1, not {n}")
    m = Model()
    marks = m.int_vars("marks", n, range(n * n + 1))
    length = marks[-1]
    distance = {(i, j): marks[j] - marks[i] for i, j in combinations(range(n), 2)}

    m.add(marks[0] == 0)
    m.add(left < right for left, right in pairwise(marks))
    m.all_different(distance.values())
    if n > 2:
        m.add(distance[0, 1] < distance[n - 2, n - 1])

    # Implied: the gaps between two marks need room, and so do those outside them.
    for i, j in distance:
        m.add(distance[i, j] >= least_span(j - i))
        m.add(distance[i, j] <= length - least_span(n - 1 - (j - i)))

    m.search(marks)
    m.minimize(length)
    return m


def least_span(gaps: int) -> int:
    """Gaps all differ, so they add up to at least 1 + 2 + 3 and so on."""
    return gaps * (gaps + 1) // 2


def plain(n: int) -> Model:
    """The same rulers, stated plainly: a variable for each distance, each two unequal, and nothing implied."""
    if n < 1:
        raise InputError(f"n must be at least 1, not {n}")
    m = Model()
    marks = m.int_vars("marks", n, range(n * n + 1))
    distance = {(i, j): m.int_var(f"distance{i}_{j}", range(1, n * n + 1)) for i, j in combinations(range(n), 2)}

    m.add(marks[0] == 0)
    m.add(distance[i, j] == marks[j] - marks[i] for i, j in distance)
    m.add(one != other for one, other in combinations(distance.values(), 2))
    if n > 2:
        m.add(distance[0, 1] < distance[n - 2, n - 1])

    m.output(marks)
    m.search(marks)
    m.minimize(marks[-1])
    return m


formulations = {"implied": model, "plain": plain}

"""Size 1 has an optimum, size 2 no solution, and size 3 no objective. Any other is a ruler with that many marks."""

from itertools import combinations, pairwise

from solvers import Model


def model(n):
    m = Model()
    if n <= 3:
        x = m.int_var("x", range(4))
        m.add(x >= 4 * (n == 2))
        if n < 3:
            m.maximize(3 * x)
        return m
    marks = m.int_vars("mark", n, range(n * n))
    m.add(marks[0] == 0, [a < b for a, b in pairwise(marks)])
    m.all_different(b - a for a, b in combinations(marks, 2))
    m.minimize(marks[-1])
    return m

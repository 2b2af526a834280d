"""Three tasks, and a rota with no two days off in a row."""

from solvers import Model


def model(horizon, kind="all"):
    m = Model()
    start = m.int_vars("start", 3, range(horizon))
    works = m.int_vars("works", 4, range(2))
    m.no_overlap(start[:2], [2, 1])
    m.cumulative(start, [2, 1, 2], [1, 2, 2], 3)
    m.regular(works, [("on", 1, "on"), ("on", 0, "off"), ("off", 1, "on")], "on", ["on", "off"])
    m.add(sum(works) >= start[0])
    if kind == "outputs":
        m.output([start[2], works[1], start[0]])
    if kind == "hinted":
        m.search(works, values="max")
        m.search(start, order="first-fail")
    return m

"""Two different numbers below n, the first of them at least `seed`."""

from solvers import Model


def primal(n, seed):
    m = Model()
    x, y = m.int_vars("x", 2, range(n))
    m.add(x != y, x >= seed)
    return m


def dual(n, seed):
    m = Model()
    x, y = m.int_vars("x", 2, range(n))
    m.add(m.int_var("gap", range(1, n)) == abs(x - y), x >= seed)
    m.output(x, y)
    return m


def ordered(n, seed):
    m = primal(n, seed)
    m.break_symmetry(m.outputs[0] > m.outputs[1])
    return m


def none(n, seed):
    m = primal(n, seed)
    m.break_symmetry(m.outputs[0] < 0)
    return m


formulations = {"primal": primal, "dual": dual, "ordered": ordered, "none": none}

from solvers import Model


def model(n):
    pair = Model()
    x, y = pair.int_var("x", range(n)), pair.int_var("y", range(n))
    pair.all_different([x + 1, y + 1])
    pair.linear({x: 1, y: 1}, "<=", 2 * n)
    pair.table([x], [(value,) for value in range(n)])
    pair.circuit([pair.int_var(name, range(2)) for name in "ab"])
    return pair

"""Tightening looks again only at what has narrowed, and must miss nothing by that."""

from solvers import Model
from solvers.flat import Linear, Table
from solvers.flat.flatten import flatten
from solvers.flat.tighten import restricted
from solvers.modelling.domain import Domain


def test_a_bound_travels_against_the_order_of_the_constraints():
    model = Model()
    a, b, c, d, e = (model.int_var(name, range(1000)) for name in "abcde")
    model.table([a, b], [(1, 2), (3, 4), (5, 900)])
    model.add(b <= c, (d > 500) | (c + 1 <= d), d <= e, e <= 10)
    flat = flatten(model)
    assert flat.domains[:4] == [(1, 3), (2, 4), Domain.between(2, 9), Domain.between(3, 10)]
    assert flat.constraints[0] == Table((0, 1), ((1, 2), (3, 4)))
    assert [type(constraint) for constraint in flat.constraints[1:]] == [Linear] * 3


def test_restricting_settles_what_the_new_domains_do():
    model = Model()
    x, y = (model.int_var(name, range(10)) for name in "xy")
    model.add((x == 3) | (y == 4))
    flat = restricted(flatten(model), {0: Domain.between(5, 9)})
    assert (flat.domains[1], flat.constraints) == ((4,), [])

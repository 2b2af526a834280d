from itertools import combinations

from solvers import Model, get_solver
from solvers.backends.bitset.propagators.cumulative import cumulative
from tests.solvers.backends.bitset.propagators.brute_force import check, every_form


@every_form
def test_sides_that_vary_and_may_be_zero(form):
    def state(case):
        unit = case.spread
        places = [case.variable([unit * k for k in case.random.sample(range(-1, 2), 2)]) for _ in range(7)]
        width = case.variable([unit * k for k in case.random.sample(range(3), 2)])
        height = case.variable([unit, 2 * unit])

        def rectangles(a, b, c, d, e, f, g, width, height):
            return [(a, b, width, unit), (c, d, unit, height), (e, f, unit, 2 * unit), (g, a, unit, unit)]

        def overlap(one, other):
            return all(max(one[k], other[k]) < min(one[k] + one[k + 2], other[k] + other[k + 2]) for k in (0, 1))

        case.model.no_overlap_2d(*zip(*rectangles(*places, width, height), strict=True))
        return lambda *values: not any(overlap(*pair) for pair in combinations(rectangles(*values), 2))

    check(cumulative, form, state)


def test_an_overfull_column_fails_before_any_rectangle_is_placed():
    model = Model()
    xs = [model.int_var(f"x{i}", range(2)) for i in range(8)]
    ys = [model.int_var(f"y{i}", range(7)) for i in range(8)]
    model.no_overlap_2d(xs, ys, [2] * 8, [1] * 8)
    search = get_solver("bitset").prepare(model)
    assert list(search.solutions()) == []
    assert search.statistics["failures"] == 1


def test_an_area_too_large_for_a_word_is_no_obstacle():
    side = 2**31 - 1
    model = Model()
    a, b, c, d = (model.int_var(name, [0, side]) for name in "abcd")
    model.no_overlap_2d([a, b], [c, d], [side, side], [side, side])
    assert get_solver("bitset").count(model) == 4 * 3

"""What the backend gecode does beyond the standard protocol."""

import pytest

from solvers import KnightsTour, Model, Unsupported, get_solver


@pytest.fixture
def gecode(program):
    return program("fzn-gecode")


def test_gecode_counts_outputs_without_listing_what_is_hidden(gecode):
    model = Model()
    shown = model.int_var("shown", range(5))
    hidden = model.int_vars("hidden", 30, range(4))
    model.add(sum(hidden) == 40 * shown)
    model.output(shown)
    model.search(hidden)
    search = get_solver("gecode").prepare(model)
    assert (search.count(), search.statistics["hint_followed"]) == (3, False)


def test_gecode_has_its_own_circuit(gecode):
    search = get_solver("gecode").prepare(KnightsTour(3, 4))
    assert search.count() == 16
    assert not [name for name in search.statistics if name.startswith("decomposed")]


@pytest.mark.parametrize(
    "state",
    [
        lambda a, b, y: (2**30 + 1) * a - (2**30 + 2) * b <= 2**30,
        lambda a, b, y: ((2**30 + 1) * a - (2**30 + 2) * b <= 5) | (y == 0),
        lambda a, b, y: (2**30 + 1) * a - (2**30 + 9) * b <= y,
    ],
    ids=["plain", "reified", "against a variable"],
)
def test_a_sum_of_booleans_past_32_bits_is_refused(gecode, state):
    model = Model()
    x = model.int_vars("x", 2, range(3))
    y = model.int_var("y", [-(2**30) - 5, 0, 1])
    model.add(state(x[0] <= 0, x[1] <= 0, y))
    with pytest.raises(Unsupported, match="a sum of Booleans can reach"):
        get_solver("gecode").count(model)


def test_a_sum_of_integers_may_pass_32_bits(gecode):
    """At most one of the four can be 1."""
    model = Model()
    x = model.int_vars("x", 4, range(3))
    model.add(sum((2**30 + place) * variable for place, variable in enumerate(x)) <= 2**30 + 5)
    assert get_solver("gecode").count(model) == 5

"""How large the numbers of a flat model can grow."""

import pytest

import solvers.flat as flat
from solvers import Unsupported
from solvers.flat.overflow import MustFit, largest_reach, require_within
from solvers.modelling.domain import Domain


def model_with(constraint):
    return flat.FlatModel([Domain.between(0, 10)] * 3, ["x", "y", "z"], 3, (0, 1, 2), [constraint])


@pytest.mark.parametrize(
    ("constraint", "terms", "sums", "partial_results"),
    [
        (flat.Linear((0, 1), (20, -30), "<=", 5), 30, 300, 500),
        (flat.Reified(2, flat.Linear((0, 1), (2, 3), "==", -40)), 40, 50, 50),
        (flat.Product(2, 0, 1), 10, 10, 100),
        (flat.AllDifferent((0, 1), (5, -20)), 20, 20, 30),
        (flat.NoOverlap((0, 1), (2, 2)), 20, 20, 30),
        (flat.NoOverlap2D((0, 1), (1, 0), (2, 2), (2, 2)), 20, 20, 900),
        (flat.GlobalCardinality((0, 1), (-99, 3), (2, 2)), 99, 99, 99),
        (flat.Regular((0, 1), ((0, -99, 0),), (0,)), 99, 99, 99),
        (flat.Maximum(2, (0, 1)), 10, 10, 10),
    ],
)
def test_the_largest_number(constraint, terms, sums, partial_results):
    sizes = [largest_reach(model_with(constraint), must_fit)[1] for must_fit in MustFit]
    assert sizes == [terms, sums, partial_results]


@pytest.mark.parametrize("must_fit", MustFit)
def test_an_unknown_kind_of_constraint_is_refused(must_fit):
    class Power:
        pass

    with pytest.raises(Unsupported, match="does not know the constraint Power"):
        largest_reach(model_with(Power()), must_fit)


def test_the_limit_itself_is_taken():
    require_within(10, ("x", 10))
    with pytest.raises(Unsupported, match="up to ±10, but x can reach 11"):
        require_within(10, ("x", 11))

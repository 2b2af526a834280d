"""Domains, against tuples and sets."""

import json
import random

import pytest

from solvers import Model
from solvers.modelling.domain import Domain


@pytest.mark.parametrize("values", [range(-2, 9), [7, 1, 3, 2], range(5, 50_000), [*range(20_000), 30_000]])
def test_a_domain_behaves_as_the_ascending_tuple(values):
    domain, expected = Model().int_var("x", values).variable.domain, tuple(sorted(values))
    assert domain == expected == domain
    assert (len(domain), domain[0], domain[-1], domain[1:7:2], hash(domain)) == (
        len(expected),
        expected[0],
        expected[-1],
        expected[1:7:2],
        hash(expected),
    )
    assert (list(reversed(domain))[:3], domain.index(7), 7 in domain, -5 in domain) == (
        list(expected[::-1][:3]),
        expected.index(7),
        True,
        False,
    )
    assert len(values) > 10_000 or json.dumps(domain) == json.dumps(expected)


def test_domains_against_sets():
    chance = random.Random(0)
    for _ in range(300):
        one, other = ({chance.randrange(-8, 8) for _ in range(chance.randrange(14))} for _ in range(2))
        assert Domain.of(one) & Domain.of(other) == tuple(sorted(one & other))
        assert Domain.of(one) - Domain.of(other) == Domain.of(one - other)
        assert Domain.covering(Domain.of(one).intervals + Domain.of(other).intervals) == Domain.of(one | other)
        low, high = chance.randrange(-9, 9), chance.randrange(-9, 9)
        for values in (one, set(range(-3, 5))):
            inside = Domain.of(value for value in values if low <= value <= high)
            assert Domain.of(values).within(low, high) == inside == Domain.of(values) & Domain.between(low, high)
            assert Domain.of(values).without(low) == Domain.of(values - {low})
            assert (low in Domain.of(values)) == (low in values)

"""FlatZinc's variables may be wider than a Model's."""

from math import isqrt

from solvers.modelling.domain import Domain
from solvers.modelling.expression import Expression
from solvers.modelling.logic import Within
from solvers.modelling.model import Model
from solvers.modelling.variables import LARGEST_NUMBER

LARGEST_WIDE = 2**61


def declare(model: Model, name: str, domain: Domain) -> Expression:
    """One variable; or if it is too wide for that, the sum of two that are its digits in a large base."""
    size = max(-domain.low, domain.high) if domain else 0
    if size <= LARGEST_NUMBER:
        return model.int_var(name, domain)
    base = isqrt(size) + 1
    upper = model.int_var(f"{name} // {base}", range(domain.low // base, domain.high // base + 1))
    lower = model.int_var(f"{name} % {base}", range(base))
    whole = base * upper + lower
    model.add(Within(whole, domain))
    return whole

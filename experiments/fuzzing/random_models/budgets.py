"""Draws budgets: a few choices, exactly one plan, and sums with large coefficients that bind under some plans."""

from collections.abc import Sequence
from math import prod
from random import Random

from experiments.fuzzing.random_models.mirror import Mirror, Node
from experiments.fuzzing.random_models.parts import constant

_MOST_ASSIGNMENTS = 64  # of the choices
# Most are near 2**31, so that a sum passes 32 bits although none of its coefficients does.
_SCALES = (10**3, 10**5, 10**8, 2**29, 2**30, 2**31, 2**31, 2**31, 2**32, 2**33, 2**40, 2**54)


def budget_mirror(seed: int) -> Mirror:
    """The same seed gives the same mirror."""
    random = Random(f"budget {seed}")
    scale = random.choice(_SCALES)
    domains = [_domain(random) for _ in range(random.randint(3, 6))]
    while prod(map(len, domains)) > _MOST_ASSIGNMENTS:
        domains.pop()
    first_plan = len(domains)
    domains += [range(2)] * random.randint(2, 4)
    mirror = Mirror(domains, domains[:], is_wide=True)
    variables = [Node("variable", index) for index in range(len(domains))]
    choices = variables[:first_plan]
    plans = variables[first_plan:]

    mirror.constraints.append(Node("compare", Node("sum", plans), random.choice(("==", "==", "<=")), constant(1)))
    for _ in range(random.choice((1, 1, 2))):
        terms = choices + random.sample(plans, random.choice((0, 0, 1, 2)))
        mirror.constraints.append(_under_a_plan(random, plans, _budget(random, mirror, terms, scale)))
    if random.random() < 0.4:
        mirror.constraints.append(_budget(random, mirror, random.sample(variables, 3), random.choice((2, scale))))
    if random.random() < 0.6:
        mirror.sense = random.choice(("minimize", "maximize"))
        mirror.objective = _weighted_sum(random, variables, random.choice((10, 10, scale)))
    return mirror


def _domain(random: Random) -> Sequence[int]:
    if random.random() < 0.85:
        return range(2)
    return random.choice([range(3), (-1, 1), (0, 3), (1, 2)])


def _weighted_sum(random: Random, terms: Sequence[Node], scale: int) -> Node:
    signs = random.choice([(1,), (1,), (1, -1)])
    coefficients = [random.choice(signs) * random.randint(scale // 4 + 1, scale) for _ in terms]
    return Node("sum", [Node("multiply", *pair) for pair in zip(map(constant, coefficients), terms, strict=True)])


def _budget(random: Random, mirror: Mirror, terms: Sequence[Node], scale: int) -> Node:
    """Its bound is at or next to what some assignment spends, where a rounding error would show."""
    total = _weighted_sum(random, terms, scale)
    spent = total.value([random.choice(values) for values in mirror.candidates]) or 0
    relation = random.choice(("<=", "<=", "<=", ">=", ">=", "==", "!="))
    return Node("compare", total, relation, constant(spent + random.choice((-1, 0, 0, 1))))


def _under_a_plan(random: Random, plans: Sequence[Node], budget: Node) -> Node:
    plan = Node("compare", random.choice(plans), "==", constant(random.randint(0, 1)))
    return Node(random.choice(("implies", "implies", "implies", "or", "xor")), plan, budget)

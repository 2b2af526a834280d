"""Draws a whole mirror from a seed. Most have some solutions, and most rule some assignments out."""

import re
from collections.abc import Sequence
from math import prod
from random import Random
from typing import get_args

from experiments.fuzzing.random_models.expressions import GLOBALS, Drawer, constant
from experiments.fuzzing.random_models.mirror import Mirror, Node
from experiments.fuzzing.random_models.stating import stated
from solvers.errors import InputError
from solvers.modelling.hints import Order, Propagation, Schedule, Values

_MOST_ASSIGNMENTS = 100
_TRIES = 12  # to draw a constraint that allows the planted assignment and rules out another


def random_mirror(seed: int) -> Mirror:
    """A small model that may have any kind of constraint. The same seed gives the same mirror."""
    random = Random(seed)
    while True:
        draw = _draw_permutation if random.random() < 0.06 else _draw
        mirror = draw(random)
        _enrich_hint(Random(f"hint {seed}"), mirror)
        if not _overflows(mirror):
            return mirror


def large_mirror(seed: int) -> Mirror:
    """As `random_mirror`, with coefficients near or past 32 bits."""
    random = Random(f"large {seed}")
    while True:
        mirror = _variables(random)
        mirror.is_wide = True
        _constrain(random, mirror, scale=random.choice((2**29, 2**31, 2**33, 2**40)))
        if not _overflows(mirror) and re.search(r"\d{9}", str(mirror)):
            return mirror


def _overflows(mirror: Mirror) -> bool:
    try:
        if mirror.is_wide:
            stated(mirror)
    except InputError as error:
        if "overflow" not in str(error):
            raise
        return True
    return False


def _draw(random: Random) -> Mirror:
    mirror = _variables(random)
    scale = 5
    if random.random() < 0.1:
        mirror.is_wide = True
        scale = random.choice((5, 1000, 10**6))
        for variable in range(len(mirror.domains)):
            if random.random() < 0.4 and mirror.domains[variable]:
                _widen(random, mirror, variable)
    _constrain(random, mirror, scale)
    return mirror


def _constrain(random: Random, mirror: Mirror, scale: int) -> None:
    drawer = Drawer(random, mirror.domains, _any_assignment(random, mirror), scale)
    kinds = [*GLOBALS, "compare", "compare", "compare", "within", "not", "not", "or", "xor", "implies", "and", "any"]
    for kind in random.choices(kinds, k=random.choice((1, 1, 2, 2, 3))):
        mirror.constraints.append(_constraint(drawer, mirror, kind))
    random.shuffle(mirror.constraints)
    _draw_goal(drawer, mirror)


def _draw_permutation(random: Random) -> Mirror:
    """One constraint over all the variables, with room for many answers and for cycles that leave nodes out."""
    size = random.choice((4, 4, 5))
    order = random.sample(range(size), size)
    planted = [order[order.index(node) - 1] for node in range(size)]
    others = 3 if size == 4 else 2
    domains: list[Sequence[int]] = [tuple(sorted({value, *random.sample(range(size), others)})) for value in planted]
    mirror = Mirror(domains, domains[:])
    drawer = Drawer(random, domains, planted, scale=5)
    shifted = [Node("add", variable, constant(random.randint(-1, 1))) for variable in drawer.variables]
    circuit = Node("circuit", drawer.variables)
    options = [circuit, circuit, Node("all_different", drawer.variables), Node("all_different", shifted)]
    options.append(Node("inverse", drawer.variables, random.sample(drawer.variables, size)))
    chosen = random.choice(options)
    if drawer.chance(0.2):
        chosen = Node("xor", chosen, _constraint(drawer, mirror, "compare"))
    mirror.constraints.append(chosen)
    _draw_goal(drawer, mirror)
    return mirror


def _variables(random: Random) -> Mirror:
    wanted = 0 if random.random() < 0.005 else random.choice((1, 2, 3, 3, 4, 4, 5, 6))
    domains = [_domain(random) for _ in range(wanted)]
    if random.random() < 0.15:
        domains = [range(min(wanted, 3))] * wanted
    while prod(map(len, domains)) > _MOST_ASSIGNMENTS:
        domains.pop()
    return Mirror(domains, domains[:])


def _domain(random: Random) -> Sequence[int]:
    if random.random() < 0.003:
        return ()
    low = random.randint(-3, 1)
    size = random.choice((1, 2, 3, 3, 4, 4, 5, 7))
    with_holes = tuple(sorted(random.sample(range(-4, 7), size)))
    return random.choice([range(2), range(size), range(low, low + size), with_holes])


def _widen(random: Random, mirror: Mirror, index: int) -> None:
    """Give a variable a wide domain, and a constraint that leaves it as few values as it had."""
    variable = Node("variable", index)
    size = len(mirror.domains[index])
    reach = random.choice((40, 300, 3000, 10**6, 2**31 - 1))
    low = random.choice((0, -1, random.randint(-reach, reach - size)))
    kept: Sequence[int] = range(low, low + size)
    match random.randrange(4):
        case 0:
            above = Node("compare", variable, ">=", constant(low))
            pin = Node("and", above, Node("compare", variable, "<", constant(low + size)))
        case 1:
            distance = Node("subtract", variable, constant(low))
            pin = Node("compare", Node("floordiv", distance, constant(size)), "==", constant(0))
        case 2:
            kept = sorted(random.sample(range(-reach, reach), size))
            pin = Node("any", [Node("compare", variable, "==", constant(value)) for value in kept])
        case _:
            kept = sorted(random.sample(range(-reach, reach), size))
            pin = Node("within", variable, tuple(kept))
    mirror.domains[index] = range(-reach, reach + 1)
    mirror.candidates[index] = kept
    mirror.constraints.append(pin)


def _any_assignment(random: Random, mirror: Mirror) -> list[int]:
    return [random.choice(values or [0]) for values in mirror.candidates]


def _constraint(drawer: Drawer, mirror: Mirror, kind: str) -> Node:
    """Draw until a constraint allows the planted assignment and rules out another.

    Now and then the first draw is kept, so that some models have no solution and some constraints always hold.
    """
    rivals = [_any_assignment(drawer.random, mirror) for _ in range(4)]
    depth = drawer.random.choice((1, 1, 2))
    chosen = drawer.condition_of(kind, depth)
    for _ in range(0 if drawer.chance(0.1) else _TRIES):
        if chosen.value(drawer.planted) and not all(map(chosen.value, rivals)):
            break
        # Parts of discarded conditions would otherwise pile up inside the next.
        del drawer.numbers[4:], drawer.conditions[4:]
        other = drawer.condition_of(kind, depth)
        if other.value(drawer.planted) or not chosen.value(drawer.planted):
            chosen = other
    drawer.conditions.append(chosen)
    return chosen


def _draw_goal(drawer: Drawer, mirror: Mirror) -> None:
    """Perhaps give the mirror outputs, search hints and an objective."""
    random = drawer.random
    indexes = range(len(mirror.domains))

    def some_variables() -> list[int]:
        chosen = random.sample(indexes, random.randint(0, len(indexes)))
        return chosen + chosen[:1] if drawer.chance(0.15) else chosen

    if drawer.chance(0.4):
        mirror.outputs = some_variables()
    for _ in range(random.choice((0, 0, 0, 1, 2))):
        order = random.choice(("input", "first-fail", "smallest", "largest"))
        mirror.hints.append((some_variables(), order, random.choice(("min", "max"))))
    if drawer.chance(0.4):
        mirror.sense = random.choice(("minimize", "maximize"))
        mirror.objective = drawer.number(random.choice((1, 2)))


def _enrich_hint(random: Random, mirror: Mirror) -> None:
    """Perhaps give the hint rarer choices, restarts and strengths of propagation."""
    for stage, (variables, _, _) in enumerate(mirror.hints):
        # To try a wide domain's values one by one in a random order, or from its middle, would take too long.
        if random.random() < 0.7 and not mirror.is_wide:
            mirror.hints[stage] = variables, random.choice(get_args(Order)), random.choice(get_args(Values))
    if random.random() < 0.25 and not mirror.is_wide:
        schedule = random.choice(get_args(Schedule))
        # A search that always restarts too soon never ends.
        mirror.restart = schedule, 10**5 if schedule == "constant" else random.randint(1, 3)
    for index in range(len(mirror.constraints)):
        if random.random() < 0.2 and not mirror.is_wide:
            mirror.propagation[index] = random.choice(get_args(Propagation))


# Budgets: a few choices, exactly one plan, and sums with large coefficients that bind under some plans


_MOST_CHOICE_ASSIGNMENTS = 64
# Most are near 2**31, so that a sum passes 32 bits although none of its coefficients does.
_SCALES = (10**3, 10**5, 10**8, 2**29, 2**30, 2**31, 2**31, 2**31, 2**32, 2**33, 2**40, 2**54)


def budget_mirror(seed: int) -> Mirror:
    """A small model of a budget. The same seed gives the same mirror."""
    random = Random(f"budget {seed}")
    scale = random.choice(_SCALES)
    domains = [_choice_domain(random) for _ in range(random.randint(3, 6))]
    while prod(map(len, domains)) > _MOST_CHOICE_ASSIGNMENTS:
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


def _choice_domain(random: Random) -> Sequence[int]:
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

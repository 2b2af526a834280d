"""Draws a whole mirror from a seed. Most have some solutions, and most rule some assignments out."""

import re
from collections.abc import Sequence
from math import prod
from random import Random

from experiments.fuzzing.random_models.mirror import Mirror, Node
from experiments.fuzzing.random_models.parts import GLOBALS, Parts, constant
from experiments.fuzzing.random_models.stating import stated
from solvers.errors import InputError

_MOST_ASSIGNMENTS = 100
_TRIES = 12  # to draw a constraint that allows the planted assignment and rules out another


def random_mirror(seed: int) -> Mirror:
    """The same seed gives the same mirror."""
    random = Random(seed)
    while True:
        draw = _draw_permutation if random.random() < 0.06 else _draw
        mirror = draw(random)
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
    parts = Parts(random, mirror.domains, _any_assignment(random, mirror), scale)
    kinds = [*GLOBALS, "compare", "compare", "compare", "within", "not", "not", "or", "xor", "implies", "and", "any"]
    for kind in random.choices(kinds, k=random.choice((1, 1, 2, 2, 3))):
        mirror.constraints.append(_constraint(parts, mirror, kind))
    random.shuffle(mirror.constraints)
    _ask(parts, mirror)


def _draw_permutation(random: Random) -> Mirror:
    """One constraint over all the variables, with room for many answers and for cycles that leave nodes out."""
    size = random.choice((4, 4, 5))
    order = random.sample(range(size), size)
    planted = [order[order.index(node) - 1] for node in range(size)]
    others = 3 if size == 4 else 2
    domains: list[Sequence[int]] = [tuple(sorted({value, *random.sample(range(size), others)})) for value in planted]
    mirror = Mirror(domains, domains[:])
    parts = Parts(random, domains, planted, scale=5)
    shifted = [Node("add", variable, constant(random.randint(-1, 1))) for variable in parts.variables]
    circuit = Node("circuit", parts.variables)
    options = [circuit, circuit, Node("all_different", parts.variables), Node("all_different", shifted)]
    options.append(Node("inverse", parts.variables, random.sample(parts.variables, size)))
    chosen = random.choice(options)
    if parts.chance(0.2):
        chosen = Node("xor", chosen, _constraint(parts, mirror, "compare"))
    mirror.constraints.append(chosen)
    _ask(parts, mirror)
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


def _constraint(parts: Parts, mirror: Mirror, kind: str) -> Node:
    """A few are taken as they come, so that some models have no solution and some constraints say nothing."""
    rivals = [_any_assignment(parts.random, mirror) for _ in range(4)]
    depth = parts.random.choice((1, 1, 2))
    chosen = parts.condition_of(kind, depth)
    for _ in range(0 if parts.chance(0.1) else _TRIES):
        if chosen.value(parts.planted) and not all(map(chosen.value, rivals)):
            break
        # Parts of discarded conditions would otherwise pile up inside the next.
        del parts.numbers[4:], parts.conditions[4:]
        other = parts.condition_of(kind, depth)
        if other.value(parts.planted) or not chosen.value(parts.planted):
            chosen = other
    parts.conditions.append(chosen)
    return chosen


def _ask(parts: Parts, mirror: Mirror) -> None:
    """Outputs, hints and an objective."""
    random = parts.random
    indexes = range(len(mirror.domains))

    def some_variables() -> list[int]:
        chosen = random.sample(indexes, random.randint(0, len(indexes)))
        return chosen + chosen[:1] if parts.chance(0.15) else chosen

    if parts.chance(0.4):
        mirror.outputs = some_variables()
    for _ in range(random.choice((0, 0, 0, 1, 2))):
        order = random.choice(("input", "first-fail", "smallest", "largest"))
        mirror.hints.append((some_variables(), order, random.choice(("min", "max"))))
    if parts.chance(0.4):
        mirror.sense = random.choice(("minimize", "maximize"))
        mirror.objective = parts.number(random.choice((1, 2)))

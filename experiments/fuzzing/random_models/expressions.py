"""Draws expressions and conditions.

Their constants lie near the values that they take under one planted assignment, so that few are always true or false.
"""

from collections.abc import Callable, Sequence
from random import Random

from experiments.fuzzing.random_models.mirror import NUMBERS, RELATIONS, Node

GLOBALS = (
    "all_different",
    "linear",
    "table",
    "circuit",
    "inverse",
    "lex_less",
    "regular",
    "no_overlap",
    "cumulative",
    "no_overlap_2d",
    "global_cardinality",
)

_LENGTHS = (0, 1, 2, 2, 2, 3, 3, 3, 4)
_STATES = "abc"


def constant(number: int) -> Node:
    return Node("constant", number)


class Drawer:
    """Draws expressions on one mirror's variables. In each method, `depth` is how many more operators may nest."""

    def __init__(self, random: Random, domains: Sequence[Sequence[int]], planted: Sequence[int], scale: int) -> None:
        self.random = random
        self.planted = planted
        self.scale = scale  # of the largest coefficients
        self.variables = [Node("variable", index) for index in range(len(domains))]
        self.booleans = [self.variables[i] for i, values in enumerate(domains) if tuple(values[:3]) == (0, 1)]
        self.numbers: list[Node] = []  # those drawn so far, to be used again
        self.conditions: list[Node] = []

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def near(self, node: Node) -> int:
        """A number at or near the planted value of `node`."""
        return (node.value(self.planted) or 0) + self.random.choice((-2, -1, 0, 0, 0, 1, 2))

    def coefficient(self) -> int:
        largest = self.random.choice((3, self.scale))
        return self.random.randint(-largest, largest)

    def several(self, draw: Callable[[int], Node], depth: int, at_least: int = 0) -> list[Node]:
        return [draw(depth) for _ in range(max(at_least, self.random.choice(_LENGTHS)))]

    # Numbers

    def number(self, depth: int) -> Node:
        if self.numbers and self.chance(0.1):
            return self.random.choice(self.numbers)
        if depth <= 0 or self.chance(0.2):
            return self._leaf()
        if self.chance(0.12):
            return self.condition(depth - 1)
        self.numbers.append(self._operation(self.random.choice(list(NUMBERS)), depth - 1))
        return self.numbers[-1]

    def _leaf(self) -> Node:
        if not self.variables or self.chance(0.15):
            return constant(self.random.randint(-3, 4))
        variable = self.random.choice(self.variables)
        if self.chance(0.15):
            return Node("add", variable, constant(self.random.randint(-2, 2)))
        return variable

    def _operation(self, kind: str, depth: int) -> Node:
        match kind:
            case "abs" | "negate":
                return Node(kind, self.number(depth))
            case "power":
                return Node(kind, self.number(depth), self.random.choice((0, 1, 2, 2, 3)))
            case "sum":
                terms = self.several(self.number, depth)
                return Node(kind, [Node("multiply", constant(self.coefficient()), term) for term in terms])
            case "minimum" | "maximum":
                return Node(kind, self.several(self.number, depth, at_least=1))
            case "element":
                entries = self.several(self.number, depth)
                if self.chance(0.3):
                    entries = [constant(self.coefficient()) for _ in entries]
                return Node(kind, entries, self.aimed(self.random.randint(0, max(0, len(entries) - 1)), depth))
            case _:
                return Node(kind, self.number(depth), self.number(depth))

    def aimed(self, target: int, depth: int) -> Node:
        """An expression whose planted value is `target`, except now and then."""
        fitting = [variable for variable in self.variables if variable.value(self.planted) == target]
        if fitting and self.chance(0.6):
            return self.random.choice(fitting)
        node = self.number(depth)
        if self.chance(0.05):
            return node
        return Node("add", node, constant(target - (node.value(self.planted) or 0)))

    # Conditions

    def condition(self, depth: int) -> Node:
        if self.conditions and self.chance(0.12):
            return self.random.choice(self.conditions)
        kinds = ["compare"] * 8 + ["within", "is_one"]
        if depth > 0:
            kinds += ["not", "not", "and", "or", "xor", "implies", "all", "any", *GLOBALS]
        self.conditions.append(self.condition_of(self.random.choice(kinds), depth))
        return self.conditions[-1]

    def condition_of(self, kind: str, depth: int) -> Node:
        match kind:
            case "is_one" if self.booleans:
                return Node(kind, self.random.choice(self.booleans))
            case "compare" | "is_one":
                left = self.number(depth)
                right = self.number(depth - 1) if self.chance(0.6) else constant(self.near(left))
                return Node("compare", left, self.random.choice(list(RELATIONS)), right)
            case "within":
                operand = self.number(depth)
                return Node(kind, operand, tuple(self.near(operand) for _ in range(self.random.randint(0, 4))))
            case "not":
                return Node(kind, self.condition(depth))
            case "all" | "any":
                return Node(kind, self.several(self.condition, depth - 1))
            case "and" | "or" | "xor" | "implies":
                return Node(kind, self.condition(depth - 1), self.condition(depth - 1))
            case _:
                return self._global(kind, depth - 1 if self.chance(0.4) else 0)

    def _global(self, kind: str, depth: int) -> Node:
        terms = self.several(self.number, depth)
        if self.chance(0.4):
            terms = self.random.sample(self.variables, min(len(terms), len(self.variables)))
        match kind:
            case "all_different":
                return Node(kind, terms)
            case "linear":
                factors = tuple(self.coefficient() for _ in terms)
                weighted = [Node("multiply", *pair) for pair in zip(terms, map(constant, factors), strict=True)]
                bound = self.near(Node("sum", weighted))
                return Node(kind, terms, factors, self.random.choice(("<=", "==", ">=")), bound)
            case "table":
                stars = self.random.choice((0, 0, 0.3))
                rows = [self._row(terms, stars) for _ in range(self.random.randint(0, 7))]
                return Node(kind, terms, tuple(rows), self.chance(0.4))
            case "lex_less":
                second = self.several(self.number, depth) if self.chance(0.3) else [self.number(depth) for _ in terms]
                return Node(kind, terms, second, self.chance(0.5))
            case "regular":
                return self._regular(terms)
            case "circuit" | "inverse":
                return self._permutation(kind, len(terms), depth)
            case "no_overlap" | "cumulative":
                return self._schedule(kind, terms[:3], depth)
            case "no_overlap_2d":
                xs = terms[:3]
                ys = [self.number(depth) for _ in xs]
                return Node(kind, xs, ys, self._amounts(xs, depth), self._amounts(xs, depth))
            case "global_cardinality":
                return self._cardinality(terms, depth)
            case _:
                raise ValueError(f"{kind} is in GLOBALS, but there is no case here that draws it")

    def _row(self, terms: Sequence[Node], stars: float) -> tuple[int | None, ...]:
        return tuple(None if self.chance(stars) else self.near(term) for term in terms)

    def _regular(self, terms: list[Node]) -> Node:
        """Two transitions may leave one state on one value."""
        choice = self.random.choice
        values = [self.near(term) for term in terms for _ in range(self.random.randint(0, 5))]
        transitions = tuple((choice(_STATES), value, choice(_STATES)) for value in values)
        accepting = tuple(state for state in _STATES if self.chance(0.6))
        return Node("regular", terms, transitions, choice(_STATES), accepting)

    def _permutation(self, kind: str, length: int, depth: int) -> Node:
        order = self.random.sample(range(length), length)
        if kind == "circuit":
            successors = [order[order.index(node) - 1] for node in range(length)]
            return Node(kind, [self.aimed(node, depth) for node in successors])
        backward = [self.aimed(order.index(place), depth) for place in range(length)]
        return Node(kind, [self.aimed(place, depth) for place in order], backward)

    def _amount(self, most: int, depth: int) -> Node:
        target = -1 if self.chance(0.03) else self.random.randint(0, most)
        return constant(target) if self.chance(0.5) else self.aimed(target, depth)

    def _amounts(self, starts: list[Node], depth: int) -> list[Node]:
        """Libraries have other algorithms for amounts that are all fixed, so those come up often."""
        if self.chance(0.3):
            return [constant(self.random.randint(1, 3)) for _ in starts]
        return [self._amount(3, depth) for _ in starts]

    def _schedule(self, kind: str, starts: list[Node], depth: int) -> Node:
        arguments: list[Node | list[Node]] = [starts, self._amounts(starts, depth)]
        if kind == "cumulative":
            arguments += [self._amounts(starts, depth), self._amount(4, depth)]
        if self.chance(0.5):
            arguments.append([self._flag(depth) for _ in starts])
        return Node(kind, *arguments)

    def _flag(self, depth: int) -> Node:
        if self.chance(0.2):
            return constant(self.random.choice((0, 1, 1)))
        if self.booleans and self.chance(0.5):
            return self.random.choice(self.booleans)
        return self.condition(depth)

    def _cardinality(self, terms: list[Node], depth: int) -> Node:
        """Its arguments are the terms, some values with their counts, and other values each with a range of counts."""
        planted = [term.value(self.planted) for term in terms]
        values = []
        counts = []
        ranges = []
        for value in dict.fromkeys(self.near(term) for term in [*terms, constant(0)] if self.chance(0.8)):
            times = planted.count(value)
            if self.chance(0.3):
                ranges.append((value, range(times - self.random.randint(0, 1), times + self.random.randint(0, 3))))
            else:
                values.append(value)
                counts.append(constant(times) if self.chance(0.5) else self.aimed(times, depth))
        return Node("global_cardinality", terms, tuple(values), counts, tuple(ranges))

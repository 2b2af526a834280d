"""Chains and grids of dozens of variables: too large for brute force, but a transfer matrix gives their answers."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise, product
from random import Random
from typing import Any, TypeAlias

from solvers.modelling.logic import implies
from solvers.modelling.model import Model

Cell: TypeAlias = tuple[int, int]  # row and column

_MOST_SOLUTIONS = 300  # so that a backend that visits each one can count them
_LEAST_CELLS = 12

# Each rule is on two neighbours. It works on numbers and on variables alike, except for the first argument,
# which is how to say "implies" of them.
_RULES: dict[str, Callable[..., Any]] = {
    "differ": lambda then, a, b, k: a != b,
    "ascend": lambda then, a, b, k: a <= b,
    "near": lambda then, a, b, k: abs(a - b) <= 1,
    "far": lambda then, a, b, k: abs(a - b) >= 2,
    "sum": lambda then, a, b, k: a + b == k + 1,
    "remainder": lambda then, a, b, k: (a + 2 * b) % 3 == k,
    "product": lambda then, a, b, k: a * b == k,
    "condition": lambda then, a, b, k: then(a != k, b == k),
    "budget": lambda then, a, b, k: then(a != k, 1_400_000_003 * a + 900_000_007 * b <= 2_300_000_010),
}


def _plainly_implies(premise: bool, conclusion: bool) -> bool:
    return conclusion or not premise


@dataclass
class Lattice:
    """A grid, or a chain if its rows have one cell."""

    height: int
    width: int
    values: int
    gains: dict[Cell, int]
    rules: dict[tuple[Cell, Cell], list[tuple[str, int]]]  # for a cell and the next one: each rule's name, and its k

    @property
    def is_wide(self) -> bool:
        """Whether it has a sum that passes 32 bits, which some solvers must refuse."""
        return any(name == "budget" for rules in self.rules.values() for name, _ in rules)

    def _allows(self, cell: Cell, neighbour: Cell, a: int, b: int) -> bool:
        return all(_RULES[name](_plainly_implies, a, b, k) for name, k in self.rules.get((cell, neighbour), ()))

    def answers(self) -> tuple[int, int | None]:
        """The number of solutions, and the greatest gain, or None if there is no solution.

        For each way to fill a row, `reached` has the count and the greatest gain of all the rows up to it.
        """
        columns = range(self.width)
        reached: dict[tuple[int, ...], tuple[int, int]] = {(): (1, 0)}
        for row in range(self.height):
            following = {}
            for filling in product(range(self.values), repeat=self.width):
                if not all(self._allows((row, c), (row, d), filling[c], filling[d]) for c, d in pairwise(columns)):
                    continue
                fitting = [
                    answers
                    for above, answers in reached.items()
                    if all(self._allows((row - 1, c), (row, c), value, filling[c]) for c, value in enumerate(above))
                ]
                if fitting:
                    counts, gains = zip(*fitting, strict=True)
                    gain = sum(self.gains[row, column] * filling[column] for column in columns)
                    following[filling] = sum(counts), max(gains) + gain
            reached = following
        return sum(count for count, _ in reached.values()), max((gain for _, gain in reached.values()), default=None)

    def stated(self) -> Model:
        model = Model()
        cells = {cell: model.int_var(f"x{cell[0]}_{cell[1]}", range(self.values)) for cell in self.gains}
        for (cell, neighbour), rules in self.rules.items():
            model.add(_RULES[name](implies, cells[cell], cells[neighbour], k) for name, k in rules)
        model.maximize(sum(gain * cells[cell] for cell, gain in self.gains.items()))
        return model


def random_lattice(seed: int) -> Lattice:
    """Draw a lattice, adding rules that allow a planted solution until the solutions are few enough to list."""
    random = Random(f"lattice {seed}")
    width = random.choice((1, 1, 2, 3))
    height = random.randint(_LEAST_CELLS, 3 * _LEAST_CELLS) // width
    cells = list(product(range(height), range(width)))
    lattice = Lattice(height, width, 3 if width > 1 else 4, {cell: random.randint(-3, 5) for cell in cells}, {})
    planted = {cell: random.randrange(lattice.values) for cell in cells}
    names = [name for name in _RULES if name != "budget" or random.random() < 0.3]
    edges = [((r, c), after) for r, c in cells for after in ((r, c + 1), (r + 1, c)) if after in planted]
    while not lattice.rules or lattice.answers()[0] > _MOST_SOLUTIONS:
        for cell, neighbour in edges:
            name = random.choice(names)
            k = random.randrange(3)
            if _RULES[name](_plainly_implies, planted[cell], planted[neighbour], k):
                lattice.rules.setdefault((cell, neighbour), []).append((name, k))
    return lattice

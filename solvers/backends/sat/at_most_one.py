"""Five ways to say that at most one of some literals is true."""

from collections.abc import Callable, Sequence
from itertools import combinations
from math import isqrt
from typing import Literal, TypeAlias

from solvers.backends.sat.cnf import Cnf

AtMostOne: TypeAlias = Literal["pairwise", "sequential", "commander", "product", "binary"]


def pairwise(cnf: Cnf, literals: Sequence[int]) -> None:
    """No two are true together."""
    cnf.clauses += [[-one, -other] for one, other in combinations(literals, 2)]


def sequential(cnf: Cnf, literals: Sequence[int]) -> None:
    """None is true if an earlier one is (Sinz)."""
    earlier: list[int] = []
    for literal in literals:
        if earlier:
            earlier = [cnf.any_of(earlier)]
            cnf.add(-earlier[0], -literal)
        earlier.append(literal)


def commander(cnf: Cnf, literals: Sequence[int]) -> None:
    """At most one in each group of three, and at most one group (Klieber and Kwon)."""
    while len(literals) > 3:
        groups = [literals[start : start + 3] for start in range(0, len(literals), 3)]
        for group in groups:
            pairwise(cnf, group)
        literals = [cnf.any_of(group) for group in groups]
    pairwise(cnf, literals)


def product(cnf: Cnf, literals: Sequence[int]) -> None:
    """Laid out in a grid, the true ones use at most one row and at most one column (Chen)."""
    if len(literals) <= 3:
        pairwise(cnf, literals)
        return
    width = isqrt(len(literals) - 1) + 1
    product(cnf, [cnf.any_of(literals[start : start + width]) for start in range(0, len(literals), width)])
    product(cnf, [cnf.any_of(literals[column::width]) for column in range(width)])


def binary(cnf: Cnf, literals: Sequence[int]) -> None:
    """A true literal spells out its own index on some shared bits (Frisch and others)."""
    for bit in range(max(0, len(literals) - 1).bit_length()):
        is_set = cnf.any_of([literal for index, literal in enumerate(literals) if index >> bit & 1])
        cnf.clauses += [[-literal, -is_set] for index, literal in enumerate(literals) if not index >> bit & 1]


ENCODINGS: dict[str, Callable[[Cnf, Sequence[int]], None]] = {
    encoding.__name__: encoding for encoding in (pairwise, sequential, commander, product, binary)
}

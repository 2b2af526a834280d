"""How each variable is written, chosen by its size and its use; and whether the formula is worth building."""

from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from math import comb

import solvers.flat as flat
from solvers.backends.sat.at_most_one import AtMostOne
from solvers.backends.sat.numbers import Binary, Bit, Direct, Ladder, Number
from solvers.errors import Unsupported

ALWAYS_DIRECT = 32  # values of a declared variable
WIDEST_DIRECT = 1024
WIDEST_LADDER = 4096
WIDEST_LADDER_OF_MANY = 64  # if ladders up to the usual width would give the sums
MOST_RUNGS = 4_000_000  # more rungs than this
MOST_CLAUSES = 50_000_000  # about 6 GB, as Python's lists

_ON_VALUES = (flat.AllDifferent, flat.Circuit, flat.Table, flat.ForbiddenTable)
_ON_SUMS = (flat.Linear, flat.Reified, flat.Product)


def kinds_of_number(model: flat.FlatModel) -> list[type[Number]]:
    sizes = list(map(len, model.domains))
    on_values: set[int] = set()
    in_sums: Counter[int] = Counter(model.cost.variables if model.cost else ())
    for constraint in model.constraints:
        if isinstance(constraint, _ON_VALUES):
            on_values.update(constraint.variables)
        elif isinstance(constraint, _ON_SUMS):
            in_sums.update(constraint.variables)
    rungs = sum(size * (1 + in_sums[variable]) for variable, size in enumerate(sizes) if size <= WIDEST_LADDER)
    widest_ladder = WIDEST_LADDER if rungs <= MOST_RUNGS else WIDEST_LADDER_OF_MANY

    def kind_of(variable: int) -> type[Number]:
        size = sizes[variable]
        is_declared = variable < model.declared
        domain = model.domains[variable]
        if is_declared and domain.low >= 0 and domain.high <= 1 and variable not in on_values:
            return Bit
        if is_declared and size <= ALWAYS_DIRECT:
            return Direct
        if size <= WIDEST_DIRECT and (variable in on_values or (is_declared and variable not in in_sums)):
            return Direct
        if variable in on_values and size <= WIDEST_LADDER:
            return Ladder
        return Ladder if (variable in in_sums and size <= widest_ladder) or size <= 2 else Binary

    kinds = list(map(kind_of, range(len(sizes))))
    # A sum with a binary number is made of adders, which have no use for a long ladder.
    for constraint in model.constraints:
        if isinstance(constraint, _ON_SUMS) and any(kinds[variable] is Binary for variable in constraint.variables):
            in_sums.subtract(constraint.variables)
    for variable, uses in in_sums.items():
        if not uses and variable not in on_values and sizes[variable] > WIDEST_LADDER_OF_MANY:
            kinds[variable] = Binary
    return kinds


def require_affordable(model: flat.FlatModel, kinds: list[type[Number]], amo: AtMostOne) -> None:
    """Sums keep themselves small. At-most-ones and circuits cannot, so their clauses are estimated first."""

    def at_most_one(literals: int) -> int:
        return comb(literals, 2) if amo == "pairwise" else 4 * literals

    sizes = list(map(len, model.domains))
    clauses = sum(at_most_one(size) for size, kind in zip(sizes, kinds, strict=True) if kind is Direct)
    for constraint in model.constraints:
        if not isinstance(constraint, flat.AllDifferent | flat.Circuit):
            continue
        variables = constraint.variables
        literals = sum(sizes[variable] for variable in variables)
        if any(kinds[variable] is Binary for variable in variables):
            clauses += 100 * comb(len(variables), 2)
        else:
            different = constraint if isinstance(constraint, flat.AllDifferent) else constraint.all_different()
            clauses += _by_value(model, different, at_most_one)
        if isinstance(constraint, flat.Circuit):
            clauses += len(variables) * (at_most_one(len(variables)) + 2 * literals)
    if clauses > MOST_CLAUSES:
        advice = "; amo=product needs fewer" if amo == "pairwise" else ""
        raise Unsupported(f"needs about {clauses:,} clauses for this model, and takes {MOST_CLAUSES:,}{advice}")


def _by_value(model: flat.FlatModel, constraint: flat.AllDifferent, cost: Callable[[int], int]) -> int:
    """The cost of an at-most-one for each value, from how many of the terms' intervals lie over it."""
    changes: Counter[int] = Counter()
    for variable, offset in zip(constraint.variables, constraint.offsets, strict=True):
        for low, high in model.domains[variable].intervals:
            changes[low + offset] += 1
            changes[high + offset + 1] -= 1
    total = takers = 0
    for start, stop in pairwise(sorted(changes)):
        takers += changes[start]
        total += (stop - start) * cost(takers)
    return total

"""An order of the variables that follows the constraint graph, so that the same components come up again and again.

We try a few orders of the graph, and take the one that promises the fewest branches. Nothing here is compiled.
"""

from collections import defaultdict, deque
from collections.abc import Iterable
from math import log2
from typing import NamedTuple

import solvers.flat as flat
from solvers.backends.bitset.counting.graph import Graph
from solvers.flat.components import scope_of
from solvers.flat.constraints import Constraint
from solvers.modelling.domain import Domain

_LEAST_SAVING = 8  # bits: an order must promise 256 times less work than trying every assignment
# A short constraint puts its decided variables in a context, and a long one just its residue. Which suits a constraint
# between these two lengths depends on how it overlaps with others, so both are tried.
_SHORT = (4, 16)
_FEW_SOURCES = 4


class GraphOrder(NamedTuple):
    """The variables to branch on, and about how many branches a count in that order takes."""

    variables: list[int]
    branches: float


def with_states(model: flat.FlatModel) -> flat.FlatModel:
    """A copy in which each lexicographic order is a chain of flags, which can be counted from either end.

    A flag says whether the lists are in order from its place on.
    """
    model = model.copy()
    orders = [constraint for constraint in model.constraints if isinstance(constraint, flat.LexLess)]
    model.constraints = [constraint for constraint in model.constraints if not isinstance(constraint, flat.LexLess)]
    for order in orders:
        pairs = list(zip(order.first, order.second, strict=True))
        in_order = flat.Linear(pairs.pop(), (1, -1), "<=", 0 if order.or_equal else -1)
        for pair in reversed(pairs):
            flag = len(model.domains)
            model.domains.append(Domain.between(0, 1))
            model.meanings.append("the rest of a list is in order")
            model.constraints.append(flat.Reified(flag, in_order))
            in_order = flat.Linear((*pair, flag), (1, -1, -1), "<=", -1)
        model.constraints.append(in_order)
    return model


def graph_order(model: flat.FlatModel) -> GraphOrder | None:
    """None if no order is promising. Its variables are the open outputs, and some others that follow from those."""
    sources, hidden = _sources(model)
    bits = {x: log2(len(model.domains[x])) * (x not in hidden) for x, source in enumerate(sources) if x in source}
    least = 2.0 ** (min(sum(bits.values()), 1000) - _LEAST_SAVING)
    if least <= 1:
        return None
    best = None
    scopes = [_joined(sources, scope_of(constraint)) for constraint in model.constraints]
    for short in _SHORT if any(_SHORT[0] < len(scope) <= _SHORT[1] for scope in scopes) else _SHORT[:1]:
        graph = Graph(bits)
        for constraint, scope in zip(model.constraints, scopes, strict=True):
            if len(scope) <= short:
                graph.join(scope)
            elif isinstance(constraint, flat.Element):  # once its index and result are fixed, its entries come apart
                for entry in constraint.entries:
                    graph.join(_joined(sources, (constraint.index, constraint.result, entry)))
            else:
                graph.add_long(scope, _residue_bits(model, constraint))
        for order in graph.orders():
            shown = [x for x in order if x not in hidden]
            branches = graph.branches([*shown, *hidden])
            if branches < least:
                least = branches
                best = GraphOrder(shown, branches)
    return best


def _joined(sources: list[set[int]], variables: Iterable[int]) -> list[int]:
    return list(dict.fromkeys([source for x in variables for source in sources[x]]))


def _sources(model: flat.FlatModel) -> tuple[list[set[int]], set[int]]:
    """The variables that stand for each variable in the graph; and the hidden ones that the outputs may leave open.

    One that follows from a few outputs is left to propagation, and they stand for it. One that sums up many, as an
    automaton's state does, is worth branching on, and stands for itself.
    """
    sources = [{x} if len(domain) > 1 else set() for x, domain in enumerate(model.domains)]
    hidden = {x for x, source in enumerate(sources) if source}.difference(model.outputs)
    scopes = [set(scope_of(constraint)) for constraint in model.constraints]
    unknowns = [scope & hidden for scope in scopes]
    constraints_on = defaultdict(list)
    for number, unknown in enumerate(unknowns):
        for x in unknown:
            constraints_on[x].append(number)
    summaries: set[int] = set()
    waiting = deque(range(len(scopes)))
    while waiting:
        number = waiting.popleft()
        if len(unknowns[number]) != 1 or not _defines(model.constraints[number], x := min(unknowns[number])):
            continue
        operands = set(_joined(sources, scopes[number] - {x}))
        is_sparse = log2(len(model.domains[x])) > sum(log2(len(model.domains[y])) for y in operands)
        if is_sparse or (len(operands) <= _FEW_SOURCES and operands.isdisjoint(summaries)):
            sources[x] = operands
        else:
            summaries.add(x)
        hidden.remove(x)
        for other in constraints_on[x]:
            unknowns[other].remove(x)
        waiting += constraints_on[x]
    return sources, hidden if model.hides_choices else set()


def _defines(constraint: Constraint, x: int) -> bool:
    """Whether the values of its other variables leave x at most one."""
    match constraint:
        case flat.Linear():
            return constraint.relation == "=="
        case flat.Reified():
            return x == constraint.flag
        case flat.Product():
            return x not in (constraint.left, constraint.right)
        case flat.Absolute() | flat.Maximum() | flat.Minimum() | flat.Element():
            return x == constraint.result and scope_of(constraint).count(x) == 1
        case flat.Table():
            column = constraint.variables.index(x)
            return len({row[:column] + row[column + 1 :] for row in constraint.rows}) == len(constraint.rows)
    return False


def _residue_bits(model: flat.FlatModel, constraint: Constraint) -> float:
    """How much a key needs to stand for the constraint's fixed variables, however many they are."""
    match constraint:
        case flat.Clause():
            return 1
        case flat.Linear():
            least, most = model.span(constraint.variables, constraint.coefficients)
            return log2(1 + max(0, min(constraint.bound - least, most - constraint.bound) + 1))
        case flat.Reified():
            return 1 + _residue_bits(model, constraint.linear)
        case flat.Maximum() | flat.Minimum():
            return 1 + log2(len(model.domains[constraint.result]))
        case flat.Table() | flat.ForbiddenTable():
            return log2(1 + len(constraint.rows))
        case flat.GlobalCardinality():
            return sum(log2(1 + model.domains[count].high) for count in constraint.counts)
        case flat.AllDifferent():
            return len(constraint.variables) + max(len(model.domains[x]) for x in constraint.variables) / 2
    return sum(log2(len(model.domains[x])) for x in scope_of(constraint))

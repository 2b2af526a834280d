"""All different, with domain consistency: a term keeps a value only if some matching of all the terms gives it that.

One matching is mended from run to run. In its graph, a term points to each term that holds another of its values.
A value that nobody holds is a sink's, which points to every term. A term can take a value exactly when it lies on a
cycle with the holder. It is redundant, since the all-different is posted too, and deals with the fixed terms.

Cost: linear in the values of the open terms, and as much again for each term that has lost its match.
See Régin, "A filtering algorithm for constraints of difference in CSPs", AAAI 1994, and Tarjan, "Depth-first search and
linear graph algorithms", 1972.
"""

from collections.abc import Sequence

from solvers.backends.bitset.core.domains import WORD, bounds, contains, is_fixed, window
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import remove
from solvers.backends.bitset.core.schedule import NARROWED, REDUNDANT, arity, data_of, variable
from solvers.kernels.bits import without_lowest
from solvers.kernels.compiling import inlined
from solvers.kernels.records import Routine
from solvers.kernels.vectors import lowest_index

# The scratch array has a node for the sink, at 0, and one for each open term. Then come a word for each value, which
# has the node that holds it, and the edges. A value is known by the place of its word.
_TERM = 0
_HELD = 1
_FIRST_EDGE = 2
_END = 3
_NEXT_EDGE = 4
_PARENT = 5  # in a search
_NEXT = 6  # in a search's queue or stack
_VISIT = 7
_LOWEST = 8  # the earliest visit that it reaches; once its component is complete, a number for that above all visits
_NODE = 9
_SINK = 0


def post(layout: Layout, variables: Sequence[int], offsets: Sequence[int]) -> None:
    """No variable is wide. The data is where the edges start, and each term's shift to places and its match."""
    spans = [(layout.domains[x].low + k, layout.domains[x].high + k) for x, k in zip(variables, offsets, strict=True)]
    end = _NODE * (len(variables) + 1)
    shifts = [0] * len(variables)
    last = None  # values that no term has get no place
    for term in sorted(range(len(spans)), key=spans.__getitem__):
        least, most = spans[term]
        last = least - 1 if last is None else max(last, least - 1)
        shifts[term] = offsets[term] + end - last - 1
        end += max(0, most - last)
        last = max(last, most)
    layout.need_scratch(end + sum(len(layout.domains[x]) for x in variables) + len(variables))
    data = [end, *(number for shift in shifts for number in (shift, _SINK))]
    layout.post(matching, variables, NARROWED, data, REDUNDANT, is_costly=True)


@Routine
def matching(engine: Engine, propagator: int) -> bool:
    terms = data_of(engine, propagator) + 1
    end = _build_graph(engine, propagator)
    for node in range(_NODE, end, _NODE):
        term = engine.scratch[node + _TERM]
        value = engine.program[terms + 2 * term + 1]
        shift = engine.program[terms + 2 * term]
        if contains(engine, variable(engine, propagator, term), value - shift) and engine.scratch[value] == _SINK:
            engine.scratch[value] = node
            engine.scratch[node + _HELD] = value
    for node in range(_NODE, end, _NODE):
        if not engine.scratch[node + _HELD] and not _augment(engine, node):
            engine.failed = 1
            return True
    _find_components(engine, end)
    for node in range(_NODE, end, _NODE):
        term = engine.scratch[node + _TERM]
        engine.program[terms + 2 * term + 1] = engine.scratch[node + _HELD]
        for edge in range(engine.scratch[node + _FIRST_EDGE], engine.scratch[node + _END]):
            value = engine.scratch[edge]
            if engine.scratch[engine.scratch[value] + _LOWEST] != engine.scratch[node + _LOWEST]:
                remove(engine, variable(engine, propagator, term), value - engine.program[terms + 2 * term])
    return True


@inlined
def _build_graph(engine: Engine, propagator: int) -> int:
    """With no term matched. Returns where the nodes end."""
    data = data_of(engine, propagator)
    edge = engine.program[data]
    node = _NODE
    for term in range(arity(engine, propagator)):
        x = variable(engine, propagator, term)
        if is_fixed(engine, x):
            continue
        engine.scratch[node + _TERM] = term
        engine.scratch[node + _HELD] = 0
        engine.scratch[node + _VISIT] = 0
        engine.scratch[node + _FIRST_EDGE] = edge
        least, most = bounds(engine, x)
        for first in range(least, most + 1, WORD):
            bits = window(engine, x, first)
            while bits:
                value = first + lowest_index(bits) + engine.program[data + 1 + 2 * term]
                engine.scratch[value] = _SINK
                engine.scratch[edge] = value
                edge += 1
                bits = without_lowest(bits)
        engine.scratch[node + _END] = edge
        node += _NODE
    engine.work += 2 * (edge - engine.program[data])
    return node


@inlined
def _augment(engine: Engine, root: int) -> bool:
    """Find a path to a value that nobody holds, breadth first, and pass each value on it to the node before."""
    engine.scratch[root + _VISIT] = root
    engine.scratch[root + _NEXT] = _SINK
    node = last = root
    while node != _SINK:
        for edge in range(engine.scratch[node + _FIRST_EDGE], engine.scratch[node + _END]):
            value = engine.scratch[edge]
            holder = engine.scratch[value]
            if holder == _SINK:
                while value:
                    engine.scratch[value] = node
                    engine.scratch[node + _HELD], value = value, engine.scratch[node + _HELD]
                    node = engine.scratch[node + _PARENT]
                return True
            if engine.scratch[holder + _VISIT] != root:
                engine.scratch[holder + _VISIT] = root
                engine.scratch[holder + _PARENT] = node
                engine.scratch[holder + _NEXT] = _SINK
                engine.scratch[last + _NEXT] = holder
                last = holder
        node = engine.scratch[node + _NEXT]
    return False


@inlined
def _find_components(engine: Engine, end: int) -> None:
    """Tarjan's search, from the sink. It leaves the same _LOWEST in just the nodes that lie on a cycle together."""
    for node in range(_NODE, end, _NODE):
        engine.scratch[node + _VISIT] = 0
        engine.scratch[node + _NEXT_EDGE] = engine.scratch[node + _FIRST_EDGE]
    engine.scratch[_SINK + _VISIT] = engine.scratch[_SINK + _LOWEST] = visits = 1
    top = _SINK  # of the stack
    for root in range(_NODE, end, _NODE):
        node = _SINK if engine.scratch[root + _VISIT] else root
        engine.scratch[root + _PARENT] = _SINK
        while node != _SINK:
            if not engine.scratch[node + _VISIT]:
                visits += 1
                engine.scratch[node + _VISIT] = visits
                engine.scratch[node + _LOWEST] = visits
                engine.scratch[node + _NEXT] = top
                top = node
            child = _next_child(engine, node)
            if child != _SINK:
                engine.scratch[child + _PARENT] = node
                node = child
                continue
            if engine.scratch[node + _LOWEST] == engine.scratch[node + _VISIT]:
                below = engine.scratch[node + _NEXT]
                while top != below:
                    engine.scratch[top + _LOWEST] = end + node
                    top = engine.scratch[top + _NEXT]
            node = engine.scratch[node + _PARENT]
    while top != _SINK:
        engine.scratch[top + _LOWEST] = 1
        top = engine.scratch[top + _NEXT]


@inlined
def _next_child(engine: Engine, node: int) -> int:
    """The next node that it points to and that has not been visited, or else the sink. Its edge is looked at again."""
    lowest = engine.scratch[node + _LOWEST]
    child = _SINK
    for edge in range(engine.scratch[node + _NEXT_EDGE], engine.scratch[node + _END]):
        holder = engine.scratch[engine.scratch[edge]]
        if not engine.scratch[holder + _VISIT]:
            engine.scratch[node + _NEXT_EDGE] = edge
            child = holder
            break
        lowest = min(lowest, engine.scratch[holder + _LOWEST])
    engine.scratch[node + _LOWEST] = lowest
    return child

"""One cycle through every node. The fixed successors make paths, and a path that is too short must not be closed.

An all-different on the successors is posted beside it.

Cost: linear in the nodes.
See Caseau and Laburthe, "Solving small TSPs with constraints", ICLP 1997.
"""

from solvers.backends.bitset.core.domains import is_fixed, low
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import remove
from solvers.backends.bitset.core.schedule import FIXED, arity, variable
from solvers.flat import Circuit
from solvers.kernels.compiling import inlined
from solvers.kernels.records import Routine

_OPEN = -1


def post(layout: Layout, constraint: Circuit) -> None:
    """The domains hold only other nodes."""
    layout.post(circuit, constraint.variables, FIXED, is_costly=True)


@Routine
def circuit(engine: Engine, propagator: int) -> bool:
    nodes = arity(engine, propagator)
    _note_arcs(engine, propagator)
    if engine.failed:
        return True
    on_paths = 0
    for start in range(nodes):
        if not engine.scratch[nodes + start]:
            end, length = _walk(engine, start)
            on_paths += length
            if length < nodes:
                remove(engine, variable(engine, propagator, end), start)
    # A node that is on no path is on a cycle.
    if on_paths < nodes:
        _, length = _walk(engine, 0)
        if on_paths or length < nodes:
            engine.failed = 1
    return False


@inlined
def _note_arcs(engine: Engine, propagator: int) -> None:
    """In the scratch array: each node's successor, and then whether each node is one."""
    nodes = arity(engine, propagator)
    for node in range(nodes):
        engine.scratch[node] = _OPEN
        engine.scratch[nodes + node] = 0
    for node in range(nodes):
        successor = variable(engine, propagator, node)
        if is_fixed(engine, successor):
            following = low(engine, successor)
            engine.failed |= engine.scratch[nodes + following]
            engine.scratch[node] = following
            engine.scratch[nodes + following] = 1


@inlined
def _walk(engine: Engine, start: int) -> tuple[int, int]:
    """The last node of the path or cycle from `start`, and its number of nodes."""
    node = start
    length = 1
    while engine.scratch[node] != _OPEN and engine.scratch[node] != start:
        node = engine.scratch[node]
        length += 1
    return node, length

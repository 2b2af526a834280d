"""Cutting the open variables into the connected components of the constraint graph.

Two variables are joined by a row, or by a propagator that can still fail. A component is written in
`engine.components` as a header, and then its variables in order.
"""

from solvers.backends.bitset.core.domains import is_fixed, is_wide, size
from solvers.backends.bitset.core.engine import LANE_BITS, Engine
from solvers.backends.bitset.core.schedule import (
    BY_VALUES,
    ENTAILED,
    EVENT_BITS,
    MEMORY,
    NO_RESIDUE,
    REDUNDANT,
    REMEMBERS_NOTHING,
    REMEMBERS_VALUES,
    RESIDUE,
    VISITED,
    arity,
    variable,
)
from solvers.backends.bitset.counting.numbers import multiply, push
from solvers.kernels.bits import without_lowest
from solvers.kernels.compiling import called, inlined
from solvers.kernels.records import call
from solvers.kernels.vectors import LANES, lowest_index

# A component's header
LENGTH = 0
SEPARATOR = 1  # a variable near its middle if it is long and thin, or else -1
STATES = 2  # about how many assignments it then takes to cut it there
MEMBERS = 3

_FREE = -1  # the component of a variable that nothing joins
# Counting a long, thin component from one end would take the square of its length, so it is cut in the middle.
_LONG = 100  # the fewest variables in such a component
_THIN = 6  # the most variables that wait at once in a breadth-first search of it
_MANY_VALUES = 1000  # so that the product of _THIN sizes fits a word
_HALF_A_WORD = 2**31


@called
def split(engine: Engine, start: int) -> int:
    """Write the candidates' components from `start`, and return where they end.

    The number of ways to fill in the variables that are in no component is pushed on the stack of numbers.
    """
    engine.visit += 1
    for index in range(engine.candidate_count):
        x = engine.candidates[index]
        engine.unseen[x >> LANE_BITS] |= 1 << (x % LANES)
    push(engine, 1)
    ways = 1  # gathered in one word first, since a long number is slow to multiply
    end = start
    for index in range(engine.candidate_count):
        x = engine.candidates[index]
        if engine.unseen[x >> LANE_BITS] & (1 << (x % LANES)):
            end = _find_component(engine, x, end)
        component = engine.component_of[x]
        if component != _FREE:
            engine.components[component + MEMBERS + engine.components[component + LENGTH]] = x
            engine.components[component + LENGTH] += 1
        elif x < engine.outputs:
            if max(ways, size(engine, x)) >= _HALF_A_WORD:
                push(engine, ways)
                multiply(engine)
                ways = 1
            ways *= size(engine, x)
    push(engine, ways)
    multiply(engine)
    return end


@inlined
def _find_component(engine: Engine, first: int, component: int) -> int:
    """Label all that can be reached from `first`, breadth first. Returns where the next component goes."""
    count = _reach(engine, first >> LANE_BITS, 1 << (first % LANES), 0)
    is_constrained = False
    widest = 0
    index = 0
    while index < count:
        x = engine.reached[index]
        engine.component_of[x] = component
        for link in range(engine.first_link[x], engine.first_link[x + 1]):
            count = _reach(engine, engine.link_blocks[link], engine.link_lanes[link], count)
        for watch in range(engine.first_watch[x], engine.first_watch[x + 1]):
            propagator = engine.watches[watch] >> EVENT_BITS
            if _visit(engine, propagator):
                is_constrained = True
                for position in range(arity(engine, propagator)):
                    y = variable(engine, propagator, position)
                    count = _reach(engine, y >> LANE_BITS, 1 << (y % LANES), count)
        engine.work += 4 + engine.first_link[x + 1] - engine.first_link[x]
        index += 1
        widest = max(widest, count - index)
    if count == 1 and not is_constrained:
        engine.component_of[first] = _FREE
        return component
    engine.components[component + LENGTH] = 0
    engine.components[component + SEPARATOR] = -1
    if count >= _LONG and widest <= _THIN:
        engine.components[component + SEPARATOR] = engine.reached[count // 2]
        states = 1
        for index in range(count // 2, count // 2 + widest):
            states *= min(size(engine, engine.reached[index]), _MANY_VALUES)
        engine.components[component + STATES] = states
    return component + MEMBERS + count


@inlined
def has_unseen_holes(engine: Engine, x: int) -> bool:
    """Whether x, as `split` left it, is wide and has holes between its bounds. Only a unary propagator knows them."""
    if is_wide(engine, x):
        for watch in range(engine.first_watch[x], engine.first_watch[x + 1]):
            propagator = engine.watches[watch] >> EVENT_BITS
            if arity(engine, propagator) == 1 and engine.program[propagator + RESIDUE] != ENTAILED:
                return True
    return False


@inlined
def _reach(engine: Engine, block: int, lanes: int, count: int) -> int:
    """Add the unseen variables among these to the `count` that have been reached."""
    new = engine.unseen[block] & lanes
    engine.unseen[block] ^= new
    while new:
        engine.reached[count] = block * LANES + lowest_index(new)
        count += 1
        new = without_lowest(new)
    return count


@inlined
def _visit(engine: Engine, propagator: int) -> bool:
    """Note its residue. False if it joins nothing: it is entailed, or has been visited already."""
    engine.work += 1
    if engine.program[propagator + VISITED] == engine.visit:
        return False
    engine.program[propagator + VISITED] = engine.visit
    residue = _residue(engine, propagator)
    engine.program[propagator + RESIDUE] = residue
    return residue != ENTAILED


@inlined
def _residue(engine: Engine, propagator: int) -> int:
    memory = engine.program[propagator + MEMORY]
    if memory == REDUNDANT:
        return ENTAILED
    still_open = 0
    for position in range(arity(engine, propagator)):
        still_open += not is_fixed(engine, variable(engine, propagator, position))
    engine.work += 4 + 2 * arity(engine, propagator)
    if memory > REDUNDANT:
        residue = call(memory, engine, propagator)
    elif memory != REMEMBERS_VALUES and still_open < 2:
        residue = ENTAILED
    elif memory == REMEMBERS_NOTHING:
        residue = NO_RESIDUE
    else:
        residue = BY_VALUES
    if residue != ENTAILED and still_open == arity(engine, propagator):
        return NO_RESIDUE
    return residue

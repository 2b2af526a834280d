"""Cutting the open variables into independent parts.

Two variables are joined by a row, or by a propagator that can still fail. A part is written in `engine.parts` as
its length, the variable that would cut it in two if there is one, and its variables in ascending order.
"""

from solvers.backends.bitset.core.domains import is_fixed, size
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.schedule import EVENT_BITS, MEMORY, RESIDUE, VISITED, arity, variable
from solvers.backends.bitset.core.trail import LANE_BITS
from solvers.backends.bitset.counting.numbers import multiply, push
from solvers.kernels.bits import without_lowest
from solvers.kernels.compiling import called, inlined
from solvers.kernels.records import call
from solvers.kernels.vectors import LANES, lowest_index

# A part's header
LENGTH = 0
PIVOT = 1
MEMBERS = 2

# What a propagator remembers of its fixed variables, beyond what the domains of the others show. Any other number
# is the address of a routine that gives its residue.
VALUES = 0
VALUES_WHILE_TWO_ARE_OPEN = 1  # it leaves a last variable just the values that satisfy it
NOTHING = 2  # and the same holds
REDUNDANT = 3

# A residue is one number that stands for all that is remembered, or one of these.
ENTAILED = -(2**63) + 1  # it can no longer fail
FORGETFUL = ENTAILED + 1  # it can, but has nothing to remember
BY_VALUES = ENTAILED + 2

_FREE = -1  # the part of a variable that nothing joins
_LONG = 200  # variables. Counting a long, thin part from one end would take the square of its length
_THIN = 6
_HALF_A_WORD = 2**31


@called
def split(engine: Engine, start: int) -> int:
    """Write the candidates' parts from `start`, and return where they end.

    The number of ways to fill in the variables that are in no part is pushed on the stack of numbers.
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
            end = _find_part(engine, x, end)
        part = engine.part_of[x]
        if part != _FREE:
            engine.parts[part + MEMBERS + engine.parts[part + LENGTH]] = x
            engine.parts[part + LENGTH] += 1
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
def _find_part(engine: Engine, first: int, part: int) -> int:
    """Label all that can be reached from `first`, breadth first. Returns where the next part goes."""
    count = _reach(engine, first >> LANE_BITS, 1 << (first % LANES), 0)
    is_constrained = False
    widest = 0
    index = 0
    while index < count:
        x = engine.reached[index]
        engine.part_of[x] = part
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
        engine.part_of[first] = _FREE
        return part
    engine.parts[part + LENGTH] = 0
    engine.parts[part + PIVOT] = -1
    if count >= _LONG and widest <= _THIN:
        engine.parts[part + PIVOT] = engine.reached[count // 2]
    return part + MEMBERS + count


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
    elif memory != VALUES and still_open < 2:
        residue = ENTAILED
    elif memory == NOTHING:
        residue = FORGETFUL
    else:
        residue = BY_VALUES
    if residue != ENTAILED and still_open == arity(engine, propagator):
        return FORGETFUL
    return residue

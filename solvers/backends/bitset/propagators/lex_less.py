"""One list comes before another. Only the first place at which they can still differ is narrowed.

It must hold the lesser value there, and strictly so if the rest of the list could not then come first.

Cost: linear in the places at worst, and usually in those that are already equal.
See Frisch, Hnich, Kiziltan, Miguel and Walsh, "Global constraints for lexicographic orderings", CP 2002.
"""

from solvers.backends.bitset.core.domains import high, is_fixed, low
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import at_least, at_most
from solvers.backends.bitset.core.schedule import BY_VALUES, ENTAILED, LOWERED, RAISED, arity, data_of, retire, variable
from solvers.flat import LexLess
from solvers.kernels.compiling import inlined
from solvers.kernels.records import Routine


def post(layout: Layout, constraint: LexLess) -> None:
    """The variables come in pairs, one from each list. The data is whether a tie is allowed."""
    variables = [x for pair in zip(constraint.first, constraint.second, strict=True) for x in pair]
    events = [RAISED, LOWERED] * len(constraint.first)
    layout.post(lex_less, variables, events, [int(constraint.or_equal)], unless_ordered.address)


@inlined
def _room(engine: Engine, propagator: int, pair: int) -> int:
    """The most by which the second of a pair can pass the first."""
    return high(engine, variable(engine, propagator, pair + 1)) - low(engine, variable(engine, propagator, pair))


@inlined
def _must_tie(engine: Engine, propagator: int, pair: int) -> bool:
    return pair < arity(engine, propagator) and _room(engine, propagator, pair) == 0


@inlined
def _can_come_first(engine: Engine, propagator: int, pair: int) -> bool:
    """Whether the constraint can hold of the lists from this pair on."""
    while _must_tie(engine, propagator, pair):
        pair += 2
    if pair == arity(engine, propagator):
        return engine.program[data_of(engine, propagator)] != 0
    return _room(engine, propagator, pair) > 0


@Routine
def lex_less(engine: Engine, propagator: int) -> bool:
    if not _can_come_first(engine, propagator, 0):
        engine.failed = 1
        return True
    for pair in range(0, arity(engine, propagator), 2):
        x = variable(engine, propagator, pair)
        y = variable(engine, propagator, pair + 1)
        is_tie = _must_tie(engine, propagator, pair)
        gap = 0 if is_tie or _can_come_first(engine, propagator, pair + 2) else 1
        at_most(engine, x, high(engine, y) - gap)
        at_least(engine, y, low(engine, x) + gap)
        if not is_tie:
            if high(engine, x) < low(engine, y):
                retire(engine, propagator)
            break
    return True


@Routine
def unless_ordered(engine: Engine, propagator: int) -> int:
    """The pairs that have tied at the front need not be remembered."""
    pair = 0
    while _must_tie(engine, propagator, pair):
        pair += 2
    if pair == arity(engine, propagator):
        return ENTAILED
    if high(engine, variable(engine, propagator, pair)) < low(engine, variable(engine, propagator, pair + 1)):
        return ENTAILED
    for position in range(pair, arity(engine, propagator)):
        if is_fixed(engine, variable(engine, propagator, position)):
            return BY_VALUES
    return 0

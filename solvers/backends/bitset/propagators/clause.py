"""At least one literal is true, by unit propagation: when all but one are false, that one is made true.

Literals that are not false are moved to the front, as watched literals are, so that a long clause is seldom read far.

Cost: linear in the literals at worst, and constant while the first two are not false.
See Moskewicz, Madigan, Zhao, Zhang and Malik, "Chaff: engineering an efficient SAT solver", DAC 2001.
"""

from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import keep_bits
from solvers.backends.bitset.core.schedule import ENTAILED, LOWERED, RAISED, arity, data_of, retire
from solvers.flat import Clause
from solvers.kernels.compiling import inlined
from solvers.kernels.records import Routine


def post(layout: Layout, constraint: Clause) -> None:
    """Its variables must be open. The data is the literals: twice the variable, plus the value that is wanted."""
    events = [LOWERED if wanted else RAISED for wanted in constraint.wanted]
    literals = [2 * layout.number[x] + wanted for x, wanted in constraint.parts]
    layout.post(clause, constraint.variables, events, literals, unless_satisfied.address)


@inlined
def _wanted_bit(literal: int) -> int:
    return 1 << (literal & 1)


@Routine
def clause(engine: Engine, propagator: int) -> bool:
    literals = data_of(engine, propagator)
    possible = 0
    for place in range(literals, literals + arity(engine, propagator)):
        literal = engine.program[place]
        bits = engine.state[literal >> 1]
        if bits & _wanted_bit(literal):
            engine.program[place] = engine.program[literals + possible]
            engine.program[literals + possible] = literal
            possible += 1
            if bits == _wanted_bit(literal):
                retire(engine, propagator)
                return True
            if possible == 2:
                return True
    # If none is possible, this fails.
    literal = engine.program[literals]
    keep_bits(engine, literal >> 1, _wanted_bit(literal))
    retire(engine, propagator)
    return True


@Routine
def unless_satisfied(engine: Engine, propagator: int) -> int:
    """The fixed literals of a clause that still matters are all false, so there is nothing to remember."""
    literals = data_of(engine, propagator)
    for place in range(literals, literals + arity(engine, propagator)):
        literal = engine.program[place]
        if engine.state[literal >> 1] == _wanted_bit(literal):
            return ENTAILED
    return 0

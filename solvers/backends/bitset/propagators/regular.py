"""An automaton, unrolled: each letter leads from one variable for a state to the next.

A step keeps the states and letters that lie on some move, so together the steps keep those on an accepting path.
All the steps share one list of moves. A count can branch on the states, and then counts paths without listing them.

Cost: linear in the moves out of the states that are left.
See Pesant, "A regular language membership constraint for finite sequences of variables", CP 2004.
"""

from collections import defaultdict
from itertools import accumulate

from solvers.backends.bitset.core.domains import WORD, bounds, contains, window
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import keep, restrict
from solvers.backends.bitset.core.schedule import (
    NARROWED,
    REMEMBERS_VALUES,
    REMEMBERS_WHILE_TWO_ARE_OPEN,
    data_of,
    variable,
)
from solvers.flat import Table
from solvers.kernels.bits import without_lowest
from solvers.kernels.compiling import inlined
from solvers.kernels.records import Routine
from solvers.kernels.vectors import highest_index, lowest_index


class Step(Table):
    """Its variables are a state, a letter and the next state. Its rows may lie outside their domains."""


# A record of the moves from one state to another, on the letters of one word
_WORD = 0  # its number in the automaton's list of words
_LETTERS = 1
_TARGET = 2
_RECORD = 3

# An automaton: how many words its letters take, the first letter of each, and then where each state's records start
_WORDS = 0
_FIRST_LETTERS = 1


def post(layout: Layout, constraint: Step) -> None:
    """The domains must hold only the automaton's states and letters.

    The data is where the automaton is, and whether one run is enough.
    """
    if id(constraint.rows) not in layout.shared:
        layout.shared[id(constraint.rows)] = _add_automaton(layout, constraint.rows)
    is_exact = layout.are_exact(constraint.variables)
    memory = REMEMBERS_WHILE_TWO_ARE_OPEN if is_exact else REMEMBERS_VALUES
    layout.post(step, constraint.variables, NARROWED, [layout.shared[id(constraint.rows)], int(is_exact)], memory)


def _add_automaton(layout: Layout, moves: tuple[tuple[int, ...], ...]) -> int:
    states = 1 + max(max(state, target) for state, _, target in moves)
    least = min(letter for _, letter, _ in moves)
    words: dict[int, int] = {}  # by first letter
    records: list[dict[tuple[int, int], int]] = [defaultdict(int) for _ in range(states)]
    for state, letter, target in moves:
        bit = (letter - least) % WORD
        records[state][words.setdefault(letter - bit, len(words)), target] |= 1 << bit
    starts = accumulate([_RECORD * len(own) for own in records], initial=len(layout.program))
    layout.add_data(
        [number for own in records for (word, target), bits in own.items() for number in (word, bits, target)]
    )
    layout.need_scratch(2 * len(words) + states // WORD + 1)
    return layout.add_data([len(words), *words, *starts])


@Routine
def step(engine: Engine, propagator: int) -> bool:
    """The scratch array has the letter's words, the letters that are on a move, and the states that those reach."""
    state = variable(engine, propagator, 0)
    letter = variable(engine, propagator, 1)
    target = variable(engine, propagator, 2)
    automaton = engine.program[data_of(engine, propagator)]
    words = engine.program[automaton + _WORDS]
    reached = 2 * words
    for word in range(words):
        engine.scratch[word] = window(engine, letter, engine.program[automaton + _FIRST_LETTERS + word])
        engine.scratch[words + word] = 0
    target_low, target_high = bounds(engine, target)
    for word in range(target_low // WORD, target_high // WORD + 1):
        engine.scratch[reached + word] = 0

    has_moves = False
    least, most = bounds(engine, state)
    for first in range(least, most + 1, WORD):
        states = window(engine, state, first)
        kept = 0
        while states:
            kept |= _note_moves(engine, automaton, first + lowest_index(states), target) << lowest_index(states)
            states = without_lowest(states)
        has_moves |= kept != 0
        keep(engine, state, first, kept)
    if not has_moves:
        engine.failed = 1
        return True

    least, most = target_high, target_low
    for word in range(target_low // WORD, target_high // WORD + 1):
        states = engine.scratch[reached + word]
        keep(engine, target, word * WORD, states)
        if states:
            least = min(least, word * WORD + lowest_index(states))
            most = word * WORD + highest_index(states)
    restrict(engine, target, least, most)  # in case it is wide
    for word in range(words):
        keep(engine, letter, engine.program[automaton + _FIRST_LETTERS + word], engine.scratch[words + word])
    return engine.program[data_of(engine, propagator) + 1] != 0


@inlined
def _note_moves(engine: Engine, automaton: int, state: int, target: int) -> int:
    """1 if the state has a move left, and otherwise 0."""
    words = engine.program[automaton + _WORDS]
    start = automaton + _FIRST_LETTERS + words + state
    has_move = 0
    for record in range(engine.program[start], engine.program[start + 1], _RECORD):
        word = engine.program[record + _WORD]
        letters = engine.program[record + _LETTERS] & engine.scratch[word]
        following = engine.program[record + _TARGET]
        if letters and contains(engine, target, following):
            has_move = 1
            engine.scratch[words + word] |= letters
            engine.scratch[2 * words + following // WORD] |= 1 << (following % WORD)
    engine.work += 2 + (engine.program[start + 1] - engine.program[start]) // _RECORD
    return has_move

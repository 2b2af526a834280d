"""Constraints that read a list from left to right: dictionary order, and automata."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeAlias

from solvers.errors import InputError, Unsupported
from solvers.modelling.constraints.base import Auxiliaries, Global
from solvers.modelling.constraints.tables import Table
from solvers.modelling.domain import Domain
from solvers.modelling.expression import And, Condition, Expression, Operand, Or
from solvers.modelling.logic import Within
from solvers.modelling.selection import element
from solvers.modelling.variables import as_expressions
from solvers.validation import boolean, integer, listed

Transitions: TypeAlias = Iterable[tuple[Hashable, int, Hashable]] | Mapping[tuple[Hashable, int], Hashable]

MOST_STATES = 50_000  # of an automaton, once it is made deterministic


class LexLess(Global):
    """The list `first` comes before `second`, as Python compares lists. With `or_equal`, they may also be equal."""

    def __init__(self, first: Iterable[Operand], second: Iterable[Operand], or_equal: bool = False) -> None:
        earlier = as_expressions(first, "lex_less's first argument")
        self.length = len(earlier)
        self.or_equal = boolean(or_equal, "or_equal")
        super().__init__(*earlier, *as_expressions(second, "lex_less's second argument"))

    @property
    def details(self) -> tuple[Any, ...]:
        return self.length, self.or_equal

    def allows(self, values: Sequence[int]) -> bool:
        first = list(values[: self.length])
        second = list(values[self.length :])
        return first < second or (self.or_equal and first == second)

    @property
    def allows_a_tie(self) -> bool:
        """Whether it holds if the lists are equal as far as the shorter goes."""
        other_length = len(self.operands) - self.length
        return self.length < other_length or (self.or_equal and self.length == other_length)

    def decompose(self, terms: Sequence[Expression], auxiliaries: Auxiliaries) -> Iterator[Condition]:
        """While the lists have been equal so far, the first may not be ahead."""
        tied: Expression = And([])
        for one, other in zip(terms[: self.length], terms[self.length :], strict=False):
            yield ~tied | (one <= other)
            tied = auxiliaries.define(tied & (one == other)) == 1
        if not self.allows_a_tie:
            yield ~tied


class Automaton(NamedTuple):
    """A deterministic one, whose states are numbered from its start at 0."""

    states: int
    moves: dict[tuple[int, int], int]  # from (state, value) to the next state
    accepting: list[int]


class Regular(Global):
    """An automaton can read the values of the `terms` in order, from the state `start` to an `accepting` one.

    The constraint is from Pesant (CP 2004).
    """

    def __init__(
        self, terms: Iterable[Operand], transitions: Transitions, start: Hashable, accepting: Iterable[Hashable]
    ) -> None:
        """`transitions` is a list of (state, value, next state), or a dict from (state, value) to the next state.

        A state is any hashable name, and may have several moves on one value. Raises InputError for a transition of
        another shape.
        """
        numbers: dict[Hashable, int] = {start: 0}
        self.moves: dict[int, dict[int, set[int]]] = {}
        for state, value, following in _triples(transitions):
            leaving = self.moves.setdefault(numbers.setdefault(state, len(numbers)), {})
            targets = leaving.setdefault(integer(value, "a transition's value"), set())
            targets.add(numbers.setdefault(following, len(numbers)))
        if isinstance(accepting, str):
            raise InputError(f"the accepting states must be a list, such as [{accepting!r}]")
        self.accepting = {numbers[state] for state in listed(accepting, "the accepting states") if state in numbers}
        super().__init__(*as_expressions(terms, "a constraint's variables"))

    @property
    def transitions(self) -> list[tuple[int, int, int]]:
        """With the states numbered, from the start at 0."""
        return sorted(
            (state, value, target)
            for state, leaving in self.moves.items()
            for value, targets in leaving.items()
            for target in targets
        )

    @property
    def details(self) -> tuple[Any, ...]:
        return self.transitions, sorted(self.accepting)

    def allows(self, values: Sequence[int]) -> bool:
        states = {0}
        for value in values:
            states = {target for state in states for target in self.moves.get(state, {}).get(value, ())}
        return bool(states & self.accepting)

    @cached_property
    def automaton(self) -> Automaton:
        """The equivalent deterministic automaton, by the subset construction. Raises Unsupported if it is too large.

        With a choice of moves, one solution would have several runs, and be counted once for each.
        """
        subsets = [frozenset([0])]
        numbers = {subsets[0]: 0}
        moves = {}
        for number, subset in enumerate(subsets):
            reached: dict[int, frozenset[int]] = {}
            for state in subset:
                for value, targets in self.moves.get(state, {}).items():
                    reached[value] = reached.get(value, frozenset()) | targets
            for value, following in sorted(reached.items()):
                if following not in numbers:
                    numbers[following] = len(subsets)
                    subsets.append(following)
                moves[number, value] = numbers[following]
            if len(subsets) > max(MOST_STATES, 2 * len(self.moves)):
                raise Unsupported(f"cannot take an automaton that needs over {MOST_STATES:,} states to have no choices")
        accepting = [number for number, subset in enumerate(subsets) if subset & self.accepting]
        return Automaton(len(subsets), moves, accepting)

    def decompose(self, terms: Sequence[Expression], auxiliaries: Auxiliaries) -> Iterator[Condition]:
        """A variable for the state after each value. Where there is no move, that is one more, dead state."""
        dead, moves, accepting = self.automaton
        alphabet = sorted({value for _, value in moves}) or [0]
        state: Operand = 0
        reachable = [0]
        for term in terms:
            is_known = Within(term, alphabet)
            yield is_known
            value = auxiliaries.define(element([alphabet[0], term], is_known))
            rows = [(old, read, moves.get((old, read), dead)) for old in reachable for read in alphabet]
            reachable = sorted({new for _, _, new in rows})
            state = auxiliaries.determine(Domain.of(reachable), partial(_step, state, value, rows))
            yield state != dead
        yield Within(state, accepting) if accepting else Or([])


def _step(state: Operand, value: Expression, rows: list[tuple[int, int, int]], following: Expression) -> Condition:
    return Table([state, value, following], rows)


def _triples(transitions: Transitions) -> list[Any]:
    given = listed(transitions, "the transitions")
    if isinstance(transitions, Mapping):
        given = [(*key, transitions[key]) if isinstance(key, tuple) else key for key in given]
    for transition in given:
        if not isinstance(transition, tuple | list) or len(transition) != 3:
            raise InputError(f"a transition is (state, value, next state), not {transition!r}")
    return given

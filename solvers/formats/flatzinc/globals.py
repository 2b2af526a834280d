"""The global constraints that are not decomposed, under MiniZinc's names, those of our library, and Gecode's."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations
from typing import TypeAlias

from solvers.errors import InputError
from solvers.formats.flatzinc.predicates import Predicate
from solvers.formats.xcsp3.constraints.globals import disjoint_rectangles
from solvers.modelling import AllDifferent, Circuit, Cumulative, Inverse, LexLess, NoOverlap, Regular, Table
from solvers.modelling.domain import Domain
from solvers.modelling.expression import And, Condition, Expression, Or

Terms: TypeAlias = Sequence[Expression]


def _all_different_with_offsets(offsets: Sequence[int], terms: Terms) -> Condition:
    if len(offsets) != len(terms):
        raise InputError(f"it has {len(offsets)} offsets for {len(terms)} variables")
    return AllDifferent(term + offset for term, offset in zip(terms, offsets, strict=True))


def table(terms: Terms, entries: Sequence[int]) -> Table:
    width = len(terms)
    if not width or len(entries) % width:
        raise InputError(f"its {len(entries)} entries do not make rows of {width}")
    return Table(terms, zip(*(entries[column::width] for column in range(width)), strict=True))


def _circuit(first: int, successors: Terms) -> Condition:
    return Circuit(successor - first for successor in successors)


def _inverse(forward: Terms, forward_least: int, backward: Terms, backward_least: int) -> Condition:
    """Each list comes with its least value, which is the first index of the other."""
    if len(forward) != len(backward):
        return Or([])
    return Inverse([term - forward_least for term in forward], [term - backward_least for term in backward])


def _from_one(indexes: Terms) -> Terms:
    """MiniZinc numbers every array from 1 when it writes FlatZinc, whatever indexes its values refer to."""
    if any(index.span[0] < 1 for index in indexes):
        raise InputError("it has values below 1, and the file does not say its first index; give the .mzn file")
    return indexes


def _regular(terms: Terms, states: int, alphabet: Domain, moves: Sequence[int], start: int, ends: Domain) -> Condition:
    """`moves` has a row for each state from 1, with the next state for each value, or 0 for none."""
    if states < 1 or not alphabet or len(moves) != states * len(alphabet):
        raise InputError(f"its {len(moves)} transitions are not {states} states by {len(alphabet)} values")
    transitions = []
    for place, following in enumerate(moves):
        row, column = divmod(place, len(alphabet))
        if not 0 <= following <= states:
            raise InputError(f"it has no state {following}")
        if following:
            transitions.append((row + 1, alphabet[column], following))
    return Regular(terms, transitions, start, list(ends.within(1, states)))


def _regular_up_to(terms: Terms, states: int, size: int, moves: Sequence[int], start: int, ends: Domain) -> Condition:
    return _regular(terms, states, Domain.between(1, size), moves, start, ends)


def strictly_disjunctive(starts: Terms, durations: Terms, present: Terms | None = None) -> Condition:
    """Unlike in NoOverlap, a task that takes no time may not lie inside another."""
    conditions: list[Condition] = [NoOverlap(starts, durations, present)]
    if any(duration.span[0] <= 0 for duration in durations):
        for i, j in combinations(range(len(starts)), 2):
            if durations[i].span[0] <= 0 or durations[j].span[0] <= 0:
                absent = [present[i] == 0, present[j] == 0] if present else []
                apart = [starts[i] + durations[i] <= starts[j], starts[j] + durations[j] <= starts[i]]
                conditions.append(Or([*absent, *apart]))
    return And(conditions)


_LEX_LESS = Predicate("VV", LexLess)
_LEX_AT_MOST = Predicate("VV", partial(LexLess, or_equal=True))

_BY_NAMES = {
    "fzn_all_different_int all_different_int": Predicate("V", AllDifferent),
    "all_different_offset": Predicate("IV", _all_different_with_offsets),
    "fzn_table_int fzn_table_bool table_int table_bool gecode_table_int gecode_table_bool": Predicate("VI", table),
    "cpbench_table_int cpbench_table_bool": Predicate("VI", table),
    "cpbench_circuit gecode_circuit": Predicate("iV", _circuit),
    "fzn_circuit": Predicate("V", lambda successors: _circuit(1, _from_one(successors))),
    "cpbench_inverse inverse_offsets": Predicate("ViVi", _inverse),
    "fzn_inverse": Predicate("VV", lambda one, other: _inverse(_from_one(one), 1, _from_one(other), 1)),
    "fzn_lex_less_int fzn_lex_less_bool array_int_lt array_bool_lt": _LEX_LESS,
    "fzn_lex_lesseq_int fzn_lex_lesseq_bool array_int_lq array_bool_lq": _LEX_AT_MOST,
    "fzn_regular gecode_regular": Predicate("ViiIis", _regular_up_to),
    "fzn_regular_set cpbench_regular": Predicate("VisIis", _regular),
    "fzn_disjunctive": Predicate("VV", NoOverlap),
    "fzn_disjunctive_strict gecode_schedule_unary": Predicate("VV", strictly_disjunctive),
    "fzn_cumulative": Predicate("VVVv", Cumulative),
    "cpbench_disjunctive_opt": Predicate("VVV", NoOverlap),
    "cpbench_disjunctive_strict_opt": Predicate("VVV", strictly_disjunctive),
    "cpbench_cumulative_opt": Predicate("VVVvV", Cumulative),
    "fzn_diffn": Predicate("VVVV", partial(disjoint_rectangles, ignores_empty=False)),
    "fzn_diffn_nonstrict": Predicate("VVVV", partial(disjoint_rectangles, ignores_empty=True)),
}
GLOBALS = {name: predicate for names, predicate in _BY_NAMES.items() for name in names.split()}

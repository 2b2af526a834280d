"""A checker of DRAT proofs (Wetzler, Heule and Hunt, "DRAT-trim", SAT 2014).

A proof adds lemmas to a formula and deletes clauses from it, and ends with the empty clause. A lemma is

RUP  if unit propagation finds a conflict once all its literals are false. It then follows from the formula.
RAT  if its resolvent on its first literal with each clause is RUP. The formula then stays satisfiable if it was.

Every lemma is checked, in order, whether the refutation needs it or not. What propagation derives with nothing
assumed is kept for good, as if it were a unit clause that is never deleted.

Inside, the literal v is 2v and -v is 2v + 1, so `literal ^ 1` is its opposite.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias, TypeVar, cast

import numpy as np
from numba import njit
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

_COMMENT = re.compile(rb"^c.*", re.MULTILINE)
_BAD_LINE = re.compile(rb"^(?![ \t]*+(?:(?:d[ \t]+)?(?:-?[1-9][0-9]{0,8}[ \t]+)*0)?[ \t\r]*$)", re.MULTILINE)
_DELETE = 10**9  # stands for the letter d, since no literal has ten digits
_SPARE_VARIABLES = 1_000_000  # numbers that may go unused. Tables are as long as the highest number


class Rejected(Exception):
    """Why a certificate does not hold."""


class Clauses(NamedTuple):
    """Clause i is literals[starts[i] : starts[i + 1]], as in DIMACS."""

    literals: Array
    starts: Array
    is_deletion: Array

    def tail(self, first: int) -> list[list[int]]:
        """The clauses from this one on."""
        return [
            self.literals[a:b].tolist() for a, b in zip(self.starts[first:], self.starts[first + 1 :], strict=False)
        ]


def parse(text: bytes, name: str) -> Clauses:
    """One clause on each line, which ends in 0. A d before it deletes it. Raises Rejected for any other line."""
    text = _COMMENT.sub(b"", text)
    if bad := _BAD_LINE.search(text):
        line = text.count(b"\n", 0, bad.start()) + 1
        raise Rejected(f"{name}:{line}: this is not a clause, written as text: whole numbers, and then 0")
    # NumPy reads blank text as one zero, so the text is made to start with one, which is also the first clause's mark.
    numbers = np.fromstring(b"0 " + text.replace(b"d", b"%d" % _DELETE), dtype=np.int32, sep=" ")
    is_deletion = numbers[np.flatnonzero(numbers == 0)[:-1] + 1] == _DELETE
    numbers = numbers[numbers != _DELETE]
    zeros = np.flatnonzero(numbers == 0)
    return Clauses(numbers[numbers != 0], zeros - np.arange(len(zeros)), is_deletion)


def check(formula: Clauses, proof: Clauses) -> None:
    """Raises Rejected unless the proof refutes the formula."""
    signed = np.concatenate([formula.literals, proof.literals])
    highest = int(np.abs(signed).max(initial=0))
    if highest > len(signed) + _SPARE_VARIABLES:
        raise Rejected(f"the variable {highest:,} is far past all that are in use")
    literals = 2 * np.abs(signed) + (signed < 0)
    starts = np.concatenate([formula.starts[:-1], len(formula.literals) + proof.starts])
    is_deletion = np.concatenate([formula.is_deletion, proof.is_deletion])
    # A literal is never watched in more clauses than it occurs in, so each has that much room for its watches.
    occurrences = np.bincount(literals, minlength=2 * highest + 2)
    first_watch = np.cumsum(occurrences) - occurrences
    state = _State(
        literals=literals,
        starts=starts,
        ends=starts[1:].copy(),
        is_live=np.zeros(len(is_deletion), np.bool_),
        is_true=np.zeros(2 * highest + 2, np.bool_),
        last_seen_in=np.full(2 * highest + 2, -1),
        trail=np.zeros(highest + 1, np.int32),
        trail_length=np.zeros(1, np.int64),
        watches=np.zeros((len(literals), 2), np.int32),
        first_watch=first_watch,
        end_watch=first_watch.copy(),
    )
    given = len(formula.is_deletion)
    stop, is_refuted = _run(state, is_deletion, _earlier_copies(literals, starts), given)
    if stop == len(is_deletion):
        raise Rejected("the proof ends before the empty clause: it may be cut off")
    if not is_refuted:
        raise Rejected(f"step {stop - given + 1:,} of the proof does not follow from the clauses before it")


def _earlier_copies(literals: Array, starts: Array) -> Array:
    """For each clause, the last one before it with the same literals, or -1.

    Only their hashes are compared. To delete the wrong clause could spoil a proof, but never make a false one hold.
    """
    keys = np.random.default_rng(0).integers(2**63, size=literals.max(initial=0) + 1)
    hashes = np.diff(np.append(0, keys[literals].cumsum())[starts])
    order = np.argsort(hashes, kind="stable")
    earlier = np.full(len(hashes), -1)
    earlier[order[1:]] = np.where(np.diff(hashes[order]) == 0, order[:-1], -1)
    return earlier


class _State(NamedTuple):
    literals: Array  # of the formula and then the proof. The first two of a clause are the watched ones
    starts: Array
    ends: Array
    is_live: Array  # for each clause: whether it has been added, and not deleted
    is_true: Array  # for each literal
    last_seen_in: Array  # for each literal, a clause
    trail: Array  # the true literals, in order
    trail_length: Array
    watches: Array  # rows of a clause and one of its literals. If that is true, the clause need not be read
    first_watch: Array  # for each literal, its rows of `watches`
    end_watch: Array


def _compiled(function: Function) -> Function:
    """Nothing here allocates, so Numba is spared its reference counting."""
    compiled = njit(_nrt=False)(function)
    with suppress(RuntimeError):  # no folder is writable, so it is compiled each time
        compiled.enable_caching()
    return cast("Function", compiled)


@_compiled
def _run(state: _State, is_deletion: Array, earlier: Array, given: int) -> tuple[int, bool]:
    """The first lemma that is empty or invalid, and whether it is valid. The first `given` clauses are the formula."""
    has_conflict = False  # once it has, every clause follows
    for clause in range(len(is_deletion)):
        if is_deletion[clause]:
            copy = earlier[clause]
            while copy >= 0 and not state.is_live[copy]:
                copy = earlier[copy]
            if copy >= 0:
                state.is_live[copy] = False
            earlier[clause] = copy  # so that the next search skips the dead copies
            continue
        _drop_repeats(state, clause)
        if clause >= given:
            if state.starts[clause] == state.ends[clause]:
                return clause, has_conflict
            if not has_conflict and not _is_redundant(state, clause):
                return clause, False
        has_conflict = has_conflict or _add(state, clause)
    return len(is_deletion), False


@_compiled
def _is_redundant(state: _State, lemma: int) -> bool:
    """Whether the lemma is RUP or RAT."""
    pivot = state.literals[state.starts[lemma]]
    pivot_was_false = state.is_true[pivot ^ 1]  # then a kept unit has the opposite, and its resolvent is no help
    base = state.trail_length[0]
    holds = _refutes_opposite(state, lemma, 0)
    if not holds and not pivot_was_false:
        holds = True
        assumed = state.trail_length[0]
        for other in range(lemma):
            literals = state.literals[state.starts[other] : state.ends[other]]
            if holds and state.is_live[other] and pivot ^ 1 in literals:
                holds = _refutes_opposite(state, other, pivot ^ 1)
                _undo(state, assumed)
    _undo(state, base)
    return holds


@_compiled
def _refutes_opposite(state: _State, clause: int, spared: int) -> bool:
    """Make the clause's literals false, but for `spared`, and say whether that leads to a conflict."""
    head = state.trail_length[0]
    for literal in state.literals[state.starts[clause] : state.ends[clause]]:
        if literal != spared:
            if state.is_true[literal]:
                return True
            _assign(state, literal ^ 1)
    return _propagate(state, head)


@_compiled
def _propagate(state: _State, head: int) -> bool:
    """Unit propagation of the trail from `head` on, with two watched literals. Returns whether it met a conflict."""
    literals, is_true, watches = state.literals, state.is_true, state.watches
    while head < state.trail_length[0]:
        false = state.trail[head] ^ 1
        head += 1
        row = state.first_watch[false]
        while row < state.end_watch[false]:
            if is_true[watches[row, 1]]:
                row += 1
                continue
            clause = watches[row, 0]
            if state.is_live[clause]:
                start = state.starts[clause]
                other = literals[start] ^ literals[start + 1] ^ false  # the second watched literal
                place = state.ends[clause] if is_true[other] else _first_not_false(state, clause, start + 2)
                if place == state.ends[clause]:
                    if is_true[other ^ 1]:
                        return True
                    _assign(state, other)
                    watches[row, 1] = other
                    row += 1
                    continue
                literals[start] = other
                literals[start + 1] = literals[place]
                literals[place] = false
                _watch(state, literals[start + 1], clause, other)
            # The clause is deleted, or watches another literal now. The last row takes this one's place.
            state.end_watch[false] -= 1
            watches[row, 0] = watches[state.end_watch[false], 0]
            watches[row, 1] = watches[state.end_watch[false], 1]
    return False


@_compiled
def _add(state: _State, clause: int) -> bool:
    """Add a clause, with nothing assumed. Returns whether that leads to a conflict."""
    literals, start, end = state.literals, state.starts[clause], state.ends[clause]
    state.is_live[clause] = True
    for watched in (start, start + 1):
        place = _first_not_false(state, clause, watched)
        if place == end:
            if watched == start:
                return True
            head = state.trail_length[0]  # The clause is unit. It is true for good, and needs no watch.
            _assign(state, literals[start])
            return _propagate(state, head)
        literals[watched], literals[place] = literals[place], literals[watched]
    _watch(state, literals[start], clause, literals[start + 1])
    _watch(state, literals[start + 1], clause, literals[start])
    return False


@_compiled
def _drop_repeats(state: _State, clause: int) -> None:
    end = state.starts[clause]
    for literal in state.literals[state.starts[clause] : state.ends[clause]]:
        if state.last_seen_in[literal] != clause:
            state.last_seen_in[literal] = clause
            state.literals[end] = literal
            end += 1
    state.ends[clause] = end


@_compiled
def _first_not_false(state: _State, clause: int, place: int) -> int:
    """From `place` on; or the clause's end."""
    while place < state.ends[clause] and state.is_true[state.literals[place] ^ 1]:
        place += 1
    return place


@_compiled
def _watch(state: _State, literal: int, clause: int, other: int) -> None:
    state.watches[state.end_watch[literal], 0] = clause
    state.watches[state.end_watch[literal], 1] = other
    state.end_watch[literal] += 1


@_compiled
def _assign(state: _State, literal: int) -> None:
    if not state.is_true[literal]:
        state.is_true[literal] = True
        state.trail[state.trail_length[0]] = literal
        state.trail_length[0] += 1


@_compiled
def _undo(state: _State, length: int) -> None:
    for literal in state.trail[length : state.trail_length[0]]:
        state.is_true[literal] = False
    state.trail_length[0] = length

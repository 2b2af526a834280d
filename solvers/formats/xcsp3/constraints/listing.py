"""The constraints that spell out what they allow: by a formula, a table or an automaton."""

import re
from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any, TypeAlias

from solvers.errors import InputError
from solvers.formats.xcsp3 import words
from solvers.formats.xcsp3.expressions import truth
from solvers.formats.xcsp3.parts import Parts
from solvers.modelling import ForbiddenTable, Regular, Table
from solvers.modelling.domain import Domain
from solvers.modelling.expression import Expression
from solvers.modelling.logic import And, Condition, Or, Within

_Entry: TypeAlias = int | Domain | None  # None is a star
_PLAIN_ROW = re.compile(r"[-0-9,]*")


def intension(parts: Parts) -> Iterator[Condition]:
    yield truth(parts.term("function"))


def clause(parts: Parts) -> Iterator[Condition]:
    yield Or(map(truth, parts.terms()))


def instantiation(parts: Parts) -> Iterator[Condition]:
    terms = parts.terms(symbolic=True)
    values = parts.words("values")
    parts.require_one_length(terms, values)
    for term, word in zip(terms, values, strict=True):
        if word != "*":
            yield term == (parts.names.symbol(word) if parts.names.is_symbolic(term) else words.number(word))


def extension(parts: Parts) -> Iterator[Condition]:
    parts.node.attribute("type", "hybrid-1", ["hybrid-1"])  # as a table with ranges or sets is marked
    terms = parts.terms(symbolic=True)
    forbids = parts.has("conflicts")
    text = parts.text("conflicts" if forbids else "supports")
    symbolic = tuple(map(parts.names.is_symbolic, terms))
    if len(terms) == 1 and not text.startswith("("):
        values = Domain.of(map(parts.names.symbol, text.split())) if symbolic[0] else words.value_set(text)
        yield ~Within(terms[0], values) if forbids else Within(terms[0], values)
        return
    table, ranged = parts.remembered((text, symbolic), lambda: _table(parts, text, symbolic, forbids))
    matches = [And(_matches(terms, row)) for row in ranged]
    if forbids:
        yield _over(table, terms)
        yield from (~match for match in matches)
    elif matches:
        yield Or([_over(table, terms), *matches])
    else:
        yield _over(table, terms)


def _table(parts: Parts, text: str, symbolic: Sequence[bool], forbids: bool) -> tuple[Condition, list[list[_Entry]]]:
    """A table of the rows that have values and stars, over no variables yet; and the rows that have ranges."""
    plain: list[Any] = []
    ranged = []
    has_symbols = any(symbolic)
    for row_text in words.tuple_texts(text):
        entries = words.entries(row_text)
        if len(entries) != len(symbolic):
            raise InputError(f"the tuple {words.quoted(row_text)} must have {len(symbolic)} values, as its list has")
        if not has_symbols and (numbers := _plain_numbers(row_text, entries)):
            plain.append(numbers)
            continue
        row = [_entry(parts, *pair) for pair in zip(entries, symbolic, strict=True)]
        if any(isinstance(entry, Domain) for entry in row):
            ranged.append(row)
        else:
            plain.append(row)
    kind = ForbiddenTable if forbids else Table
    return kind([0] * len(symbolic), plain), ranged


def _plain_numbers(text: str, entries: list[str]) -> tuple[int, ...] | None:
    """The short way, for the usual row."""
    try:
        return tuple(map(int, entries)) if _PLAIN_ROW.fullmatch(text) else None
    except ValueError:
        return None


def _entry(parts: Parts, word: str, is_symbolic: bool) -> _Entry:
    if word == "*":
        return None
    if is_symbolic:
        return parts.names.symbol(word)
    if ".." in word or word.startswith("{"):
        return words.value_set(word)
    return words.number(word)


def _matches(terms: Sequence[Expression], row: Sequence[_Entry]) -> Iterator[Condition]:
    for term, entry in zip(terms, row, strict=True):
        if entry is not None:
            yield Within(term, entry) if isinstance(entry, Domain) else term == entry


def _over(constraint: Condition, terms: Sequence[Expression]) -> Condition:
    """The same table or automaton over other terms. The two share their rows, as a group's constraints should."""
    same = copy(constraint)
    Condition.__init__(same, *terms)
    return same


def regular(parts: Parts) -> Iterator[Condition]:
    terms = parts.terms()
    text = parts.text("transitions")
    start = parts.text("start")
    final = parts.text("final")
    if len(start.split()) != 1:
        raise InputError(f"<start> must name one state, not {words.quoted(start)}")
    automaton = parts.remembered((text, start, final), lambda: Regular([], _transitions(text), start, final.split()))
    yield _over(automaton, terms)


def mdd(parts: Parts) -> Iterator[Condition]:
    terms = parts.terms()
    text = parts.text("transitions")
    yield _over(parts.remembered(text, lambda: _diagram(text)), terms)


def _diagram(text: str) -> Regular:
    """A decision diagram is an automaton that goes from its root to its terminal node."""
    transitions = _transitions(text)
    sources = {state for state, _, _ in transitions}
    targets = {state for _, _, state in transitions}
    roots = sources - targets
    terminals = targets - sources
    if len(roots) != 1 or len(terminals) != 1:
        raise InputError(f"<mdd> must have one root and one terminal node, not {len(roots)} and {len(terminals)}")
    return Regular([], transitions, roots.pop(), terminals)


def _transitions(text: str) -> list[tuple[str, int, str]]:
    transitions: list[tuple[str, int, str]] = []
    for transition in words.tuple_texts(text):
        entries = words.entries(transition)
        if len(entries) != 3 or not all(re.fullmatch(r"[^() ]+", state) for state in entries[::2]):
            raise InputError(f"a transition is (state,value,state), not {words.quoted(transition)}")
        state, label, following = entries
        values = words.value_set(label) if label.startswith("{") else Domain.between(*words.span(label))
        words.require_few(len(transitions) + sum(high - low for low, high in values.intervals))
        transitions += [(state, value, following) for value in values]
    return transitions
